//! Turns Kimi CLI specs, with their templates and subagents, into Kimi Code agent files.

mod body;
mod frontmatter;
mod names;

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use self::frontmatter::Role;
use crate::explain::Answer;
use crate::hosts::kimi_cli::check::{Scope, located};
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::model::KimiCli;
use crate::hosts::kimi_cli::recognise::{is_spec_at, may_be_spec};
use crate::syntax::Entry;
use crate::targets::Targets;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Fault, Severity, Span, Workspace, limits, locale, paths, rules, say, say_count, secrets};

pub struct Migration {
    /// Each main agent before its subagents.
    pub files: Vec<AgentFile>,
    /// What does not carry over, or changes on the way, in the order of the files.
    pub losses: Vec<Loss>,
}

pub struct AgentFile {
    /// The file's name, such as `reviewer.md`.
    pub name: String,
    pub text: String,
    /// Without credentials, for a preview.
    pub masked_text: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Loss {
    pub span: Span,
    pub message: String,
}

struct Conversion<'a> {
    workspace: &'a Workspace,
    host: &'a KimiCli,
    files: Vec<AgentFile>,
    size: usize,
    losses: Vec<Loss>,
    /// For each name that an agent wants, how many have asked for it.
    wanted_names: FxHashMap<String, usize>,
    taken_names: FxHashSet<String>,
}

/// Reads only. `path` is absolute, and is a spec or a folder of them.
///
/// A spec that Kimi CLI cannot run is refused, since its meaning is in doubt.
pub fn convert(workspace: &Workspace, path: &Path) -> Answer<Migration> {
    let shown = code(workspace.settings.show(path));
    let place = workspace.find(path).ok_or_else(|| say!("{path} does not exist.", path = shown))?;
    let specs = if place.is_folder() { specs_under(workspace, path) } else { vec![place.clone()] };
    let host = KimiCli::of(workspace, &specs);
    let mut mains: Vec<MergedSpec> =
        specs.iter().filter_map(|spec| host.graph.specs_in(workspace.read(spec).id).next()).collect();
    if place.is_folder() {
        mains.retain(|spec| !spec.file().is_only_base && !spec.file().is_subagent);
    }
    if mains.is_empty() {
        return Err(say!("{path} holds no Kimi CLI spec of a main agent.", path = shown));
    }

    let subagents = mains.iter().flat_map(|main| main.subagents()).filter_map(|(_, subagent)| subagent);
    let mut seen = FxHashSet::default();
    let agents = mains.iter().copied().chain(subagents).filter(|agent| seen.insert(agent.index)).collect();
    let faults = Scope::of(workspace, &host, agents).check(|_| true).faults;
    refuse_errors(workspace, &place, &faults)?;

    let mut conversion = Conversion {
        workspace,
        host: &host,
        files: Vec::new(),
        size: 0,
        losses: Vec::new(),
        wanted_names: FxHashMap::default(),
        taken_names: FxHashSet::default(),
    };
    conversion.add_all(&mains)?;
    conversion.note_idle_settings(&faults);
    let Conversion { files, mut losses, .. } = conversion;
    losses.sort();
    losses.dedup();
    Ok(Migration { files, losses })
}

fn specs_under(workspace: &Workspace, folder: &Path) -> Vec<Place> {
    let mut files = Targets::collect(workspace, &[folder.to_owned()]).files;
    let is_yaml = |file: &Place| ["yaml", "yml"].iter().any(|extension| paths::has_extension(file.name(), extension));
    files.retain(|file| is_yaml(file) && is_spec_at(workspace, file));
    files.sort_by(|left, right| left.path.cmp(&right.path));
    files.dedup_by(|later, first| later.real == first.real);
    files
}

