//! `system_prompt_args` that no template reads, or that hold a placeholder.

use promptls_schemas::kimi_cli::template::{ROLE_ADDITIONAL, VARIABLES, find_variable};
use rustc_hash::FxHashMap;

use super::Check;
use super::templates::Misspelt;
use crate::finding::Tag;
use crate::hosts::kimi_cli::graph::{Agent, SpecFile};
use crate::syntax::{Entry, placeholders};
use crate::wording::{code, listing, nearest, suggestion};
use crate::{FileId, Finding, Label, limits, rules};

impl<'a> Check<'a> {
    pub(super) fn arguments(&mut self, misspelt: &Misspelt) {
        let graph = &self.host.graph;
        // For each file, the agents that inherit from it: one for each template.
        let mut heirs: FxHashMap<FileId, FxHashMap<Option<*const ()>, Agent>> = FxHashMap::default();
        let has_template =
            |agent: &Agent| !agent.file().is_only_base || agent.has_default_prompt() || agent.prompt().is_some();
        for agent in graph.agents().filter(has_template) {
            let template = self.host.prompts.of(agent).map(|prompt| std::ptr::from_ref(prompt).cast());
            let template = template.or(agent.has_default_prompt().then_some(std::ptr::null()));
            agent
                .chain()
                .for_each(|file| _ = heirs.entry(file.document.id).or_default().entry(template).or_insert(agent));
        }
        for agent in graph.agents() {
            let mut heirs: Vec<Agent> =
                heirs.get(&agent.file().document.id).into_iter().flat_map(|all| all.values().copied()).collect();
            heirs.sort_by_key(|heir| (heir.index != agent.index, heir.index));
            let mut unused = Vec::new();
            for entry in agent.file().spec().argument_entries().iter().take(limits::FINDINGS_PER_FILE + 1) {
                let is_unused =
                    !misspelt.contains(&*entry.key) && !heirs.iter().any(|heir| self.may_read(*heir, &entry.key));
                match heirs.first().filter(|_| is_unused) {
                    Some(&heir) => unused.push((entry, self.unused(agent.file(), entry, heir))),
                    None => self.nested_placeholders(agent, entry),
                }
            }
            self.report.findings.extend(gathered(unused));
        }
    }

    fn may_read(&self, agent: Agent, name: &str) -> bool {
        match self.host.prompts.of(agent) {
            Some(prompt) => {
                let has_lost_file = self.host.prompts.verdicts[agent.index].as_ref().is_some_and(|verdict| {
                    verdict
                        .findings
                        .iter()
                        .any(|finding| [&rules::MISSING_FILE, &rules::INVALID_PATH].contains(&finding.rule))
                });
                prompt.uses(name) || prompt.is_opaque() || has_lost_file
            }
            None => {
                !agent.has_default_prompt()
                    || !agent.is_whole()
                    || name == ROLE_ADDITIONAL
                    || find_variable(name).is_some()
            }
        }
    }

    fn unused(&self, file: &SpecFile, entry: &Entry, heir: Agent) -> Finding {
        let key = &entry.key;
        let is_free = |name: &&str| !file.spec().arguments.contains_key(*name);
        let (fault, near, advice) = match self.host.prompts.of(heir) {
            Some(prompt) => {
                let template = code(self.workspace.settings.show(&prompt.files[0].path));
                let advice =
                    format!("Add {} to the template, or remove the argument.", crate::wording::placeholder(key));
                (format!("{template} does not use"), None, advice)
            }
            None => {
                let known = VARIABLES.iter().map(|variable| variable.name).chain([ROLE_ADDITIONAL]).filter(is_free);
                let advice =
                    format!("It reads only `{ROLE_ADDITIONAL}`; move the text there, or set `system_prompt_path`.");
                ("The built-in template does not use".to_owned(), nearest(key, known), advice)
            }
        };
        let message =
            format!("{fault} {}, so the model never sees this value.{}", code(key), suggestion(near, &advice));
        Finding::new(&rules::UNUSED_ARGUMENT, key.span, message)
            .fix(near.map(|near| key.replace_with(near.name)))
            .tag(Tag::Unused)
    }

    fn nested_placeholders(&mut self, agent: Agent, entry: &Entry) {
        let Some(value) = entry.value.as_text() else { return };
        for found in placeholders::expressions(value).filter(|found| found.is_closed).take(limits::FINDINGS_PER_FILE) {
            let name = found.inner.trim();
            if find_variable(name).is_some() || agent.argument(name).is_some() {
                let message = format!(
                    "An argument's value is not rendered, so the model gets {} as it is written. Use the variable in the template itself.",
                    code(&value[found.range.clone()])
                );
                self.report.push(Finding::new(&rules::LITERAL_PLACEHOLDER, value.span_of(found.range), message));
            }
        }
    }
}

/// Many unused arguments in one file have one cause, and get one finding. A misspelt one keeps its own.
fn gathered(unused: Vec<(&Entry, Finding)>) -> Vec<Finding> {
    const MANY: usize = 3;
    let (mut kept, mut alike): (Vec<_>, Vec<_>) = unused.into_iter().partition(|(_, finding)| finding.fix.is_some());
    if alike.len() >= MANY {
        let others = alike.split_off(1);
        let first = &mut alike[0].1;
        first.message += &format!(" The same goes for {}.", listing(others.iter().map(|(entry, _)| &entry.key), "and"));
        let label = |(entry, _): &(&Entry, _)| Label { span: entry.key.span, message: "also unused".to_owned() };
        first.labels.extend(others.iter().take(MANY * 5).map(label));
    }
    kept.append(&mut alike);
    kept.into_iter().map(|(_, finding)| finding).collect()
}
