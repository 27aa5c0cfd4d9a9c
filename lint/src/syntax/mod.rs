//! Text in, spanned trees out. A syntax error costs only its own line.

pub mod code_ranges;
pub mod edit;
pub mod frontmatter;
mod offsets;
pub mod placeholders;
pub mod spelling;
pub mod surrogates;
pub mod toml;
mod tree;
pub mod yaml;

use std::ops::Range;

use promptls_schemas::{Syntax, YamlDialect};
pub use tree::{Entry, Node, Style, Table, Text, js_trim};

use crate::document::ReadFault;
use crate::{Document, Finding, Fix, Span, rules};

/// A file's structured part and its prose.
pub struct Parsed {
    /// An empty table where a TOML file or frontmatter has nothing; null for an empty YAML file.
    pub root: Node,
    /// Faults that stop the host's parser.
    pub errors: Vec<SyntaxError>,
    /// Text that parses, but not as its author meant.
    pub warnings: Vec<Finding>,
    /// YAML keys that are not strings.
    pub typed_keys: Vec<Span>,
    pub fences: frontmatter::Fences,
    /// The prose, trimmed if it follows frontmatter. Line ends are as written.
    pub body: Text,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    /// What is wrong, as a clause.
    pub fault: String,
    /// What to write, as sentences that each follow a space. May be empty.
    pub advice: String,
    pub fix: Option<Fix>,
    /// The text passes one of our limits, and the host's parser may not mind it.
    pub is_limit: bool,
}

/// The document in `syntax`. Each version of a file is parsed once.
pub fn parse(document: &Document, syntax: Syntax) -> &Parsed {
    document.cached_by(syntax, |document, syntax| match syntax {
        _ if !is_text(document) => Parsed::of(document, Node::Broken(document.span(0..0))),
        Syntax::Toml => toml::parse(document),
        Syntax::Json => yaml::parse(document, 0..document.text.len(), YamlDialect::JsYaml),
        Syntax::Yaml(dialect) => yaml::parse(document, 0..document.text.len(), dialect),
        Syntax::Frontmatter(dialect) => frontmatter::parse(document, dialect),
        Syntax::Text => Parsed::prose(document),
    })
}

/// Whether there is text worth parsing. A few garbled characters leave some; UTF-16, with its NULs, does not.
pub fn is_text(document: &Document) -> bool {
    match document.fault {
        None => true,
        Some(ReadFault::NotUtf8(_)) => !document.text.contains('\0'),
        Some(_) => false,
    }
}

impl Parsed {
    fn of(document: &Document, root: Node) -> Parsed {
        let end = document.text.len();
        let (errors, warnings, typed_keys) = Default::default();
        let body = Text::verbatim(document, end..end, Style::Block);
        Parsed { root, errors, warnings, typed_keys, fences: frontmatter::Fences::Absent, body }
    }

    fn prose(document: &Document) -> Parsed {
        let body = Text::verbatim(document, 0..document.text.len(), Style::Block);
        Parsed { body, ..Parsed::of(document, Node::Table(Table::empty(document.first_line()))) }
    }

    /// The root, or a damaged empty table in place of one that is not a table.
    pub fn table(&self) -> Table {
        self.root.as_table().cloned().unwrap_or_else(|| Table { damaged: true, ..Table::empty(self.root.span()) })
    }
}

impl SyntaxError {
    fn new(document: &Document, range: Range<usize>, fault: impl Into<String>) -> SyntaxError {
        let span = document.span(visible(&document.text, range));
        SyntaxError { span, fault: fault.into(), advice: String::new(), fix: None, is_limit: false }
    }

    fn limit(document: &Document, at: usize, what: &str, most: usize) -> SyntaxError {
        SyntaxError { is_limit: true, ..SyntaxError::new(document, at..at, format!("more than {most} {what}")) }
    }

    fn advise(self, advice: &str) -> SyntaxError {
        SyntaxError { advice: format!(" {advice}"), ..self }
    }

    pub fn finding(&self, refusal: &str) -> Finding {
        let SyntaxError { span, fault, advice, .. } = self;
        if self.is_limit {
            let message = format!("This file has {fault}, so promptls stopped reading it here. Split or simplify it.");
            return Finding::new(&rules::LIMIT_EXCEEDED, *span, message);
        }
        Finding::new(&rules::SYNTAX_ERROR, *span, format!("{fault}, so {refusal}.{advice}")).fix(self.fix.clone())
    }
}

/// `range` on character boundaries, widened if empty so that an editor has something to underline.
fn visible(text: &str, range: Range<usize>) -> Range<usize> {
    let (start, end) = (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
    let on_this_line = |character: &char| !matches!(character, '\n' | '\r');
    if start < end && text[start..].chars().next().as_ref().is_some_and(on_this_line) {
        return start..end;
    }
    match (text[start..].chars().next().filter(on_this_line), text[..start].chars().next_back().filter(on_this_line)) {
        (Some(next), _) => start..start + next.len_utf8(),
        (None, Some(previous)) => start - previous.len_utf8()..start,
        (None, None) => start..start,
    }
}
