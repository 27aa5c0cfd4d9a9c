//! What the judge found in templates, told once however many agents share one.

use promptls_schemas::kimi_cli::TEMPLATE;
use promptls_schemas::kimi_cli::template::{AGENTS_MD, ROLE_ADDITIONAL, VARIABLES, find_variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, harmless_for_now};
use crate::hosts::Report;
use crate::hosts::kimi_cli::graph::Agent;
use crate::hosts::kimi_cli::prompt::Prompt;
use crate::hosts::kimi_cli::template::{self, ESCAPE_ADVICE, Template, Undefined};
use crate::hosts::kimi_cli::{KimiCli, discover, instructions};
use crate::syntax::Text;
use crate::wording::{Near, code, count, listing, nearest, placeholder};
use crate::workspace::Place;
use crate::{Document, FileId, Finding, Fix, Severity, Span, Workspace, rules};

/// Names of arguments that a template spells wrongly, so that they are not also called unused.
pub type Misspelt = FxHashSet<String>;

/// Requested templates that no spec uses: only their syntax can be checked.
pub fn lone_templates(workspace: &Workspace, host: &KimiCli, files: &[Place], report: &mut Report) {
    for document in files.iter().map(|file| workspace.read(file)) {
        if host.prompts.with_file(document.id).next().is_none() && host.graph.agents_in(document.id).next().is_none() {
            report.claim(document.id, &TEMPLATE, &template::check_template(&document));
            report.skip(document.id, "No spec was found for a Kimi CLI template, so its variables were not checked.");
        }
    }
}

impl<'a> Check<'a> {
    pub(super) fn templates(&mut self) -> Misspelt {
        let (prompts, mut misspelt) = (&self.host.prompts, Misspelt::default());
        let loaded = prompts.verdicts.iter().flatten().flat_map(|verdict| &verdict.loaded);
        let loaded: FxHashSet<FileId> = loaded.filter_map(|(&file, &is_certain)| is_certain.then_some(file)).collect();
        let mut seen = FxHashSet::default();
        for prompt in &prompts.all {
            for file in &prompt.files {
                self.report.refer(prompt.files[0].id, file.id);
                if seen.insert(file.id) {
                    let soften = |finding| harmless_for_now(finding, "no agent is known to load this file");
                    let judged = |finding| if loaded.contains(&file.id) { finding } else { soften(finding) };
                    self.report.findings.extend(template::check_template(file).into_iter().map(judged));
                }
                self.literal_placeholders(prompt, file, &mut misspelt);
            }
        }

        let mut undefined: FxHashMap<Span, Vec<(Agent, &Undefined)>> = FxHashMap::default();
        for agent in self.asked.clone() {
            let Some(verdict) = &prompts.verdicts[agent.index] else { continue };
            self.report.findings.extend_from_slice(&verdict.findings);
            verdict
                .undefined
                .iter()
                .for_each(|found| undefined.entry(found.name.span).or_default().push((agent, found)));
            self.omitted_instructions(agent);
        }
        for mut users in undefined.into_values() {
            users.sort_by_key(|(_, found)| !found.is_certain);
            let finding = self.undefined(users[0].0, users[0].1, users.len() - 1, &mut misspelt);
            self.report.push(finding);
        }
        misspelt
    }

