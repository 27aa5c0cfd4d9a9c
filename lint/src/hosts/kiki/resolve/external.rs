//! What an external executor is sent.

use promptls_schemas::kiki::assembly::EXTERNAL_BLOCKS;

use super::binding::Binding;
use super::chain::written_at;
use super::origin::Origin;
use super::variables::Filler;
use crate::agent::{LayerKind, Prompt};
use crate::syntax::{Node, Table, Text};

/// `executor_prompt`, with `per_engine` and the executor's defaults applied.
#[derive(Default)]
pub struct ExecutorPrompt<'a> {
    pub body: Option<(Origin<'a>, &'a Text)>,
    append: Option<(Origin<'a>, &'a Text)>,
    include: &'a [Node],
}

impl<'a> ExecutorPrompt<'a> {
    /// Whether `include` names a block or a field, by itself or as `system.*` or `delegation.*`.
    pub fn includes(&self, id: &str) -> bool {
        let is_named = |name: &Text| match name.strip_suffix('*') {
            Some(group) => group.ends_with('.') && id.starts_with(group),
            None => name.value == id,
        };
        self.include.iter().filter_map(Node::as_text).any(is_named)
    }

    fn overlay(&mut self, origin: Origin<'a>, keys: &'a Table) {
        self.body = keys.text("body").map(|body| (origin, body)).or(self.body);
        self.append = keys.text("append").map(|append| (origin, append)).or(self.append);
        self.include = keys.get("include").and_then(Node::as_list).unwrap_or(self.include);
    }
}

impl<'a> Binding<'a> {
    /// Whether the session chose the executor, in place of the profile.
    pub fn picks_executor(&self) -> bool {
        !self.is_native() && self.executor != self.profile.executor()
    }

    /// Whether the field goes to an external executor under its id, where no variable is filled.
    pub fn sends_unfilled(self, id: &str) -> bool {
        !self.is_native() && self.executor_prompt().includes(id)
    }

    pub(super) fn executor_prompt(self) -> ExecutorPrompt<'a> {
        let mut tables = Vec::new();
        if self.picks_executor()
            && let Some(executor) = self.section("agent_executor_overrides").and_then(|all| all.table(self.executor))
        {
            let defaults = written_at(executor, &["defaults", "executor_prompt"]);
            tables.push((Origin::Global, defaults.and_then(|entry| entry.value.as_table())));
        }
        if let Some(profile) = self.profile_tuning() {
            tables.push((profile.origin, profile.table.table("executor_prompt")));
        }
        let mut prompt = ExecutorPrompt::default();
        for (origin, keys) in tables {
            let Some(keys) = keys else { continue };
            prompt.overlay(origin, keys);
            if let Some(for_engine) = keys.table("per_engine").and_then(|engines| engines.table(self.executor)) {
                prompt.overlay(origin, for_engine);
            }
        }
        prompt
    }
}

impl Filler<'_> {
    pub(super) fn external_prompt(&self) -> Prompt {
        let settings = self.binding.executor_prompt();
        let filled = |(origin, text): (Origin, &Text), part: &'static str| {
            Prompt::written(text.clone(), origin.layer()).fill(|name| self.variable(name)).in_part(part)
        };
        let under_heading =
            |id: &str, text| Prompt::join([Prompt::framing(format!("## {id}")), text], "\n\n").in_part(id);

        let mut blocks = vec![settings.body.map_or_else(|| self.role_text(), |body| filled(body, "body"))];
        blocks.extend(settings.append.map(|append| filled(append, "executor_prompt.append")));
        for id in EXTERNAL_BLOCKS.iter().filter(|id| settings.includes(id)) {
            blocks.push(under_heading(id, Prompt::marker(id, LayerKind::RUN_TIME)));
        }
        for (origin, value) in &self.overrides {
            let id = &self.binding.registry.fields()[value.field].id;
            if settings.includes(id) && !value.text.is_empty() {
                blocks.push(under_heading(id, Prompt::written(value.text.clone(), origin.layer())));
            }
        }
        Prompt::join(blocks, "\n\n")
    }
}