fn refuse_errors(workspace: &Workspace, given: &Place, faults: &[Fault]) -> Answer<()> {
    // A stale tool path or model alias leaves no doubt about the rest.
    let is_tolerated = |fault: &Fault| [&rules::UNKNOWN_TOOL, &rules::UNKNOWN_MODEL].contains(&fault.rule);
    let mut errors: Vec<&Fault> = faults.iter().filter(|fault| fault.is_error() && !is_tolerated(fault)).collect();
    errors.sort_by_key(|error| error.span);
    errors.dedup_by_key(|error| error.span);
    let Some(first) = errors.first() else { return Ok(()) };
    let path = code(workspace.settings.show(&given.path));
    if !given.is_folder() && !may_be_spec(&workspace.read(given)) {
        return Err(say!("{path} is not a Kimi CLI spec.", path));
    }
    Err(locale::paragraph([
        say_count!(
            errors.len(),
            "{path} has {count} error to mend first.",
            "{path} has {count} errors to mend first.",
            path
        ),
        located(workspace, first),
    ]))
}

/// Two parents that list one spec under one key share its new file.
type SubagentKey<'a> = (&'a str, usize);

impl<'a> Conversion<'a> {
    fn add_all(&mut self, mains: &[MergedSpec<'a>]) -> Answer<()> {
        let listed = |main: MergedSpec<'a>| main.subagents().filter_map(|(entry, spec)| Some((entry, spec?)));
        let key = |entry: &'a Entry, spec: MergedSpec| -> SubagentKey<'a> { (&entry.key, spec.index) };
        // Subagents choose their names first, because prompts call them by those.
        let mut names: FxHashMap<SubagentKey, String> = FxHashMap::default();
        for (entry, spec) in mains.iter().flat_map(|main| listed(*main)) {
            names.entry(key(entry, spec)).or_insert_with(|| self.subagent_name(entry, spec));
        }
        let mut written = FxHashSet::default();
        for &main in mains {
            let subagents: Vec<&str> = listed(main).map(|(entry, spec)| names[&key(entry, spec)].as_str()).collect();
            let name = self.main_name(main);
            self.add(main, &name, Role::Main(&subagents))?;
            for (entry, spec) in listed(main).filter(|(entry, spec)| written.insert(key(entry, *spec))) {
                self.add(spec, &names[&key(entry, spec)], Role::Subagent { entry, parent: main })?;
            }
        }
        Ok(())
    }

    fn add(&mut self, agent: MergedSpec, name: &str, role: Role) -> Answer<()> {
        let text = format!("---\n{}---\n\n{}\n", self.frontmatter(agent, name, role), self.body(agent)?);
        self.size += text.len();
        if self.size > limits::PROMPT_BYTES {
            let most = limits::PROMPT_BYTES >> 20;
            return Err(say!("The new files would be over {most} MiB, which is more than promptls builds.", most));
        }
        let masked_text = secrets::mask_text(&text, agent.chain().map(|file| &*file.document));
        self.files.push(AgentFile { name: format!("{name}.md"), text, masked_text });
        Ok(())
    }

    fn note_idle_settings(&mut self, faults: &[Fault]) {
        let noted: FxHashSet<Span> = self.losses.iter().map(|loss| loss.span).collect();
        for fault in faults.iter().filter(|fault| fault.severity > Severity::Hint && !noted.contains(&fault.span)) {
            let text = code(self.workspace.document(fault.span.file).slice(fault.span));
            let message = if fault.rule == &rules::UNUSED_ARGUMENT {
                say!("{text} is left out: the template did not use it.", text)
            } else if fault.rule == &rules::UNMATCHED_EXCLUSION {
                say!("{text} is left out: it excluded no tool.", text)
            } else if [&rules::INEFFECTIVE_SETTING, &rules::DUPLICATE_KEY].contains(&fault.rule) {
                say!("{text} had no effect, and has none in the new files.", text)
            } else {
                continue;
            };
            self.lose(fault.span, message);
        }
    }

    fn lose(&mut self, span: Span, message: String) {
        self.losses.push(Loss { span, message });
    }
}