    fn undefined(&self, agent: Agent<'a>, found: &Undefined, others: usize, misspelt: &mut Misspelt) -> Finding {
        const MOST_COMPARED: usize = 200;
        let (name, document) = (&found.name, self.workspace.document(found.name.span.file));
        let arguments =
            agent.chain().flat_map(|file| file.spec().argument_entries()).take(MOST_COMPARED).map(|entry| &*entry.key);
        let built_in =
            VARIABLES.iter().map(|variable| variable.name).chain(agent.extends_default().then_some(ROLE_ADDITIONAL));
        let locals = Template::of(&document).locals.keys().take(MOST_COMPARED).map(|local| &**local);
        let (before, after) = (&document.text[..name.span.start()], &document.text[name.span.end()..]);
        let opener = before.trim_end_matches(' ').strip_suffix("${").map(str::len);
        let is_sample = template::is_in_code(&document, name.span.start());

        let is_spelt_here = |key: &&str| {
            let starts = key.match_indices(&**name).map(|(at, _)| at);
            key.len() > name.len()
                && key.contains(['-', '.'])
                && starts
                    .into_iter()
                    .any(|at| before.ends_with(&key[..at]) && after.starts_with(&key[at + name.len()..]))
        };
        let hyphenated = arguments.clone().find(is_spelt_here);
        let renamed = VARIABLES.iter().find(|variable| {
            let old_name =
                name.strip_prefix("ENSOUL").is_some_and(|rest| variable.name.strip_prefix("KIMI") == Some(rest));
            old_name || !is_sample && variable.successor == Some(&**name)
        });
        let near = renamed.map(|variable| Near { name: variable.name, certain: name.starts_with("ENSOUL") });
        let near =
            near.or_else(|| nearest(name, arguments.chain(built_in).chain(locals))).filter(|_| found.cause.is_none());
        let near =
            near.map(|near| Near { certain: near.certain && !is_sample && find_variable(near.name).is_some(), ..near });
        misspelt.extend(hyphenated.or(near.map(|near| near.name)).map(str::to_owned));

        let define = "Give it a value under `system_prompt_args`.";
        let (advice, fix) = match (found.cause, hyphenated, near) {
            (Some(cause), ..) => (cause.to_owned(), None),
            (_, Some(key), _) => {
                (format!("Jinja does not read {} as one name; use `_` in the argument's name.", code(key)), None)
            }
            (.., Some(near)) => (format!("Did you mean {}?", code(near.name)), name.correct(Some(near))),
            _ if &**name == ROLE_ADDITIONAL => (format!("Only `extend: default` defines it. {define}"), None),
            _ if Template::of(&document).locals.contains_key(&**name) => {
                ("The template sets it only later, or inside a loop or macro.".to_owned(), None)
            }
            _ if is_sample => (ESCAPE_ADVICE.to_owned(), opener.map(|at| template::escape_fix(&document, at))),
            _ => (format!("{define} {ESCAPE_ADVICE}"), opener.map(|at| template::escape_fix(&document, at))),
        };
        let span = hyphenated.map_or_else(
            || whole_tag(&document, name),
            |key| {
                let at =
                    key.match_indices(&**name).map(|(at, _)| at).find(|&at| before.ends_with(&key[..at])).unwrap_or(0);
                document.span(name.span.start() - at..name.span.start() - at + key.len())
            },
        );
        let whose = self.show(agent)
            + &if others > 0 { format!(" and {}", count(others, "other spec")) } else { String::new() };
        let when = match (found.is_certain, found.systems.as_slice()) {
            (false, _) => " if it gets here".to_owned(),
            (_, []) => String::new(),
            (_, systems) => format!(" on {}", systems.join(" or ")),
        };
        let outcome = if agent.file().is_subagent { "Kimi CLI cannot launch this subagent" } else { TEMPLATE.refusal };
        let message = format!("{} is not defined for {whose}, so {outcome}{when}. {advice}", code(name));
        let finding = Finding { severity: Severity::Error, ..Finding::new(&rules::UNKNOWN_VARIABLE, span, message) };
        let place =
            agent.file().spec().setting("system_prompt_path").map_or(agent.file().spec().place, |entry| entry.span());
        finding.warning_if(!found.is_certain).fix(fix).label(place, "this spec renders the template")
    }

    fn literal_placeholders(&mut self, prompt: &Prompt, document: &Document, misspelt: &mut Misspelt) {
        let agents = prompt.agents.iter().map(|&agent| self.host.graph.agent(agent));
        for (span, name) in template::literal_placeholders(document).iter().take(crate::limits::FINDINGS_PER_FILE) {
            let (written, is_built_in) = (document.slice(*span), find_variable(name).is_some());
            let is_argument = || agents.clone().any(|agent| agent.argument(name).is_some());
            let is_local = written.starts_with("{{") && Template::of(document).locals.contains_key(&**name);
            // In a sample, a name that the template also uses properly is probably the sample's own.
            let is_samples_own = || template::is_in_code(document, span.start()) && prompt.uses(name);
            if is_built_in || (is_local || is_argument()) && !is_samples_own() {
                let meant = placeholder(name);
                let message = format!("Kimi CLI sends {} to the model as it is written. Write {meant}.", code(written));
                let fix = Fix::guess(format!("Change to {meant}"), *span, format!("${{{}}}", &**name));
                self.report.push(Finding::new(&rules::LITERAL_PLACEHOLDER, *span, message).fix(fix));
                misspelt.insert(name.to_string());
            }
        }
    }

    /// A subagent's narrow prompt often leaves them out on purpose, as does one that tells the model to read them.
    fn omitted_instructions(&mut self, agent: Agent<'a>) {
        let (Some(prompt), Some(targets)) = (self.host.prompts.of(agent), self.targets) else { return };
        let speaks_of_them =
            || prompt.files.iter().any(|file| file.text.contains("AGENTS.md") || file.text.contains(AGENTS_MD));
        if agent.file().is_subagent || prompt.is_opaque() {
            return;
        }
        let site = discover::site_of(self.workspace, targets, &agent.file().place);
        let files = if site.is_user_home { Vec::new() } else { instructions::in_folder(self.workspace, &site.project) };
        if !files.is_empty()
            && !speaks_of_them()
            && let Some((_, entry)) = agent.setting("system_prompt_path")
        {
            let message = format!(
                "This template does not use `${{{AGENTS_MD}}}`, so the agent never sees {}. Add it to the template.",
                listing(files.iter().map(|file| self.workspace.settings.show(&file.path)), "or")
            );
            self.report.push(Finding::new(&rules::LOST_INSTRUCTIONS, entry.value.span(), message));
        }
    }
}

/// `${name}` if the tag holds no more, else the name.
fn whole_tag(document: &Document, name: &Text) -> Span {
    let range = name.span.range();
    let is_whole = document.text[..range.start].ends_with("${") && document.text[range.end..].starts_with('}');
    if is_whole { document.span(range.start - 2..range.end + 1) } else { name.span }
}
