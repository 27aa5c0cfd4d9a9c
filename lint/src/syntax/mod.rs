//! Text in, spanned trees out. A syntax error costs only its own line.

pub mod code_ranges;
pub mod edit;
mod errors;
mod escapes;
pub mod frontmatter;
mod json;
mod offsets;
pub mod placeholders;
pub mod spelling;
pub mod surrogates;
mod text;
pub mod toml;
mod tree;
mod warnings;
pub mod yaml;

pub use errors::{JsonProblem, Limit, Problem, SyntaxError, YamlProblem};
use promptls_schemas::Syntax;
pub use text::{Style, Text, js_trim};
pub use tree::{Entry, Node, Table};

use crate::document::ReadFault;
use crate::{Document, Fault, Span};

/// A file's structured part and its prose.
pub struct Parsed {
    /// An empty table where a TOML file or frontmatter has nothing; null for an empty YAML file.
    pub root: Node,
    /// Faults that stop the host's parser.
    pub errors: Vec<SyntaxError>,
    /// Text that parses, but not as its author meant.
    pub warnings: Vec<Fault>,
    /// YAML keys that are not strings.
    pub typed_keys: Vec<Span>,
    pub fences: frontmatter::Fences,
    /// The prose, trimmed if it follows frontmatter. Line ends are as written.
    pub body: Text,
}

/// The document in `syntax`. Each version of a file is parsed once.
pub fn parse(document: &Document, syntax: Syntax) -> &Parsed {
    document.cached_by(syntax, |document, syntax| match syntax {
        _ if !is_text(document) => Parsed::of(document, Node::Broken(document.span(0..0))),
        Syntax::Toml => toml::parse(document),
        Syntax::Json => json::parse(document),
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
        Parsed {
            root,
            errors: Vec::new(),
            warnings: Vec::new(),
            typed_keys: Vec::new(),
            fences: frontmatter::Fences::Absent,
            body: Text::verbatim(document, end..end, Style::Block),
        }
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
