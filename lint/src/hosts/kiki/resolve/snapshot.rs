//! The users' texts that a native session sends in a message of its own: instruction files and the list of skills.

use std::path::Path;
use std::sync::Arc;

use super::binding::Binding;
use super::origin::{INSTRUCTIONS, SKILL};
use crate::agent::{Capability, Prompt, Source, Status};
use crate::syntax::{Style, Text};
use crate::targets::project_root;
use crate::{Document, Host};

impl Binding<'_> {
    /// The home's AGENTS.md, or the project's in its place, and then each one from the project's root down to here.
    pub fn instruction_files(self) -> Vec<Arc<Document>> {
        let read = |folder: &Path| self.workspace.read_path(&folder.join("AGENTS.md"));
        let working_dir = &self.workspace.settings.working_dir;
        let root = match self.project() {
            Some(project) => Some(self.home.layout.projects[project].project.to_path_buf()),
            // A repository whose `.kiki` is a home is listed as no project, and yet a session can start in it.
            None => project_root(self.workspace, working_dir),
        };
        let root = root.as_deref();
        let of_project = root.and_then(|root| read(&root.join(Host::Kiki.folder())));
        let first = of_project.or_else(|| read(self.home.layout.home.as_ref()?));

        let mut folders: Vec<&Path> =
            working_dir.ancestors().take_while(|folder| root.is_some_and(|root| folder.starts_with(root))).collect();
        folders.reverse();
        first.into_iter().chain(folders.into_iter().filter_map(read)).collect()
    }

    pub(super) fn instructions(self) -> Prompt {
        let texts = self.instruction_files().into_iter().map(|document| {
            let text = Text::verbatim(&document, 0..document.text.len(), Style::Block);
            Prompt::written(text.trimmed(), INSTRUCTIONS.layer())
        });
        Prompt::join(texts, "\n\n").in_part("AGENTS.md")
    }

    /// The user's skills that the model is told of.
    pub(super) fn listed_skills(self) -> Vec<Capability> {
        let disabled = self.home.config.table.items("disabled_skills");
        let is_disabled =
            |name: &str| disabled.iter().filter_map(|item| item.as_text()).any(|item| item.eq_ignore_ascii_case(name));
        let mut listed = Vec::new();
        for skill in self.home.skills.offered(self.workspace, self.project()) {
            if !skill.is_listed() || is_disabled(&skill.name.text) {
                continue;
            }
            let layer = SKILL.named(skill.name.text.clone());
            let texts = [skill.description(self.workspace), skill.when_to_use().cloned()].into_iter().flatten();
            listed.push(Capability {
                name: skill.name.text.clone(),
                description: Prompt::join(texts.map(|text| Prompt::written(text, layer.clone())), "\n"),
                chain: vec![Source { layer, status: Status::Effective, span: Some(skill.name.span), value: None }],
            });
        }
        listed
    }
}
