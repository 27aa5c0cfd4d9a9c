//! The name of an agent or a skill, and the faults of one that is malformed or taken.

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::shape::Pattern;

use super::frontmatter;
use super::repeats::same_goes_for;
use crate::fault::{Cause, Wording};
use crate::locale::translate;
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Table, Text};
use crate::wording::{code, full_width_advice};
use crate::workspace::Place;
use crate::{Document, Fault, Host, Span, Workspace, paths, rules, say};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Substr,
    /// Where a finding about it goes.
    pub span: Span,
    /// The value of the `name` key, unless the name is implied.
    pub written: Option<Text>,
}

impl Name {
    /// The `name` key, or else the file's name less its extension.
    pub fn of(file: &Place, document: &Document, frontmatter: &Table) -> Name {
        match frontmatter.text("name").map(Text::trimmed) {
            Some(name) if !name.is_empty() => Name { text: name.value.clone(), span: name.span, written: Some(name) },
            _ => Name::implied(paths::stem(file.name()), document.first_line()),
        }
    }

    pub fn implied(name: &str, span: Span) -> Name {
        Name { text: name.into(), span, written: None }
    }

    /// What a mention of it resolves to: the `name` key, or else the start of the file.
    pub fn definition(&self) -> Span {
        if self.written.is_some() { self.span } else { Span::new(self.span.file, 0..0) }
    }

    pub fn fits(&self, pattern: &Pattern) -> bool {
        (pattern.test)(&self.text)
    }

    /// The fault of a name that does not fit `pattern`, unless another fault is its cause.
    pub fn fault(&self, document: &Document, kind: &'static FileKind, pattern: &'static Pattern) -> Option<Fault> {
        if self.fits(pattern) {
            return None;
        }
        let parsed = syntax::parse(document, kind.syntax);
        let table = parsed.table();
        // The `name` key may be there, of the wrong type or lost to a syntax error.
        let may_be_written = table.damaged || table.get("name").is_some_and(|name| name.as_text().is_none());
        if self.written.is_none() && (may_be_written || parsed.fences == Fences::Absent) {
            return None;
        }
        Some(Fault::new(&rules::INVALID_VALUE, self.span, Malformed { name: self.clone(), kind, pattern }))
    }
}

#[derive(Debug)]
struct Malformed {
    name: Name,
    kind: &'static FileKind,
    pattern: &'static Pattern,
}

impl Cause for Malformed {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let name = code(&self.name.text);
        let (expected, outcome) = (translate(self.pattern.expected), translate(self.kind.refusal));
        let wording = Wording::new(match self.name.written {
            Some(_) => say!("The name {name} must be {expected}, so {outcome}.", name, expected, outcome),
            None => say!(
                "The file's name gives the agent the name {name}, which must be {expected}, so {outcome}. Rename the file, or add a `name` key.",
                name,
                expected,
                outcome
            ),
        });
        let Some(valid) = in_kebab_case(&self.name.text) else {
            return wording.and(full_width_advice(&self.name.text));
        };
        let fix = match &self.name.written {
            Some(written) => Some(written.replace_with(&valid)),
            None => frontmatter::set_key(&workspace.document(span.file), self.kind, "name", valid.as_str()),
        };
        wording.and(say!("{name} would do.", name = code(&valid))).fix(fix)
    }
}

fn in_kebab_case(name: &str) -> Option<String> {
    let lower = name.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    (lower.is_ascii() && !words.is_empty()).then(|| words.join("-"))
}

/// The fault of a file that loses its name to an earlier one in its scope. A link to that file loses nothing.
pub fn clash(host: Host, name: &str, loser: Span, winner: Span) -> Option<Fault> {
    if loser.file == winner.file {
        return None;
    }
    Some(Fault::new(&rules::NAME_CLASH, loser, Clash { host, name: name.into(), winner, others: 0 }))
}

#[derive(Debug)]
pub(super) struct Clash {
    pub host: Host,
    pub name: Substr,
    pub winner: Span,
    /// How many more files lose their names for the same cause.
    pub others: usize,
}

impl Cause for Clash {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let message = say!(
            "The name {name} is taken by {path}, which {host} reads first, so this file is never used. Rename or remove one.",
            name = code(&self.name),
            path = code(workspace.settings.show(&workspace.document(self.winner.file).path)),
            host = self.host.title()
        );
        Wording::new(message).and(same_goes_for(self.others)).label(self.winner, say!("this one wins"))
    }
}

/// Why a file is shadowed, for a table of files.
pub fn taken_by(workspace: &Workspace, name: &str, winner: Span) -> String {
    let path = code(workspace.settings.show(&workspace.document(winner.file).path));
    say!("The name {name} is taken by {path}.", name = code(name), path)
}
