//! Reasons to think that a rename would miss a use, or change something else.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::document::ReadFault;
use crate::editor::navigation::Occurrence;
use crate::explain::Answer;
use crate::syntax::{self, Node};
use crate::targets::Targets;
use crate::wording::code;
use crate::{Analysis, Document, Edit, Host, Span, Workspace, say};

/// Refuses if a folder among `targets`, or below one, cannot be listed.
pub fn unsearched_folder(workspace: &Workspace, targets: &[PathBuf]) -> Answer<()> {
    match Targets::collect(workspace, targets).unreadable.first() {
        Some((folder, _)) => {
            let path = code(workspace.settings.show(&folder.path));
            Err(say!("{path} cannot be read, so a use of the name may be missed. Check its permissions.", path))
        }
        None => Ok(()),
    }
}

/// Refuses if a file of `host` may hold `name` in a part that could not be read or parsed.
pub fn refuse_unread_text(workspace: &Workspace, analysis: &Analysis, host: Host, name: &str) -> Answer<()> {
    for &(file, kind) in analysis.claims.iter().filter(|(_, kind)| kind.host == host) {
        let document = workspace.document(file);
        let may_hide_a_use = match document.fault {
            Some(ReadFault::NotAFile) => false,
            _ if !syntax::is_text(&document) => true,
            _ => !syntax::parse(&document, kind.syntax).errors.is_empty() && document.text.contains(name),
        };
        if may_hide_a_use {
            return Err(say!(
                "{path} cannot be parsed in full, so a use of {name} may be missed. Mend it first.",
                path = shown_path(&document),
                name = code(name),
            ));
        }
    }
    Ok(())
}

/// Refuses an edit to a file that is not UTF-8, whose places an editor would count differently.
pub fn refuse_read_only_text(workspace: &Workspace, edits: &[Edit]) -> Answer<()> {
    match edits.iter().map(|edit| workspace.document(edit.span.file)).find(|document| document.fault.is_some()) {
        Some(document) => Err(say!("{path} is not valid UTF-8. Mend it first.", path = shown_path(&document))),
        None => Ok(()),
    }
}

/// Refuses if a YAML alias repeats one of the `occurrences` in a place where the text is not that name.
pub fn refuse_shared_text(analysis: &Analysis, occurrences: &[Occurrence]) -> Answer<()> {
    let is_same_reading =
        |left: &Occurrence, right: &Occurrence| left.document.id == right.document.id && left.kind == right.kind;
    for in_file in occurrences.chunk_by(is_same_reading) {
        let Occurrence { document, kind, .. } = &in_file[0];
        let mut strings = BTreeMap::new();
        count_strings(&syntax::parse(document, kind.syntax).root, &mut strings);
        strings.retain(|_, count| *count > 1);
        if strings.is_empty() {
            continue;
        }
        let mut uses_as_name: BTreeMap<Span, usize> = BTreeMap::new();
        for mention in analysis.model(kind.host).mentions(document, kind) {
            if mention.meaning == in_file[0].mention.meaning {
                *uses_as_name.entry(mention.name.span).or_default() += 1;
            }
        }
        for name in in_file.iter().map(|found| &found.mention.name) {
            let around =
                strings.range(..name.span.after()).next_back().filter(|(string, _)| string.contains(name.span));
            if around.is_some_and(|(_, uses)| uses_as_name.get(&name.span) != Some(uses)) {
                return Err(say!(
                    "A YAML alias in {path} repeats {name} where it means something else. Write that value out first.",
                    path = shown_path(document),
                    name = code(name),
                ));
            }
        }
    }
    Ok(())
}

/// How often each written string stands in the tree. An alias has the span of its anchor.
fn count_strings(node: &Node, counts: &mut BTreeMap<Span, usize>) {
    match node {
        Node::Text(text) => *counts.entry(text.span).or_default() += 1,
        Node::List(_, items) => {
            for item in items.iter() {
                count_strings(item, counts);
            }
        }
        Node::Table(table) => {
            for entry in table.entries.iter() {
                *counts.entry(entry.key.span).or_default() += 1;
                count_strings(&entry.value, counts);
            }
        }
        _ => {}
    }
}

fn shown_path(document: &Document) -> String {
    code(document.settings.show(&document.path))
}
