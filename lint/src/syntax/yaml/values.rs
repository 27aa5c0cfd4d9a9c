//! Turns YAML's scalar events into values: tags, types, and values that are left out.

use std::ops::Range;

use granit_parser::{ScalarStyle, Tag};
use promptls_schemas::YamlDialect::{JsYaml, PyYaml};

use super::errors::value_on;
use super::scalars;
use super::tree::Builder;
use crate::document::line_around;
use crate::syntax::errors::Certainty;
use crate::syntax::{Node, Style, Text, YamlProblem, escapes};

impl Builder<'_> {
    pub fn known_tag<'t>(&mut self, tag: Option<&'t Tag>, range: &Range<usize>) -> Option<&'t str> {
        const KNOWN: &[&str] =
            &["str", "int", "float", "bool", "null", "seq", "map", "timestamp", "binary", "set", "omap", "pairs"];
        let tag = tag?;
        let name = tag.suffix();
        match tag.handle() {
            "tag:yaml.org,2002:" if KNOWN.contains(&name) => return Some(name),
            _ if tag.original() == "!" => return (self.source.dialect == JsYaml).then_some("str"),
            _ => {}
        }
        let written = tag.original();
        let start = self.source.text[..range.start].rfind(&written).unwrap_or(range.start);
        let end = self.source.text.floor_char_boundary(start + written.len());
        let mut error = self.source.error(start..end, YamlProblem::UnknownTag(written.to_string()));
        let line = line_around(&self.source.text, start);
        let value = start..line.start + self.source.text[line.clone()].trim_end().len();
        // In brackets, or with more lines or a comment, it is unclear where the value was meant to end.
        let is_in_flow = self.open.last().is_some_and(|open| open.is_flow);
        let is_one_line =
            self.source.text[line.end..self.source.end_of_block(line.clone()).max(line.end)].trim().is_empty();
        if !is_in_flow && is_one_line && value_on(&self.source.text, line) == Some(value.clone()) {
            let text = &self.source.text[value.clone()];
            if !text.contains(" #") {
                error = error.repaired(self.source.span(value), escapes::double_quoted(text), Certainty::Guess);
            }
        }
        self.report(error);
        Some("str")
    }

    pub fn scalar(&mut self, value: &str, style: ScalarStyle, tag: Option<&str>, range: Range<usize>) -> Node {
        let (quotes, style, is_implicit) = match style {
            ScalarStyle::Plain { implicit, .. } => (0, Style::Plain, implicit),
            ScalarStyle::SingleQuoted { .. } => (1, Style::Single, false),
            ScalarStyle::DoubleQuoted { .. } => (1, Style::Double, false),
            _ => (0, Style::Block, false),
        };
        if is_implicit {
            let is_key =
                self.open.last().is_some_and(|open| open.is_mapping && !open.is_flow && open.items.len() % 2 == 0);
            let line = line_around(&self.source.text, range.start);
            if is_key && self.source.blanked.is_empty() && self.source.text[line.clone()].trim_start().starts_with(':')
            {
                self.refuse(line, YamlProblem::NoKey);
            }
            return self.omitted(range, tag);
        }
        let document = self.source.document;
        let span = self.source.absolute(range.clone());
        // Recovery may have blanked a wide character here.
        let mut span = document.text.floor_char_boundary(span.start)..document.text.ceil_char_boundary(span.end);
        let content = span.start + quotes..(span.end - quotes).max(span.start + quotes);
        if style == Style::Block {
            span.end = span.start + document.text[span.clone()].trim_end().len();
        }
        if style == Style::Plain && self.source.dialect == PyYaml {
            self.check_python_plain(value, range.clone(), tag);
        }
        if style != Style::Plain && (self.source.dialect == PyYaml || quotes > 0) {
            self.literal.push(range.clone());
        }
        let is_typed = tag.map_or(style == Style::Plain, |tag| tag != "str");
        let typed =
            if is_typed { scalars::resolve(value, document.span(span.clone()), self.source.dialect) } else { None };
        match typed {
            Some(Node::Broken(span)) => {
                self.refuse_at(span, YamlProblem::NoSuchDate);
                Node::Broken(span)
            }
            Some(typed) => typed,
            None => {
                let content =
                    document.text.floor_char_boundary(content.start)..document.text.floor_char_boundary(content.end);
                Node::Text(Text::decoded(document, span, content, value, style))
            }
        }
    }

    /// PyYAML is stricter than YAML about what an unquoted string may hold.
    fn check_python_plain(&mut self, value: &str, range: Range<usize>, tag: Option<&str>) {
        let is_in_flow = self.open.last().is_some_and(|open| open.is_flow);
        let is_key = self.open.last().is_some_and(|open| open.is_mapping && open.items.len() % 2 == 0);
        if is_in_flow && (value.contains('?') && !value.starts_with('?') || value.starts_with(':')) {
            self.refuse(range, YamlProblem::ReservedInBrackets);
        } else if matches!(value, "=" | "<<") && !is_key && tag.is_none() {
            self.refuse(range, YamlProblem::ReservedValue(value.to_owned()));
        }
    }

    /// A value that is left out, or that recovery blanked. It is placed just after its key.
    fn omitted(&self, range: Range<usize>, tag: Option<&str>) -> Node {
        let written_end = self.source.text[..range.start].trim_end().len();
        let span = self.span(written_end..written_end);
        let is_on_this_line = |blanked: &Range<usize>| {
            blanked.start >= written_end
                && self.source.text[written_end..blanked.start].trim_matches([' ', ':', '-']).is_empty()
        };
        match tag {
            _ if self.source.blanked.iter().any(is_on_this_line) => Node::Broken(span),
            Some("str") => Node::Text(Text::at(span, "")),
            _ => Node::Null(span),
        }
    }
}
