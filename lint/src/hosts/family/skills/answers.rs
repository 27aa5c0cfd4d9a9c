//! What `explain`, `inspect` and the editors ask about skills.

use promptls_schemas::family::SkillFormat;

use super::{Outcome, SkillCatalog};
use crate::explain::Explanation;
use crate::hosts::family::names::taken_by;
use crate::hosts::family::roster::Contender;
use crate::hosts::{Candidate, FileStatus, FileUse, Referent};
use crate::locale::translate;
use crate::wording::code;
use crate::{FileId, Workspace, say};

impl SkillCatalog {
    /// Which file has the name of the skill in `file`, or else the name `name`.
    pub fn explain(&self, workspace: &Workspace, file: Option<FileId>, name: &str) -> Option<Explanation> {
        let skills = self.skills(workspace);
        let own = file.and_then(|file| skills.in_file(file));
        let name = own.map_or(name, |own| &own.name.text);
        let key = name.to_lowercase();
        let own_project = own.and_then(|own| own.standing.project);
        let project = own_project.or_else(|| skills.named(&key).find_map(|skill| skill.standing.project));
        let answer = skills.explain(workspace, &key, project, say!("names a skill"))?;
        Some(Explanation { name: name.to_owned(), ..answer })
    }

    /// The skill that `name` means in `file`.
    pub fn referent(&self, workspace: &Workspace, file: FileId, name: &str) -> Option<Referent> {
        let span = self.explain(workspace, Some(file), name)?.chain.last()?.span?;
        let path = code(workspace.settings.show(&workspace.document(span.file).path));
        Some(Referent {
            definition: Some(span),
            description: say!("The skill in {path}.", path),
            ..Referent::default()
        })
    }

    pub fn candidates(&self, workspace: &Workspace) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for skill in self
            .skills(workspace)
            .all()
            .iter()
            .filter(|skill| matches!(skill.outcome, Outcome::Loaded | Outcome::SwitchedOff))
        {
            let description = say!("A skill in the {scope}.", scope = skill.standing.scope.title());
            candidates.push(Candidate::new(skill.name.text.as_str(), description));
        }
        candidates
    }

    /// What becomes of each file. A skill that every project sees is judged in `project`.
    pub fn files(&self, workspace: &Workspace, project: Option<usize>) -> Vec<FileUse> {
        let mut uses = Vec::new();
        for skill in self.judged(workspace) {
            let holder = self.skills(workspace).holder(&skill.key(), skill.standing.project.or(project));
            let (status, reason) = match (skill.passed_over(), holder) {
                (Some(reason), _) => (FileStatus::Dropped, Some(translate(reason).to_owned())),
                (None, Some(holder)) if holder.file() != skill.file() => {
                    (FileStatus::Shadowed, Some(taken_by(workspace, &skill.name.text, holder.name.span)))
                }
                (None, _) => (FileStatus::Loaded, None),
            };
            uses.push(FileUse { file: skill.file(), status, reason });
        }
        uses.extend(self.strays.iter().map(|stray| stray.file_use(workspace)));
        uses
    }
}

/// The description of a `${variable}` in a skill's body.
pub fn describe_skill_variable(format: &SkillFormat, name: &str) -> Option<Referent> {
    let (_, description) = format.variables.iter().find(|(known, _)| *known == name)?;
    Some(Referent { description: translate(description).to_owned(), ..Referent::default() })
}

pub fn skill_variable_candidates(format: &SkillFormat) -> Vec<Candidate> {
    format.variables.iter().map(|&(name, description)| Candidate::new(name, translate(description))).collect()
}
