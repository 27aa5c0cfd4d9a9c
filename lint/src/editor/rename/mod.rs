//! Renames what users name themselves. A rename is whole, or it is refused.

mod doubts;
mod trial;

use std::path::PathBuf;

use promptls_schemas::FileKind;
use promptls_schemas::shape::{Meaning, Shape};
use rustc_hash::FxHashSet;

pub use self::doubts::unsearched_folder;
use super::moves;
use super::navigation::Occurrence;
use super::spelling::respell;
use super::{Reading, View};
use crate::Move;
use crate::explain::Answer;
use crate::mention::Mention;
use crate::syntax::Text;
use crate::syntax::edit::Editor;
use crate::wording::code;
use crate::{Edit, Span, paths, say};

#[derive(Debug)]
pub struct Renaming {
    pub meaning: Meaning,
    pub old_name: String,
    /// In any file, in order. They come before the move.
    pub edits: Vec<Edit>,
    /// For a thing that has its name from its file or folder.
    pub moved: Option<Move>,
}

impl View<'_> {
    /// The name that a rename at `offset` would change, if one is there.
    pub fn renamable(&self, offset: usize) -> Answer<Option<Text>> {
        Ok(self.subject(offset)?.map(|subject| subject.mention.name))
    }

    /// `targets` are the paths of this analysis. They must cover every file that could hold the name.
    pub fn rename(&self, offset: usize, name: &str, targets: &[PathBuf]) -> Answer<Option<Renaming>> {
        let Some(subject) = self.subject(offset)? else { return Ok(None) };
        let Mention { meaning, name: old_name, .. } = &subject.mention;
        let mut renaming =
            Renaming { meaning: *meaning, old_name: old_name.trim().to_owned(), edits: Vec::new(), moved: None };
        if name == renaming.old_name {
            return Ok(Some(renaming));
        }

        let occurrences = self.spellings(&subject, name)?;
        doubts::refuse_shared_text(self.analysis, &occurrences)?;
        for Occurrence { document, kind, mention } in &occurrences {
            // A persona's id is only its folder's name. What declares it in its file is a place for the cursor.
            if !(mention.meaning == Meaning::Persona && mention.declares) {
                renaming.edits.push(respell(document, kind.syntax, mention, name));
            }
        }
        if !occurrences.iter().any(|found| subject.definition.contains(found.mention.name.span)) {
            self.rename_file(&subject, name, &mut renaming)?;
        }
        renaming.edits.sort_by_key(|edit| edit.span);
        renaming.edits.dedup_by_key(|edit| edit.span);
        doubts::refuse_read_only_text(self.workspace, &renaming.edits)?;
        // Unsaved text cannot stand in for a file that has moved.
        if renaming.moved.is_none() {
            trial::refuse_new_faults(self.workspace, self.analysis, targets, &renaming.edits)?;
        }
        Ok(Some(renaming))
    }

    fn subject(&self, offset: usize) -> Answer<Option<Subject>> {
        let defined = self.ask_at(offset, |reading, mention| {
            let definition = reading.definition_of(self.workspace, mention)?;
            is_users_own(mention).then(|| Subject { mention: mention.clone(), kind: reading.kind, definition })
        });
        if defined.is_some() {
            return Ok(defined);
        }
        match self.ask_at(offset, |_, mention| is_users_own(mention).then(|| code(&mention.name))) {
            Some(name) => Err(say!("{name} is not defined in your files.", name)),
            None => Ok(None),
        }
    }

    /// Everywhere that the name is written, for each host that reads its definition.
    fn spellings(&self, subject: &Subject, new_name: &str) -> Answer<Vec<Occurrence>> {
        let (mention, old_name) = (&subject.mention, subject.mention.name.trim());
        let mut readings = vec![(Reading::of(self.analysis, &self.document, subject.kind), mention.clone())];
        let defining_file = self.workspace.document(subject.definition.file);
        for kind in self.analysis.kinds(defining_file.id).filter(|kind| kind.host != subject.kind.host) {
            // Another host is asked about the name as if it stood at the definition.
            let reading = Reading::of(self.analysis, &defining_file, kind);
            let there = Mention { name: Text::at(subject.definition, old_name), path: Vec::new(), ..mention.clone() };
            if reading.definition_of(self.workspace, &there) == Some(subject.definition) {
                readings.push((reading, there));
            }
        }

        let mut found = Vec::new();
        for (reading, mention) in &readings {
            doubts::refuse_unread_text(self.workspace, self.analysis, reading.kind.host, old_name)?;
            if let Some(refusal) = reading.model.refuse_name(self.workspace, mention, new_name) {
                return Err(refusal);
            }
            found.extend(self.occurrences(reading, mention));
        }
        // A second name that the user declared stands alone. Any other spelling is made from the name, and would dangle.
        let declared = found.iter().filter(|found| found.mention.declares);
        let declared: FxHashSet<String> = declared.map(|found| found.mention.name.trim().to_owned()).collect();
        found.retain(|found| found.mention.name.trim() == old_name || !declared.contains(found.mention.name.trim()));
        Ok(found)
    }

    /// Renames a thing whose name is not written in its file: by the key that would declare it, or else by a move.
    fn rename_file(&self, subject: &Subject, name: &str, renaming: &mut Renaming) -> Answer<()> {
        let document = self.workspace.document(subject.definition.file);
        let folder = document.path.parent().unwrap_or(&document.path);
        let has_name_of_file = paths::stem(paths::name(&document.path)) == renaming.old_name;
        let has_name_of_folder = paths::name(folder) == renaming.old_name;
        let kind = self.analysis.kinds(document.id).find(|kind| kind.host == subject.kind.host);
        if (has_name_of_file || has_name_of_folder)
            && let Some(kind) = kind
            && let Some(key) = declaring_key(kind, renaming.meaning)
            && let Some(mut edits) = Editor::new(&document, kind.syntax).set(&[key][..], &name.into())
        {
            for edit in &mut edits {
                edit.fit_line_ends(&document);
            }
            renaming.edits.extend(edits);
            return Ok(());
        }
        if !has_name_of_folder || renaming.meaning != Meaning::Persona {
            let name = code(&renaming.old_name);
            return Err(say!("{name} is not the declared name. Rename it where it is defined.", name));
        }
        let moved = Move { from: folder.to_owned(), to: folder.with_file_name(name) };
        if paths::name(&moved.to) != name || self.workspace.find(&moved.to).is_some() {
            return Err(say!("No new folder can be named {name}.", name = code(name)));
        }
        renaming.edits.extend(moves::edits(self.workspace, self.analysis, std::slice::from_ref(&moved)));
        renaming.moved = Some(moved);
        Ok(())
    }
}

/// What is to be renamed.
struct Subject {
    /// The one under the cursor.
    mention: Mention,
    kind: &'static FileKind,
    definition: Span,
}

fn is_users_own(mention: &Mention) -> bool {
    use Meaning::{Agent, Model, Persona, Provider, RecipeOption, Variable};
    matches!(mention.meaning, Variable | Model | RecipeOption | Agent | Persona | Provider)
}

/// The top-level key that declares a name of this meaning.
fn declaring_key(kind: &FileKind, meaning: Meaning) -> Option<&'static str> {
    let Shape::Table(table) = kind.shape else { return None };
    let declares = |shape: &Shape| matches!(shape, Shape::Text(text) if text.declares && text.meaning == Some(meaning));
    Some(table.keys().find(|key| declares(&key.shape))?.name)
}
