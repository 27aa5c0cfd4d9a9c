//! A fault in words, as the front ends show it, and the edits that mend it.

use std::path::{Path, PathBuf};

use crate::rules::{Rule, Severity};
use crate::{Document, Host, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub span: Span,
    /// What is wrong, what the host will do, and what to write. Users' text enters through [`crate::wording::code`].
    pub message: String,
    /// Other places that explain the finding.
    pub labels: Vec<Label>,
    pub fix: Option<Fix>,
    /// Other remedies, which only an editor offers.
    pub alternatives: Vec<Fix>,
    /// Moves that would mend it, the best first. Only an editor offers one.
    pub moves: Vec<Move>,
    pub tag: Option<Tag>,
    /// The hosts that find this fault. The analysis fills it in.
    pub hosts: Vec<Host>,
    /// A credential was taken out of its words.
    pub is_masked: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// How an editor should draw the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Unused,
    Deprecated,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// It changes no word that reaches the model, no comment and no meaning. Otherwise the fix is a guess.
    pub safe: bool,
    /// They do not overlap. New lines are written as `\n`; the analysis adapts them to the file.
    pub edits: Vec<Edit>,
    /// A file to create, and its text.
    pub creates: Option<(PathBuf, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// Of a file or a folder. The links among the folders of both paths are resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Move {
    /// To another name in the same folder.
    pub fn renaming(from: &Path, name: &str) -> Move {
        Move { from: from.to_owned(), to: from.with_file_name(name) }
    }

    pub fn to_extension(from: &Path, extension: &str) -> Move {
        Move { from: from.to_owned(), to: from.with_extension(extension) }
    }

    /// To the same name in another folder.
    pub fn into_folder(from: &Path, folder: &Path) -> Move {
        Move { from: from.to_owned(), to: folder.join(from.file_name().unwrap_or_default()) }
    }
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Edit {
    /// Gives the new text the line ends of the file that it goes into.
    pub fn fit_line_ends(&mut self, document: &Document) {
        if self.text.contains('\n') && document.line_ending() == "\r\n" {
            self.text = self.text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
    }
}

impl Fix {
    pub fn safe(title: impl Into<String>, span: Span, text: impl Into<String>) -> Fix {
        Fix { title: title.into(), safe: true, edits: vec![Edit { span, text: text.into() }], creates: None }
    }

    pub fn guess(title: impl Into<String>, span: Span, text: impl Into<String>) -> Fix {
        Fix { safe: false, ..Fix::safe(title, span, text) }
    }

    pub fn create(title: impl Into<String>, path: PathBuf, text: impl Into<String>) -> Fix {
        Fix { title: title.into(), safe: false, edits: Vec::new(), creates: Some((path, text.into())) }
    }

    pub fn and(mut self, span: Span, text: impl Into<String>) -> Fix {
        self.edits.push(Edit { span, text: text.into() });
        self
    }

    pub fn safe_if(self, safe: bool) -> Fix {
        Fix { safe, ..self }
    }
}
