//! The one walker that checks a tree against the tables in `schemas`.

mod advice;
mod describe;
mod keys;
mod verdict;

pub use describe::{expected, type_name};
use promptls_schemas::shape::{Blank, Key, Meaning, Shape, Text as TextShape};
use promptls_schemas::{FileKind, Syntax};
pub use verdict::{Refusal, Verdict};

use crate::document::ReadFault;
use crate::syntax::{self, Node, Text, js_trim};
use crate::wording::{self, code, full_width_note, nearest};
use crate::{Document, Fault, Finding, Span, limits, rules};

/// Everything that a file's kind alone can find: encoding, syntax and shape.
pub fn verdict<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Verdict {
    document.cached_by(kind, |document, kind| {
        let root = &syntax::parse(document, kind.syntax).root;
        syntax_verdict(document, kind).and(&judge(root, &kind.shape, document.first_line(), kind))
    })
}

/// A file's encoding and syntax.
pub fn syntax_verdict<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Verdict {
    document.cached_by(kind, |document, kind| {
        let is_unreadable = read_fault(document, kind).is_some_and(|finding| finding.is_error());
        let findings = check_syntax(document, kind);
        let refusal = match findings.iter().any(Finding::is_error) {
            true if is_unreadable => Some(Refusal::Unreadable),
            true => Some(Refusal::Syntax),
            false => None,
        };
        Verdict { faults: findings.into_iter().map(Fault::from).collect(), refusal, ..Verdict::default() }
    })
}

/// As [`verdict`], for a file that must have frontmatter: its lack is one fault, not one for each key.
pub fn frontmatter_verdict<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Verdict {
    use crate::syntax::frontmatter::{Fences, absence_note};
    if !syntax::is_text(document) || syntax::parse(document, kind.syntax).fences != Fences::Absent {
        return verdict(document, kind);
    }
    document.cached_by(kind, |document, kind| {
        let advice = match absence_note(document) {
            "" => " Start it with a `---` line, its keys, and another `---` line.",
            cause => cause,
        };
        let message = format!("This file has no frontmatter, so {}.{advice}", kind.refusal);
        let blank_start = document.text.len() - document.text.trim_start_matches(['\u{feff}', '\r', '\n', ' ']).len();
        let blank = document.span(document.bom_len()..blank_start);
        let fix = (!blank.is_empty() && document.text[blank_start..].starts_with("---"))
            .then(|| crate::Fix::safe("Remove the blank lines", blank, ""));
        let span = if fix.is_some() { blank } else { document.first_line() };
        let faults = vec![Finding::new(&rules::INVALID_FRONTMATTER, span, message).fix(fix).into()];
        Verdict { faults, refusal: Some(Refusal::NoFrontmatter), ..Verdict::default() }
    })
}

/// Checks `node`, which stands at `place`, against `shape`.
pub fn judge(node: &Node, shape: &'static Shape, place: Span, kind: &'static FileKind) -> Verdict {
    let subject = Subject { name: None, place, refusal: kind.refusal, lenient: false, root: None };
    let mut findings = Vec::new();
    let mut walker = Walker::new(kind, &mut findings);
    walker.value(node, shape, subject);
    walker.note(subject);
    let verdict = walker.verdict;
    Verdict { faults: findings.into_iter().map(Fault::from).collect(), ..verdict }
}

/// Being replaced by [`verdict`].
pub fn check_file(document: &Document, kind: &FileKind) -> Vec<Finding> {
    let mut findings = check_syntax(document, kind);
    let root = &syntax::parse(document, kind.syntax).root;
    check(root, &kind.shape, document.first_line(), kind, &mut findings);
    findings
}

/// Being replaced by [`syntax_verdict`].
pub fn check_syntax(document: &Document, kind: &FileKind) -> Vec<Finding> {
    let parsed = syntax::parse(document, kind.syntax);
    let errors = parsed.errors.iter().map(|error| error.finding(kind.refusal));
    read_fault(document, kind).into_iter().chain(errors).chain(parsed.warnings.iter().cloned()).collect()
}

/// Being replaced by [`judge`].
pub fn check(node: &Node, shape: &Shape, place: Span, kind: &FileKind, findings: &mut Vec<Finding>) {
    let subject = Subject { name: None, place, refusal: kind.refusal, lenient: false, root: None };
    Walker::new(kind, findings).value(node, shape, subject);
}

