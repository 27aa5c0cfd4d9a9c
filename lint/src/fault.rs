//! What a check returns. A fault is data until [`Fault::finding`] puts it into words.

use std::fmt::Debug;
use std::sync::Arc;

use crate::finding::Tag;
use crate::rules::{Rule, Severity};
use crate::{FileId, Finding, Fix, Label, Move, Span, Workspace};

/// Cheap to clone, so that a memo can keep it.
#[derive(Clone, Debug)]
pub struct Fault {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// The smallest span that shows it.
    pub span: Span,
    cause: Arc<dyn Cause>,
}

/// The facts behind a fault. Each module of checks has an enum of its causes, and words them in the same file.
pub trait Cause: Debug + Send + Sync + 'static {
    /// `span` is the fault's. This runs only for the faults that are reported.
    fn word(&self, span: Span, workspace: &Workspace) -> Wording;
}

/// What is said of a fault, and what mends it.
#[derive(Clone, Debug, Default)]
pub struct Wording {
    /// What is wrong, what the host will do, and what to write.
    pub message: String,
    pub labels: Vec<Label>,
    /// The best first. `--fix` takes only that one, and editors offer them all.
    pub fixes: Vec<Fix>,
    /// The best first. An editor offers the first that can be made.
    pub moves: Vec<Move>,
    pub tag: Option<Tag>,
}

/// What checks return.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub faults: Vec<Fault>,
    /// Checks that could not be made, each with the file that wanted it. The summary says each sentence once.
    pub skipped: Vec<(FileId, String)>,
}

impl Verdict {
    pub fn extend(&mut self, other: Verdict) {
        self.faults.extend(other.faults);
        self.skipped.extend(other.skipped);
    }

    pub fn skip(&mut self, file: FileId, what_and_why: String) {
        self.skipped.push((file, what_and_why));
    }
}

impl From<Vec<Fault>> for Verdict {
    fn from(faults: Vec<Fault>) -> Verdict {
        Verdict { faults, skipped: Vec::new() }
    }
}

impl Fault {
    pub fn new(rule: &'static Rule, span: Span, cause: impl Cause) -> Fault {
        Fault { rule, severity: rule.severity, span, cause: Arc::new(cause) }
    }

    /// For a fault that the host takes more lightly, or more gravely, than is usual for its rule.
    pub fn with_severity(self, severity: Severity) -> Fault {
        Fault { severity, ..self }
    }

    /// Lowers an error to a warning if `condition` holds.
    pub fn warning_if(self, condition: bool) -> Fault {
        let severity = if condition { self.severity.min(Severity::Warning) } else { self.severity };
        self.with_severity(severity)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn finding(&self, workspace: &Workspace) -> Finding {
        let Wording { message, labels, fixes, moves, tag } = self.cause.word(self.span, workspace);
        let mut fixes = fixes.into_iter();
        Finding {
            rule: self.rule,
            severity: self.severity,
            span: self.span,
            message,
            labels,
            fix: fixes.next(),
            alternatives: fixes.collect(),
            moves,
            tag,
            hosts: Vec::new(),
            is_masked: false,
        }
    }
}

impl Wording {
    pub fn new(sentence: String) -> Wording {
        Wording { message: sentence, ..Wording::default() }
    }

    /// Adds a whole sentence, if there is one.
    pub fn and(mut self, sentence: impl Into<Option<String>>) -> Wording {
        if let Some(sentence) = sentence.into() {
            crate::locale::add_sentence(&mut self.message, &sentence);
        }
        self
    }

    /// Points at another place that explains the fault.
    pub fn label(mut self, span: Span, message: String) -> Wording {
        self.labels.push(Label { span, message });
        self
    }

    pub fn fix(mut self, fix: impl Into<Option<Fix>>) -> Wording {
        self.fixes.extend(fix.into());
        self
    }

    pub fn moves(mut self, moves: impl IntoIterator<Item = Move>) -> Wording {
        self.moves.extend(moves);
        self
    }

    pub fn tag(self, tag: Tag) -> Wording {
        Wording { tag: Some(tag), ..self }
    }
}
