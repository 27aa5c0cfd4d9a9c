//! Makes the picked agent, model and persona follow a rename.

use promptls_lint::editor::context::Choices;
use promptls_schemas::shape::Meaning;
use serde_json::json;

use super::Session;
use crate::outbox::ContextRenamed;

/// A rename that was sent to the client, which may or may not apply it.
pub struct Renamed {
    pub meaning: Meaning,
    pub from: String,
    pub to: String,
}

impl Session {
    /// Changes the picks once the files have the new name in place of the old.
    pub(super) fn follow_rename(&mut self) {
        let Some(Renamed { meaning, from, to }) = &self.renamed else { return };
        let mut context = self.options.context.clone();
        let mut picks = match meaning {
            Meaning::Agent => vec![("agent", &mut context.agent), ("caller", &mut context.caller)],
            Meaning::Model => vec![("model", &mut context.model)],
            Meaning::Persona => vec![("persona", &mut context.persona)],
            _ => Vec::new(),
        };
        picks.retain(|(_, pick)| pick.as_ref() == Some(from));
        if picks.is_empty() || self.exists(*meaning, from) || !self.exists(*meaning, to) {
            return;
        }
        for (key, pick) in picks {
            *pick = Some(to.clone());
            if self.client.is_plugin {
                self.outbox.notify::<ContextRenamed>(&json!({"key": key, "from": from, "to": to}));
            }
        }
        // The user may undo the rename.
        self.renamed = Some(Renamed { meaning: *meaning, from: to.clone(), to: from.clone() });
        self.options.context = context;
    }

    fn exists(&self, meaning: Meaning, name: &String) -> bool {
        self.projects.iter().any(|project| {
            let Some(analysis) = project.analysis() else { return false };
            let choices = Choices::of_hosts_in_use(&project.workspace, analysis);
            match meaning {
                Meaning::Agent => choices.agents.contains(name),
                Meaning::Model => choices.models.contains(name),
                _ => choices.personas.contains(name),
            }
        })
    }
}