/// The alternative of `shape` that `node` is to be judged by, if its type fits any.
pub fn alternative<'a>(node: &Node, shape: &'a Shape) -> Option<&'a Shape> {
    let fits_type = |shape: &&Shape| match shape {
        Shape::Any => true,
        Shape::Bool => matches!(node, Node::Bool(..)),
        Shape::False => matches!(node, Node::Bool(_, false)),
        Shape::Text(_) | Shape::Words(_) => matches!(node, Node::Text(_)),
        Shape::Number { .. } => node.as_number().is_some(),
        Shape::List { .. } => matches!(node, Node::List(..)),
        Shape::CommaList(_) => matches!(node, Node::List(..) | Node::Text(_)),
        Shape::Map { .. } | Shape::Table(_) => matches!(node, Node::Table(_)),
        Shape::OneOf(_) => alternative(node, shape).is_some(),
    };
    let is_other_word =
        |shape: &&Shape| matches!(shape, Shape::Words(words) if !words.iter().any(|word| node.is_word(word)));
    let mut fitting = shape.alternatives().iter().filter(fits_type);
    let found = fitting.clone().find(|shape| !is_other_word(shape)).or_else(|| fitting.next())?;
    if matches!(found, Shape::OneOf(_)) { alternative(node, found) } else { Some(found) }
}

fn read_fault(document: &Document, kind: &FileKind) -> Option<Finding> {
    let (host, refusal) = (kind.host.title(), kind.refusal);
    let unreadable = |message| Finding::new(&rules::UNREADABLE_FILE, document.span(0..0), message);
    Some(match document.fault.as_ref()? {
        ReadFault::NotUtf8(at) => {
            let is_refused = kind.strict_utf8 || !syntax::is_text(document);
            let outcome = if is_refused { refusal.to_owned() } else { format!("{host} reads its text garbled") };
            let span = document.span(*at..at + char::REPLACEMENT_CHARACTER.len_utf8());
            let message = format!("This file is not UTF-8, so {outcome}. Save it as UTF-8.");
            Finding::new(&rules::NOT_UTF8, span, message).warning_if(!is_refused)
        }
        ReadFault::TooLarge(size) => {
            let (size, most) = (size >> 20, limits::FILE_BYTES >> 20);
            let message = format!("This file is {size} MiB, and promptls reads at most {most} MiB. Split it.");
            Finding::new(&rules::LIMIT_EXCEEDED, document.span(0..0), message)
        }
        ReadFault::NotAFile => unreadable(format!(
            "This is not a regular file, so {host} cannot load it. Put a file in place of the folder, pipe or device."
        )),
        ReadFault::Io(cause) => {
            unreadable(format!("This file cannot be read ({cause}), so {refusal}. Check its permissions."))
        }
    })
}

struct Walker<'a> {
    kind: &'a FileKind,
    findings: &'a mut Vec<Finding>,
    path: Vec<arcstr::Substr>,
    noted: usize,
    verdict: Verdict,
}

impl<'a> Walker<'a> {
    fn new(kind: &'a FileKind, findings: &'a mut Vec<Finding>) -> Walker<'a> {
        Walker { kind, noted: findings.len(), findings, path: Vec::new(), verdict: Verdict::default() }
    }

    /// Records what the latest findings mean for the value at hand.
    fn note(&mut self, subject: Subject) {
        for finding in &self.findings[self.noted..] {
            if finding.is_error() || subject.lenient && finding.rule != &rules::IGNORED_KEY {
                self.verdict.refuse_key(&self.path);
            }
            if finding.is_error() && subject.refusal == self.kind.refusal {
                self.verdict.refusal = Some(Refusal::Shape);
            }
        }
        self.noted = self.findings.len();
    }

    fn below(&mut self, key: &Text, outer: Subject, inner: Subject, check: impl FnOnce(&mut Self)) {
        self.note(outer);
        self.path.push(key.value.clone());
        check(self);
        self.note(inner);
        self.path.pop();
    }
}

/// The value being checked, as messages speak of it.
#[derive(Clone, Copy)]
struct Subject<'a> {
    /// The nearest key. The root has none.
    name: Option<&'a str>,
    /// Where to report what has no short span of its own.
    place: Span,
    refusal: &'a str,
    lenient: bool,
    /// The root table's shape, to recognise a key that slipped under a TOML header.
    root: Option<&'static promptls_schemas::shape::Table>,
}

impl Subject<'_> {
    fn title(&self, syntax: Syntax) -> String {
        match (self.name, syntax) {
            (Some(name), _) => code(name),
            (None, Syntax::Frontmatter(_)) => "The frontmatter".to_owned(),
            (None, _) => "The file".to_owned(),
        }
    }
}

