//! The moves that bring a skill to where a host looks for it. Every host lays skills out alike.

use std::path::Path;

use promptls_schemas::{Syntax, YamlDialect};

use crate::{Document, Move, paths, syntax};

const SKILL_FILE: &str = "SKILL.md";

pub fn to_exact_name(skill: &Document) -> Move {
    Move::renaming(&skill.path, SKILL_FILE)
}

/// Moves a skill's folder, or its file if it has none, directly below `root`.
pub fn into_root(skill: &Document, root: &Path) -> Move {
    let folder = skill.path.parent().filter(|_| paths::name(&skill.path) == SKILL_FILE);
    Move::into_folder(folder.unwrap_or(&skill.path), root)
}

/// Moves a skill up into the nearest folder `skills` above it.
pub fn up_to_root(skill: &Document) -> Option<Move> {
    let root = skill.path.ancestors().skip(3).find(|folder| paths::name(folder) == "skills")?;
    Some(into_root(skill, root))
}

/// The new folder takes the skill's name, so a skill without one gets no move.
pub fn into_own_folder(skill: &Document) -> Option<Move> {
    let frontmatter = syntax::parse(skill, Syntax::Frontmatter(YamlDialect::JsYaml)).table();
    let name = frontmatter.text("name")?.trim();
    let is_plain = !name.is_empty() && name.chars().all(|part| part.is_alphanumeric() || "_-".contains(part));
    is_plain.then(|| Move { from: skill.path.to_path_buf(), to: skill.path.with_file_name(name).join(SKILL_FILE) })
}
