//! The values of a base that its heirs replace, and the edit that makes an heir replace one.

use promptls_schemas::kimi_cli::{AGENT, SPEC};
use promptls_schemas::shape::Meaning;

use super::Answers;
use super::explain::layered_keys;
use crate::agent::Context;
use crate::finding::Tag;
use crate::hosts::Shadowed;
use crate::hosts::kimi_cli::merged::{MergedSpec, Setting, strings};
use crate::mention::Mention;
use crate::syntax::edit::{self, Editor};
use crate::syntax::{Entry, Node};
use crate::wording::code;
use crate::{Cause, Document, Fault, Fix, Severity, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
struct Replaced {
    key: String,
    winner: Span,
    winning_file: String,
}

impl Answers {
    /// What the chosen agent replaces or, with none chosen, what all of them do.
    pub(super) fn shadowed_in(&self, document: &Document, context: &Context) -> Vec<Shadowed> {
        let Some(own) = self.host.graph.specs_in(document.id).next() else { return Vec::new() };
        let agents: Vec<MergedSpec> = match self.names.chosen(&self.host, document.id, context) {
            Some(chosen) => vec![chosen],
            None => self.host.users(document.id).filter(|spec| !spec.file().is_only_base).collect(),
        };
        let spec = own.file().spec();
        let mut shadowed = Vec::new();
        for key in layered_keys() {
            if let Some(entry) = spec.setting(key) {
                shadowed.extend(replaced(entry, agents.iter().map(|agent| agent.setting(key))));
            }
        }
        for entry in spec.argument_entries() {
            shadowed.extend(replaced(entry, agents.iter().map(|agent| agent.argument_layers(&entry.key).next())));
        }
        shadowed
    }

    /// Sets an inherited argument or setting in the agent that the context means, starting from today's value.
    pub(super) fn override_in_chosen(
        &self,
        workspace: &Workspace,
        mention: &Mention,
        context: &Context,
    ) -> Option<Fix> {
        let agent = self.names.for_file(&self.host, mention.name.span.file, context)?;
        let (winner, path) = match mention.meaning {
            Meaning::Variable => {
                (agent.argument_layers(&mention.name).next()?, vec!["agent", "system_prompt_args", &mention.name])
            }
            Meaning::Setting => (agent.setting(AGENT.key(&mention.name)?.name)?, vec!["agent", &mention.name]),
            _ => return None,
        };
        let own = agent.file();
        // A path would start from another folder in the heir.
        let is_moved_path =
            winner.entry.key.value == "system_prompt_path" && winner.file.place.parent() != own.place.parent();
        if winner.file.document.id == own.document.id || is_moved_path {
            return None;
        }
        let value: serde_json::Value = match &winner.entry.value {
            Node::Text(text) => text.to_string().into(),
            Node::List(..) => strings(winner.entry).map(|item| item.to_string()).collect(),
            _ => return None,
        };
        let edits = Editor::new(&own.document, SPEC.syntax).set(&path, &value)?;
        let file = code(workspace.settings.show(&own.place.path));
        Some(edit::guess(say!("Override {name} in {file}", name = code(&mention.name), file), edits))
    }
}

/// The hint on `entry`, if another file wins for each of the agents.
fn replaced<'a>(entry: &Entry, winners: impl Iterator<Item = Option<Setting<'a>>>) -> Option<Shadowed> {
    let mut first = None;
    for winner in winners {
        first.get_or_insert(winner.filter(|winner| winner.file.document.id != entry.key.span.file)?);
    }
    let Setting { file, entry: winner } = first?;
    let cause =
        Replaced { key: entry.key.to_string(), winner: winner.span(), winning_file: file.place.name().to_owned() };
    Some(Shadowed {
        hint: Fault::new(&rules::SHADOWED_VALUE, entry.span(), cause).with_severity(Severity::Hint),
        winner: Some((winner.span(), say!("shadowed by {file}", file = file.place.name()))),
    })
}

impl Cause for Replaced {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        Wording::new(say!("{key} is shadowed by {file}.", key = code(&self.key), file = code(&self.winning_file)))
            .label(self.winner, say!("this value wins"))
            .tag(Tag::Unused)
    }
}
