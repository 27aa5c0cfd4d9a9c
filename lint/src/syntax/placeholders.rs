//! `${...}` in text that Kiki and Kimi Code substitute.

use std::ops::Range;

/// From a `${` to the next `}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression<'a> {
    pub range: Range<usize>,
    /// What stands between the braces. Where there is no `}`, the name that follows the `${`.
    pub inner: &'a str,
    pub is_closed: bool,
}

impl<'a> Expression<'a> {
    /// The variable, if the expression is a well-formed placeholder.
    pub fn name(&self) -> Option<&'a str> {
        (self.is_closed && is_name(self.inner)).then_some(self.inner)
    }

    pub fn inner_range(&self) -> Range<usize> {
        self.range.start + 2..self.range.start + 2 + self.inner.len()
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(|first: char| first.is_ascii_digit()) && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// One expression for each `${`. One that meets a line end or another `${` before its `}` counts as unclosed,
/// so that a forgotten brace does not swallow the placeholders after it.
pub fn expressions(text: &str) -> impl Iterator<Item = Expression<'_>> {
    let opens = memchr::memchr_iter(b'$', text.as_bytes()).filter(|&at| text[at + 1..].starts_with('{'));
    opens.map(|start| {
        let rest = &text[start + 2..];
        let ends = |&at: &usize| rest.as_bytes()[at] != b'$' || rest[at + 1..].starts_with('{');
        match memchr::memchr3_iter(b'}', b'\n', b'$', rest.as_bytes()).find(ends) {
            Some(end) if rest.as_bytes()[end] == b'}' => {
                Expression { range: start..start + end + 3, inner: &rest[..end], is_closed: true }
            }
            _ => {
                let inner = &rest[..name_length(rest)];
                Expression { range: start..start + 2 + inner.len(), inner, is_closed: false }
            }
        }
    })
}

pub fn uses(text: &str, name: &str) -> bool {
    expressions(text).any(|expression| expression.name() == Some(name))
}

/// Replaces each placeholder that has a value, in one pass.
pub fn substitute(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut output, mut copied) = (String::with_capacity(text.len()), 0);
    for expression in expressions(text) {
        if let Some(value) = expression.name().and_then(&mut value) {
            output += &text[copied..expression.range.start];
            output += &value;
            copied = expression.range.end;
        }
    }
    output + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unclosed_expression_does_not_hide_the_next() {
        let found: Vec<_> = expressions("${a ${b} ${c:-d} $e ${").map(|found| (found.inner, found.name())).collect();
        assert_eq!(found, [("a", None), ("b", Some("b")), ("c:-d", None), ("", None)]);
    }

    #[test]
    fn substitution_is_one_pass() {
        let value = |name: &str| (name == "a").then(|| "${a}!".to_owned());
        assert_eq!(substitute("$${a} ${b} 中${a}", value), "$${a}! ${b} 中${a}!");
    }
}
