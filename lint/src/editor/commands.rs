//! What an editor shows beside a file: an explanation, a rendered prompt, the contexts to choose from.

use promptls_schemas::Syntax;

use super::markdown::{LinkTo, Writer};
use super::{Reading, View};
use crate::explain::{Answer, Context, Question, RenderOptions};
use crate::hosts::Choices;
use crate::mention::Mention;
use crate::{config, secrets};

pub struct Explained {
    /// `None` if the answer is about every overridden field.
    pub name: Option<String>,
    pub markdown: String,
}

impl View<'_> {
    /// Explains `name`, else what stands at `offset`, else everything that is overridden.
    pub fn explain(&self, offset: Option<usize>, name: Option<&str>, link_to: LinkTo) -> Answer<Explained> {
        let writer = Writer { workspace: self.workspace, link_to, lines: usize::MAX };
        let in_place = |reading: &Reading, mention: &Mention| {
            let explanation = self.explanation(reading, mention)?;
            let markdown = writer.explanation(&explanation, Some(mention));
            let is_wanted = name.is_none_or(|name| name == explanation.name);
            is_wanted.then_some(Explained { name: Some(explanation.name), markdown })
        };
        let at = |offset| {
            let of_value = || self.readings().find_map(|reading| in_place(&reading, reading.valued_at(offset)?));
            self.ask_at(offset, in_place).or_else(of_value)
        };
        if let Some(explained) = offset.and_then(at) {
            return Ok(explained);
        }

        let (kind, model) = self.kinds().next().expect("a view is of a claimed file");
        let name = name.map(str::to_owned);
        let ask = |context| {
            let mut answers =
                model.explain(self.workspace, &Question { name: name.clone(), context, all_contexts: false })?;
            answers.iter_mut().for_each(|answer| secrets::scrub_explanation(self.workspace, answer));
            Answer::Ok(answers)
        };
        let in_this_file = Context { agent_file: Some(self.document.path.to_path_buf()), ..self.context.clone() };
        let as_agent = (kind.syntax != Syntax::Toml).then(|| ask(in_this_file).ok()).flatten();
        let explanations = as_agent.map_or_else(|| ask(self.context.clone()), Ok)?;
        let pages: Vec<_> = explanations.iter().map(|explanation| writer.explanation(explanation, None)).collect();
        let markdown = if pages.is_empty() { "Nothing is overridden.".to_owned() } else { pages.join("\n\n---\n\n") };
        Ok(Explained { name, markdown })
    }

    /// The text that the file produces, or `None` for an absent slot.
    pub fn preview(&self, slot: Option<String>) -> Answer<Option<String>> {
        let options = RenderOptions { context: self.context.clone(), slot, ..RenderOptions::default() };
        self.analysis.render(self.workspace, &self.path, &options)
    }

    /// `None` in `promptls.toml`, which no host reads.
    pub fn choices(&self) -> Option<Choices> {
        self.kinds().find(|(kind, _)| !config::is_own(kind))?;
        let mut all = Choices::default();
        for Choices { agents, models } in self.kinds().map(|(_, model)| model.choices()) {
            all.agents.extend(agents);
            all.models.extend(models);
        }
        for names in [&mut all.agents, &mut all.models] {
            names.sort();
            names.dedup();
        }
        Some(all)
    }
}
