//! `explain` in a panel beside a file.

use super::markdown::{LinkTo, Writer};
use super::{Reading, View};
use crate::explain::{Answer, Context, Explanation, Question};
use crate::mention::Mention;
use crate::{Host, say};

pub struct Explained {
    /// `None` if the answer is about every overridden field.
    pub name: Option<String>,
    pub markdown: String,
}

impl View<'_> {
    /// Explains `name`, else what stands at `offset`, else everything that is overridden.
    pub fn explain(&self, offset: Option<usize>, name: Option<&str>, link_to: LinkTo) -> Answer<Explained> {
        let host = self.hosts().next().unwrap_or(Host::DEFAULT);
        if let Some(refusal) = self.refusal_of_picks(host) {
            return Err(refusal);
        }
        let writer = Writer { view: self, link_to, lines: usize::MAX };
        let in_place = |reading: &Reading, mention: &Mention| {
            let explanation = self.explanation(reading, mention)?;
            if name.is_some_and(|name| name != explanation.name) {
                return None;
            }
            let markdown = writer.explanation(&explanation, Some(mention));
            Some(Explained { name: Some(explanation.name), markdown })
        };
        if let Some(offset) = offset
            && let Some(explained) = self.ask_at(offset, in_place).or_else(|| self.ask_of_value_at(offset, in_place))
        {
            return Ok(explained);
        }

        let explanations = self.explain_by_name(host, name)?;
        let pages: Vec<_> = explanations.iter().map(|explanation| writer.explanation(explanation, None)).collect();
        let markdown = if pages.is_empty() { say!("Nothing is overridden.") } else { pages.join("\n\n---\n\n") };
        Ok(Explained { name: name.map(str::to_owned), markdown })
    }

    /// For the agent that this file defines, if it defines one, and else for the picked one.
    fn explain_by_name(&self, host: Host, name: Option<&str>) -> Answer<Vec<Explanation>> {
        let ask = |context: Context| {
            let question = Question { name: name.map(str::to_owned), context, all_contexts: false };
            self.analysis.explain_for(self.workspace, host, &question)
        };
        let picks = self.picks_for(host);
        if self.may_define_an_agent()
            && let Ok(explanations) =
                ask(Context { agent: None, agent_file: Some(self.path.to_path_buf()), ..picks.clone() })
        {
            return Ok(explanations);
        }
        ask(picks)
    }
}
