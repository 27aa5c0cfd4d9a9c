//! The keys of a table: unknown, removed, misplaced and missing.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{self, Unknown};

use super::{Subject, Walker};
use crate::finding::Tag;
use crate::syntax::{Entry, Node, Table};
use crate::wording::{Near, code, full_width_note, listing, nearest, suggestion};
use crate::{Finding, limits, rules};

impl Walker<'_> {
    pub(super) fn table(&mut self, table: &Table, shape: &'static shape::Table, subject: Subject) {
        let subject = Subject { root: subject.root.or(Some(shape)), ..subject };
        // A misspelt key is one fault, not also a missing one.
        let mut meant = Vec::new();
        for entry in table.entries.iter() {
            match shape.key(&entry.key) {
                Some(key) => self.entry(entry, key, subject),
                None if self.findings.len() > limits::FINDINGS_PER_FILE => return,
                None => meant.extend(self.stranger(entry, table, shape, subject)),
            }
        }
        let is_given = |name: &str| match shape.camel_case {
            true => table.entry_in_either_case(name).is_some(),
            false => table.entry(name).is_some(),
        };
        let missing = shape.keys().filter(|key| key.required && !is_given(key.name) && !meant.contains(&key.name));
        let missing: Vec<_> = missing.collect();
        if !missing.is_empty() && !table.damaged {
            let fault = format!("lacks {}", listing(missing.iter().map(|key| key.name), "and"));
            let advice: String =
                missing.iter().map(|key| format!(" Add `{}`: {}", key.name, lower_first(key.doc))).collect();
            self.findings.push(self.fault(&rules::MISSING_KEY, subject.place, subject, &fault, &advice));
        }
    }

    /// Reports a key that `shape` lacks, if it deserves that. Returns the key that it was meant to be.
    fn stranger(
        &mut self,
        entry: &Entry,
        table: &Table,
        shape: &shape::Table,
        subject: Subject,
    ) -> Option<&'static str> {
        let (key, host) = (&entry.key, self.kind.host.title());
        let foreign = shape.foreign.iter().find(|foreign| foreign.name == &**key);
        if foreign.is_some_and(|foreign| foreign.nullable && entry.value.is_null()) {
            return None;
        }
        let near = match foreign {
            Some(foreign) => foreign.rename.map(|name| Near { name, certain: true }),
            None => nearest(key, shape.keys().map(|key| key.name)),
        };
        // The line has its syntax error.
        if matches!(entry.value, Node::Broken(_)) {
            return near.map(|near| near.name);
        }
        let is_misplaced = self.kind.syntax == Syntax::Toml
            && entry.value.as_table().is_none()
            && subject.root.is_some_and(|root| !std::ptr::eq(root, shape) && root.key(key).is_some());
        let advice = match (foreign, near) {
            (Some(foreign), _) => format!(" {}", foreign.advice),
            _ if is_misplaced => " It is a top-level key: move it above the first `[table]` header.".to_owned(),
            (_, Some(_)) => suggestion(near, ""),
            _ if shape.key("fields").is_some()
                && matches!(key.split('.').next(), Some("system" | "tool" | "delegation")) =>
            {
                " Field ids go one level down, under `fields`.".to_owned()
            }
            _ if shape.unknown == Unknown::Tolerated => return None,
            _ => format!(
                "{} The keys here are {}.",
                full_width_note(key),
                listing(shape.keys().map(|key| key.name), "and")
            ),
        };
        // The slip leaves a required key missing, which fails the file even where unknown keys do not.
        let is_required =
            |near: Near| table.entry(near.name).is_none() && shape.key(near.name).is_some_and(|key| key.required);
        let leaves_a_gap = shape.unknown != Unknown::Refused && near.is_some_and(is_required);
        let is_refused = (shape.unknown == Unknown::Refused || leaves_a_gap) && !subject.lenient;
        let outcome = if is_refused { subject.refusal.to_owned() } else { format!("{host} ignores it") };
        let finding = match foreign.is_some_and(|foreign| foreign.removed) {
            true => {
                let message = format!("{} was removed, so {outcome}.{advice}", code(key));
                Finding::new(&rules::REMOVED_KEY, key.span, message).warning_if(!is_refused).tag(Tag::Deprecated)
            }
            false => {
                let rule = match is_refused {
                    true if leaves_a_gap => &rules::MISSING_KEY,
                    true => &rules::UNKNOWN_KEY,
                    false => &rules::IGNORED_KEY,
                };
                let place = subject.name.map(|name| format!(" in {}", code(name))).unwrap_or_default();
                Finding::new(rule, key.span, format!("{} is not a known key{place}, so {outcome}.{advice}", code(key)))
            }
        };
        // Renaming onto a key that is there would make a duplicate, and the value may not suit its new key.
        let free = near.filter(|near| !is_misplaced && table.entry(near.name).is_none());
        let suits = |near: Near| {
            let mut faults = Vec::new();
            let mut trial = Walker::new(self.kind, &mut faults);
            shape.key(near.name).into_iter().for_each(|key| trial.entry(entry, key, subject));
            faults.iter().all(|fault| fault.rule != &rules::WRONG_TYPE && fault.rule != &rules::INVALID_VALUE)
        };
        let fix = key.correct(free.filter(|near| suits(*near)));
        self.findings.push(finding.fix(fix));
        near.map(|near| near.name)
    }
}

fn lower_first(sentence: &str) -> String {
    let mut characters = sentence.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}
