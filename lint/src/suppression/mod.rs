//! Comments that silence a fault: `# promptls: ignore[rule]` and `# promptls: ignore-file[rule]`.

mod directives;
mod faults;
mod strings;

use promptls_schemas::{Body, FileKind, Syntax};

use self::directives::{Directive, Name};
use self::faults::CommentFault;
use self::strings::Strings;
use crate::document::{line_around, next_line};
use crate::rules::Rule;
use crate::syntax::frontmatter::Fences;
use crate::wording::code;
use crate::{Document, Fault, Fix, Severity, Span, rules, say, syntax};

/// Removes the `items` whose faults the comments of `document` silence, and returns the faults of the comments.
///
/// Unless `is_complete`, some checks of the file were skipped, so a comment that silences nothing may yet be needed.
pub fn silence<T>(
    document: &Document,
    kind: &'static FileKind,
    is_complete: bool,
    items: &mut Vec<T>,
    fault_of: impl Fn(&T) -> &Fault,
) -> Vec<Fault> {
    if !is_possible(document) {
        return Vec::new();
    }
    let comments = directives::of(document, kind);
    let mut silencers = Silencers::of(&comments.directives);
    items.retain(|item| !silencers.silence(fault_of(item)));
    let mut faults = comments.faults.clone();
    faults.retain(|fault| !silencers.silence(fault));
    if is_complete && syntax::parse(document, kind.syntax).errors.is_empty() {
        faults.extend(silencers.unused(document));
    }
    faults
}

/// Whether `document` may hold a suppression. Few do, and this is all that the others cost.
fn is_possible(document: &Document) -> bool {
    *document.cached(|document| memchr::memmem::find(document.text.as_bytes(), b"promptls").is_some())
}

/// The edit that silences `rule` at `span`, if the file has a place for a comment that the model would not be sent.
pub fn comment_fix(document: &Document, kind: &FileKind, rule: &Rule, span: Span) -> Option<Fix> {
    if document.fault.is_some() || [&rules::UNUSED_SUPPRESSION, &rules::INVALID_SUPPRESSION].contains(&rule) {
        return None;
    }
    let (text, at, rule) = (document.text.as_str(), span.start(), rule.name);
    let parsed = syntax::parse(document, kind.syntax);
    let on_this_line = say!("Suppress {rule} on this line", rule = code(rule));
    let (title, start, comment) = match (kind.syntax, parsed.fences) {
        (Syntax::Text, _) if kind.body == Body::Jinja => {
            (on_this_line, line_around(text, at).start, format!("{{# promptls: ignore[{rule}] #}}"))
        }
        (Syntax::Text | Syntax::Json, _) | (Syntax::Frontmatter(_), Fences::Absent | Fences::Unclosed(_)) => {
            return None;
        }
        (_, Fences::Closed { open, close }) if at <= open.end() || at >= close.start() => {
            let title = say!("Suppress {rule} in this file", rule = code(rule));
            (title, next_line(text, open.start()), format!("# promptls: ignore-file[{rule}]"))
        }
        _ => {
            let start = Strings::of(document, kind.syntax).statement(text, at).start;
            let indentation = &text[start..text.len() - text[start..].trim_start_matches([' ', '\t']).len()];
            (on_this_line, start, format!("{indentation}# promptls: ignore[{rule}]"))
        }
    };
    let start = start.max(document.bom_len());
    Some(Fix::guess(title, document.span(start..start), comment + document.line_ending()))
}

/// Each rule that a comment names, ordered by rule and then by place, with those for the whole file first.
struct Silencers<'a>(Vec<Silencer<'a>>);

struct Silencer<'a> {
    directive: &'a Directive,
    name: &'a Name,
    is_used: bool,
}

impl<'a> Silencers<'a> {
    fn of(directives: &'a [Directive]) -> Silencers<'a> {
        let mut all = Vec::new();
        for directive in directives {
            all.extend(directive.names.iter().map(|name| Silencer { directive, name, is_used: false }));
        }
        all.sort_by_key(Silencer::order);
        Silencers(all)
    }

    /// Whether a comment covers `fault`. The nearest that does counts as used.
    fn silence(&mut self, fault: &Fault) -> bool {
        let (rule, at) = (fault.rule.name, fault.span.start());
        let first = self.0.partition_point(|silencer| silencer.name.rule.name < rule);
        let end = self.0.partition_point(|silencer| silencer.order() <= (rule, Some(at)));
        if first == end {
            return false;
        }
        for index in [end - 1, first] {
            if self.0[index].directive.lines.as_ref().is_none_or(|lines| at <= lines.end) {
                self.0[index].is_used = true;
                return true;
            }
        }
        false
    }

    fn unused(&self, document: &Document) -> Vec<Fault> {
        if self.0.iter().any(|silencer| silencer.name.rule == &rules::UNUSED_SUPPRESSION) {
            return Vec::new();
        }
        let mut faults = Vec::new();
        for Silencer { directive, name, is_used } in &self.0 {
            // Hints depend on the context that an editor has chosen.
            if !is_used && name.rule.severity != Severity::Hint {
                let removal = document.span(directive.removal(&document.text, name));
                let covers_file = directive.lines.is_none();
                faults.push(CommentFault::Unused { rule: name.rule.name, covers_file, removal }.at(name.span));
            }
        }
        faults
    }
}

impl Silencer<'_> {
    fn order(&self) -> (&'static str, Option<usize>) {
        (self.name.rule.name, self.directive.lines.as_ref().map(|lines| lines.start))
    }
}
