//! The explanation of a skill's name.

use crate::agent::Prompt;
use crate::explain::{Explanation, Link, Status};
use crate::hosts::kimi_cli::skills::{Catalog, Fate, Skill, description};
use crate::wording::code;
use crate::{Workspace, say};

/// Which of the skills that share a name the host keeps.
pub fn explain(workspace: &Workspace, catalog: &Catalog, skill: &Skill) -> Explanation {
    let described = |other: &Skill| description(&workspace.document(other.file), &other.name);
    let winner = catalog.winner(&skill.name);
    let link = |other: &Skill| Link {
        surface: "skill",
        label: say!(
            "skill in {folder}",
            folder = code(workspace.settings.show(&catalog.roots[other.root].folder.path))
        ),
        status: if winner.is_some_and(|winner| std::ptr::eq(winner, other)) {
            Status::Effective
        } else {
            Status::Shadowed
        },
        span: Some(other.span(workspace)),
        value: Some(described(other).text()),
        ..Link::default()
    };
    let (status, reason) = match catalog.fate(skill) {
        Fate::Loaded => (Status::Effective, None),
        Fate::LosesName(_) => (Status::Shadowed, Some(say!("Another skill has this name. Rename one of them."))),
        Fate::ServesAnotherTool(_) => (Status::Shadowed, Some(say!("Kimi CLI takes another skill of this name."))),
        Fate::Dropped | Fate::Hidden(_) => (Status::Inactive, Some(say!("Kimi CLI does not load this file."))),
    };
    let text = winner.map(described);
    Explanation {
        name: skill.name.clone(),
        summary: say!("names a Kimi CLI skill"),
        status,
        reason,
        value: text.as_ref().map(Prompt::text),
        text,
        chain: catalog.rivals(&skill.name).filter(|other| catalog.loads(other)).rev().map(link).collect(),
        ..Explanation::default()
    }
}