impl Walker<'_> {
    fn value(&mut self, node: &Node, declared: &Shape, subject: Subject) {
        if matches!(node, Node::Broken(_)) || self.findings.len() > limits::FINDINGS_PER_FILE {
            return;
        }
        let Some(shape) = alternative(node, declared) else { return self.wrong_type(node, declared, subject) };
        match (shape, node) {
            (Shape::Text(shape), Node::Text(text)) => self.text(text, shape, subject, false),
            (Shape::Words(words), Node::Text(text)) if !words.contains(&&**text) => {
                let near = nearest(text, words.iter().copied());
                let fault = format!("must be {}, not {}", expected(declared, self.kind.syntax), code(text));
                let (advice, fix) = advice::for_word(text, near, declared);
                let finding = self.fault(&rules::INVALID_VALUE, text.span, subject, &fault, &advice);
                self.findings.push(finding.fix(fix));
            }
            (&Shape::Number { min, max, whole }, _)
                if node
                    .as_number()
                    .is_some_and(|value| !(min..=max).contains(&value) || whole && value.fract() != 0.0) =>
            {
                let fault = format!("must be {}", expected(shape, self.kind.syntax));
                self.findings.push(self.fault(&rules::INVALID_VALUE, node.span(), subject, &fault, ""));
            }
            (&Shape::List { item, min, max }, Node::List(_, items)) => {
                if !(min..=max).contains(&items.len()) {
                    let (bound, limit) = if items.len() < min { ("at least", min) } else { ("at most", max) };
                    let fault = format!("must hold {bound} {}, not {}", wording::count(limit, "item"), items.len());
                    self.findings.push(self.fault(&rules::INVALID_VALUE, subject.place, subject, &fault, ""));
                }
                self.items(items, item, subject);
            }
            (Shape::CommaList(item), Node::List(_, items)) => self.items(items, item, subject),
            (Shape::CommaList(item), Node::Text(_)) => {
                node.comma_list().into_iter().for_each(|piece| self.value(&Node::Text(piece), item, subject));
            }
            (Shape::Map { key, value }, Node::Table(table)) => {
                for entry in table.entries.iter() {
                    let inner = Subject { name: Some(&entry.key), place: entry.key.span, ..subject };
                    self.below(&entry.key, subject, inner, |walker| {
                        walker.text(&entry.key, key, inner, true);
                        // The field check explains what stands in place of an id.
                        if key.meaning != Some(Meaning::FieldId) || entry.key.contains('.') {
                            walker.value(&entry.value, value, inner);
                        }
                    });
                }
            }
            (Shape::Table(shape), Node::Table(table)) => self.table(table, shape, subject),
            _ => {}
        }
    }

    fn items(&mut self, items: &[Node], shape: &Shape, subject: Subject) {
        for item in items {
            let first_key =
                item.as_table().filter(|_| self.kind.syntax != Syntax::Toml).and_then(|table| table.entries.first());
            let place = first_key.map_or(item.span(), |entry| entry.key.span);
            self.value(item, shape, Subject { place: if place.is_empty() { subject.place } else { place }, ..subject });
        }
    }

    fn entry(&mut self, entry: &syntax::Entry, key: &Key, subject: Subject) {
        if key.nullable && entry.value.is_null() {
            return;
        }
        let refusal = key.refusal.unwrap_or(subject.refusal);
        let lenient = key.lenient || subject.lenient;
        let inner = Subject { name: Some(&entry.key), place: entry.key.span, refusal, lenient, ..subject };
        let value = match &entry.value {
            Node::Text(text) if key.trimmed => &Node::Text(text.trimmed()),
            other => other,
        };
        self.below(&entry.key, subject, inner, |walker| walker.value(value, &key.shape, inner));
    }

    fn text(&mut self, text: &Text, shape: &TextShape, subject: Subject, is_key: bool) {
        let value = if shape.blank == Blank::NotBlank { js_trim(text) } else { text };
        let fault = match shape.pattern {
            _ if value.is_empty() && shape.blank != Blank::Allowed => "must have text".to_owned(),
            Some(pattern) if !(pattern.test)(value) && is_key => format!("must be {}", pattern.expected),
            Some(pattern) if !(pattern.test)(value) => format!("must be {}, not {}", pattern.expected, code(value)),
            _ => return,
        };
        let span = if text.span.is_empty() { subject.place } else { text.span };
        self.findings.push(self.fault(&rules::INVALID_VALUE, span, subject, &fault, &full_width_note(value)));
    }

    fn wrong_type(&mut self, node: &Node, shape: &Shape, subject: Subject) {
        let syntax = self.kind.syntax;
        let fault = format!("must be {}, not {}", expected(shape, syntax), type_name(node, syntax));
        let is_short = !matches!(node, Node::Table(_) | Node::List(..) | Node::Null(_));
        let span = if is_short { node.span() } else { subject.place };
        let (advice, fix) = advice::for_type(node, shape, syntax);
        let finding = self.fault(&rules::WRONG_TYPE, span, subject, &fault, &advice);
        self.findings.push(finding.fix(fix));
    }

    fn fault(&self, rule: &'static rules::Rule, span: Span, subject: Subject, fault: &str, advice: &str) -> Finding {
        let outcome = match subject.lenient {
            true => format!("{} ignores it", self.kind.host.title()),
            false => subject.refusal.to_owned(),
        };
        let message = format!("{} {fault}, so {outcome}.{advice}", subject.title(self.kind.syntax));
        Finding::new(rule, span, message).warning_if(subject.lenient)
    }
}
