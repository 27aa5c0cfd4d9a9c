//! Renames what users name themselves: variables, template arguments, model aliases and Recipe options.

use promptls_schemas::shape::Meaning;

use super::navigation::Occurrence;
use super::spelling::spell;
use super::{Reading, View};
use crate::Edit;
use crate::explain::Answer;
use crate::mention::Mention;
use crate::syntax::{self, Text};
use crate::wording::code;

impl View<'_> {
    /// The name that a rename at `offset` would change, if one is there.
    pub fn renamable(&self, offset: usize) -> Answer<Option<Text>> {
        let name = |reading: &Reading, mention: &Mention| {
            is_users_own(mention).then(|| self.spellings(reading, mention).map(|_| mention.name.clone()))
        };
        self.ask_at(offset, name).transpose()
    }

    /// Edits in any file, in order.
    pub fn rename(&self, offset: usize, name: &str) -> Answer<Option<Vec<Edit>>> {
        let mut edits: Option<Vec<Edit>> = None;
        // Each host that reads the file has its own files to change, and its own reserved names.
        let mut refusal = None;
        for reading in self.readings() {
            let Some(mention) = reading.named_at(&self.document, offset).find(|found| is_users_own(found)) else {
                continue;
            };
            match self.spellings(&reading, mention) {
                Ok(_) if name == &*mention.name => return Ok(Some(Vec::new())),
                Ok(spellings) => {
                    reading.model.refuse_name(self.workspace, mention, name).map_or(Ok(()), Err)?;
                    edits.get_or_insert_default().extend(spellings.iter().map(|found| respell(found, name)));
                }
                Err(reason) => refusal = Some(reason),
            }
        }
        let Some(mut edits) = edits else { return refusal.map_or(Ok(None), Err) };
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by_key(|edit| edit.span);
        Ok(Some(edits))
    }

    /// Everywhere that the name is written, unless changing those places would leave something broken.
    fn spellings(&self, reading: &Reading, mention: &Mention) -> Answer<Vec<Occurrence>> {
        let (name, host) = (&*mention.name, reading.kind.host);
        let definition = reading.model.referent(self.workspace, mention).and_then(|referent| referent.definition);
        let definition = definition.ok_or_else(|| format!("{} is not defined in your files.", code(name)))?;
        let mut found = self.occurrences(reading, mention);
        // `provider/name` and a bare last segment are made from the name, and would dangle. An alias stands alone.
        let is_tail = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
        let declared: Vec<Text> =
            found.iter().filter(|other| other.mention().declares).map(|other| other.mention().name.clone()).collect();
        let is_derived = |other: &str| {
            mention.meaning == Meaning::Model
                && (is_tail(other, name) || is_tail(name, other))
                && declared.iter().all(|alias| &**alias != other)
        };
        found.retain(|other| &*other.mention().name == name || is_derived(&other.mention().name));
        if !found.iter().any(|other| definition.contains(other.mention().name.span)) {
            return Err(format!("{} is not the declared name. Rename it where it is defined.", code(name)));
        }
        for &(file, kind) in self.analysis.claims.iter().filter(|(_, kind)| kind.host == host) {
            let document = self.workspace.document(file);
            let is_damaged = document.fault.is_some() || !syntax::parse(&document, kind.syntax).errors.is_empty();
            if is_damaged && document.text.contains(name) {
                let path = code(self.workspace.settings.show(&document.path));
                return Err(format!(
                    "{path} cannot be parsed in full, so a use of {} may be missed. Mend it first.",
                    code(name)
                ));
            }
        }
        Ok(found)
    }
}

fn is_users_own(mention: &Mention) -> bool {
    matches!(mention.meaning, Meaning::Variable | Meaning::Model | Meaning::RecipeOption)
}

fn respell(found: &Occurrence, name: &str) -> Edit {
    let (document, kind, mention) = (&found.document, found.kind, found.mention());
    let span = mention.name.span;
    let written = document.slice(span);
    let is_whole_value = || {
        let node = mention.nodes(&syntax::parse(document, kind.syntax).root).last();
        node.and_then(|node| node.as_text()).is_some_and(|text| text.span == span && text.style != syntax::Style::Block)
    };
    if mention.is_key() || is_whole_value() {
        let quote = written.chars().next().filter(|first| matches!(first, '"' | '\''));
        return Edit { span, text: spell(name, kind.syntax, mention.is_key(), quote) };
    }
    mention.name.replace_with(name).edits.remove(0)
}
