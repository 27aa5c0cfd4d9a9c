//! The faults of a loaded [`KimiCli`]. Each module is one family of them, with its wording and fixes.

mod arguments;
mod bases;
mod config;
mod exclusions;
mod instructions;
mod paths;
mod placeholders;
mod remarks;
mod skill_text;
mod skills;
mod spec_text;
mod subagents;
mod templates;
mod toml_version;
mod tools;
mod undefined;
mod unread;

use promptls_schemas::FileKind;
use promptls_schemas::kimi_cli::{INSTRUCTIONS, SKILL, SPEC, TEMPLATE};
use rustc_hash::FxHashSet;

pub(super) use self::config::check as config_faults;
pub(super) use self::skill_text::check as skill_text_faults;
use self::templates::Judgements;
pub(super) use self::templates::{facts as template_facts, in_text as template_text_faults, is_self_contained};
use super::merged::MergedSpec;
use super::model::KimiCli;
use super::template_sets::TemplateSet;
use crate::fault::Verdict;
use crate::locale::translate;
use crate::syntax::edit::{self, Editor};
use crate::targets::Targets;
use crate::wording::code;
use crate::{Document, Fault, Fix, Span, Workspace, say};

/// Names of arguments that a template spells wrongly, so that they are not also called unused.
type Misspelt = FxHashSet<String>;

/// The specs that one run of the checks looks at.
pub struct Scope<'a> {
    workspace: &'a Workspace,
    host: &'a KimiCli,
    /// The files to check, bases too.
    specs: Vec<MergedSpec<'a>>,
    /// Those that are judged as the host would run them.
    agents: Vec<MergedSpec<'a>>,
}

/// Every fault but those of [`in_body`].
pub(super) fn all(workspace: &Workspace, host: &KimiCli, targets: &Targets) -> Verdict {
    let scope = Scope::of_all(workspace, host);
    let mut verdict = scope.check(|set| !is_self_contained(host, set));
    verdict.faults.extend(instructions::omitted(&scope));
    verdict.faults = remarks::fold_habits(workspace, targets, verdict.faults);
    verdict.faults.extend(unread::check(workspace, host, targets));
    verdict.faults.extend(skills::across_files(workspace, host, targets));
    for document in host.configs.read() {
        verdict.faults.extend(config::check(document));
    }
    verdict
}

/// The faults that typing in a template, a skill or an `AGENTS.md` can change.
pub(super) fn in_body(workspace: &Workspace, host: &KimiCli, document: &Document, kind: &FileKind) -> Verdict {
    if *kind == TEMPLATE {
        templates::in_body(workspace, host, document)
    } else if *kind == SKILL {
        skills::check(workspace, host, document).into()
    } else if *kind == INSTRUCTIONS {
        instructions::check(workspace, host, document).into()
    } else {
        Verdict::default()
    }
}

impl<'a> Scope<'a> {
    pub fn of_all(workspace: &'a Workspace, host: &'a KimiCli) -> Scope<'a> {
        Scope { workspace, host, specs: host.read_specs().collect(), agents: host.agents().collect() }
    }

    /// `agents` as the host would run them, whatever else extends them.
    pub fn of(workspace: &'a Workspace, host: &'a KimiCli, agents: Vec<MergedSpec<'a>>) -> Scope<'a> {
        let mut seen = FxHashSet::default();
        let specs = agents.iter().flat_map(|agent| agent.with_bases()).filter(|spec| seen.insert(spec.index)).collect();
        Scope { workspace, host, specs, agents }
    }

    /// With the faults of each template that `is_included` lets through.
    pub fn check(&self, is_included: impl Fn(&TemplateSet) -> bool) -> Verdict {
        let mut verdict = Verdict::from(self.loading_faults());
        verdict.extend(self.setting_faults());
        verdict.faults.extend(exclusions::check(self));
        let judgements = Judgements::of(self);
        let in_templates = templates::check(self, &judgements, is_included);
        verdict.faults.extend(in_templates.faults);
        verdict.faults.extend(arguments::check(self, &judgements, &in_templates.misspelt));
        verdict
    }

    /// What stops the host as it merges the specs.
    pub(super) fn loading_faults(&self) -> Vec<Fault> {
        [spec_text::check(self), bases::check(self), paths::of_bases(self)].concat()
    }

    /// What stops it once it uses their settings, apart from what templates hold.
    pub(super) fn setting_faults(&self) -> Verdict {
        let mut verdict = Verdict::from(paths::of_settings(self));
        verdict.extend(subagents::check(self));
        verdict.extend(tools::check(self));
        verdict
    }

    pub(super) fn template_faults(&self) -> Vec<Fault> {
        templates::check(self, &Judgements::of(self), |_| true).faults
    }

    /// The keys of the entries that win `key` for some agent that `counts`.
    fn winners(&self, key: &'a str, counts: impl Fn(MergedSpec) -> bool) -> FxHashSet<Span> {
        let agents = self.agents.iter().filter(|agent| counts(**agent));
        agents.filter_map(|agent| Some(agent.setting(key)?.entry.key.span)).collect()
    }
}

/// A fault's message, after its file and line.
pub fn located(workspace: &Workspace, fault: &Fault) -> String {
    let document = workspace.document(fault.span.file);
    let (path, line) = (workspace.settings.show(&document.path), document.line_index(fault.span.start()) + 1);
    format!("{}: {}", code(format!("{path}:{line}")), fault.finding(workspace).message)
}

fn outcome() -> &'static str {
    translate(SPEC.refusal)
}

/// The fix that takes out the entry or list item of a spec that is written at `span`.
fn removal(workspace: &Workspace, span: Span) -> Option<Fix> {
    let document = workspace.document(span.file);
    let editor = Editor::new(&document, SPEC.syntax);
    let edits = editor.remove(&editor.path_to(span)?)?;
    Some(edit::guess(say!("Remove {text}", text = code(document.slice(span))), edits))
}

/// The fix that gives a key under `agent` a value.
fn assignment(spec: &Document, path: &[&str], value: serde_json::Value, title: String) -> Option<Fix> {
    let path = [&["agent"], path].concat();
    Some(edit::guess(title, Editor::new(spec, SPEC.syntax).set(&path, &value)?))
}
