//! Values of the right type that their shape refuses.

use std::ops::RangeInclusive;

use promptls_schemas::Syntax;
use promptls_schemas::shape::{self, Blank, Pattern, Shape};

use super::expected;
use super::walk::{Subject, Walker};
use crate::locale::translate;
use crate::suggest::{did_you_mean, nearest};
use crate::syntax::{Node, Style, Text, js_trim};
use crate::wording::{code, full_width_advice};
use crate::{Cause, Fix, Span, Wording, Workspace, rules, say, say_count};

impl Walker {
    pub fn text(&mut self, text: &Text, shape: &shape::Text, subject: &Subject, is_key: bool) {
        let value = if shape.blank == Blank::NotBlank { js_trim(text) } else { text };
        let mistake = match shape.pattern {
            _ if value.is_empty() && shape.blank != Blank::Allowed => Mistake::Blank,
            Some(pattern) if !(pattern.test)(value) => Mistake::Form { pattern, value: value.to_owned(), is_key },
            _ => return,
        };
        self.invalid(if text.span.is_empty() { subject.place } else { text.span }, subject, mistake);
    }

    pub fn word(&mut self, text: &Text, words: &'static [&str], declared: &'static Shape, subject: &Subject) {
        if !words.contains(&&**text) {
            self.invalid(text.span, subject, Mistake::Word { text: text.clone(), words, declared });
        }
    }

    pub fn number(&mut self, node: &Node, shape: &'static Shape, subject: &Subject) {
        if let (&Shape::Number { min, max, whole }, Some(value)) = (shape, node.as_number())
            && (!(min..=max).contains(&value) || whole && value.fract() != 0.0)
        {
            self.invalid(node.span(), subject, Mistake::Number(shape));
        }
    }

    pub fn length(&mut self, length: usize, allowed: RangeInclusive<usize>, subject: &Subject) {
        if !allowed.contains(&length) {
            self.invalid(subject.place, subject, Mistake::Length { length, allowed });
        }
    }

    fn invalid(&mut self, span: Span, subject: &Subject, mistake: Mistake) {
        self.refuse(&rules::INVALID_VALUE, span, subject, InvalidValue { subject: subject.clone(), mistake });
    }
}

#[derive(Debug)]
struct InvalidValue {
    subject: Subject,
    mistake: Mistake,
}

#[derive(Debug)]
enum Mistake {
    Blank,
    Form { pattern: &'static Pattern, value: String, is_key: bool },
    Word { text: Text, words: &'static [&'static str], declared: &'static Shape },
    Number(&'static Shape),
    Length { length: usize, allowed: RangeInclusive<usize> },
}

impl Cause for InvalidValue {
    fn word(&self, span: Span, _: &Workspace) -> Wording {
        let (subject, outcome, syntax) = (self.subject.title(), self.subject.outcome(), self.subject.kind.syntax);
        let must_be = |expected: &str| {
            Wording::new(say!("{subject} must be {expected}, so {outcome}.", subject, expected, outcome))
        };
        match &self.mistake {
            Mistake::Blank => Wording::new(say!("{subject} must have text, so {outcome}.", subject, outcome)),
            Mistake::Form { pattern, value, is_key: true } => {
                must_be(translate(pattern.expected)).and(full_width_advice(value))
            }
            Mistake::Form { pattern, value, is_key: false } => {
                mismatch(&self.subject, translate(pattern.expected), &code(value)).and(full_width_advice(value))
            }
            Mistake::Word { text, words, declared } => {
                let wording = mismatch(&self.subject, &expected(declared, syntax), &code(text));
                let near = nearest(text, *words);
                match key_for_text(text, declared) {
                    Some(key) if near.is_none() => wrap_in_table(wording, text, key, syntax),
                    _ => wording
                        .and(did_you_mean(near.as_ref()))
                        .and(full_width_advice(text))
                        .fix(near.map(|near| text.correct_to(&near))),
                }
            }
            Mistake::Number(shape) => {
                let only = match **shape {
                    Shape::Number { min, max, .. } if min == max => Some(min.to_string()),
                    _ => None,
                };
                let fix = only.map(|only| Fix::guess(say!("Change to {value}", value = code(&only)), span, only));
                must_be(&expected(shape, syntax)).fix(fix)
            }
            Mistake::Length { length, allowed } if length < allowed.start() => Wording::new(say_count!(
                *allowed.start(),
                "{subject} must hold at least {count} item, not {length}, so {outcome}.",
                "{subject} must hold at least {count} items, not {length}, so {outcome}.",
                subject,
                length,
                outcome
            )),
            Mistake::Length { length, allowed } => Wording::new(say_count!(
                *allowed.end(),
                "{subject} must hold at most {count} item, not {length}, so {outcome}.",
                "{subject} must hold at most {count} items, not {length}, so {outcome}.",
                subject,
                length,
                outcome
            )),
        }
    }
}

pub fn mismatch(subject: &Subject, expected: &str, found: &str) -> Wording {
    let (outcome, subject) = (subject.outcome(), subject.title());
    Wording::new(say!("{subject} must be {expected}, not {found}, so {outcome}.", subject, expected, found, outcome))
}

/// The key under which a table among the alternatives of `shape` would take `text`.
pub fn key_for_text(text: &Text, shape: &Shape) -> Option<&'static str> {
    shape.alternatives().iter().find_map(|shape| match shape {
        Shape::Table(table) => Some(table.key_for_text?(text)),
        _ => None,
    })
}

pub fn wrap_in_table(wording: Wording, text: &Text, key: &str, syntax: Syntax) -> Wording {
    let opening = match syntax {
        Syntax::Toml => format!("{{ {key} = "),
        _ => format!("{{ \"{key}\": "),
    };
    let wording = wording.and(say!("Write {table}.", table = code(format!("{opening}\"...\" }}"))));
    if !matches!(text.style, Style::Double | Style::Single) {
        return wording;
    }
    let title = say!("Make it a {key} source", key = code(key));
    wording.fix(Fix::guess(title, text.span.before(), opening).and(text.span.after(), " }"))
}
