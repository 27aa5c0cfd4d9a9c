//! Where a cursor stands in a file's structure. This reads the text above it, not the tree, which has lost whatever
//! is half typed.

pub mod toml;
mod yaml;

use std::ops::Range;

use promptls_schemas::shape::Shape;
use promptls_schemas::{FileKind, Syntax};

use crate::Document;
use crate::document::{line_around, next_line};
use crate::mention::Step;
use crate::syntax::{self, frontmatter::Fences};

#[derive(Debug)]
pub struct Cursor {
    pub role: Role,
    /// To the table, for a key; else to the value.
    pub path: Vec<Step>,
    /// The word or string that is being typed, with its quotes. It may be empty.
    pub token: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Key,
    /// A key in a TOML header.
    Header,
    Value,
    /// The first word of a YAML list item, which may turn out to be a key or a value.
    Item,
    /// Inside a string that spans lines.
    LongValue,
    Body,
}

/// An open bracket or brace.
struct Bracket {
    /// The length of the path to it.
    depth: usize,
    /// In a list, the current item.
    index: Option<usize>,
}

impl Bracket {
    fn new(depth: usize, is_list: bool) -> Bracket {
        Bracket { depth, index: if is_list { Some(0) } else { None } }
    }

    fn pass_comma(&mut self) {
        if let Some(index) = &mut self.index {
            *index += 1;
        }
    }

    /// Makes `path` lead to the current item, and returns what that starts with.
    fn start_item(&self, path: &mut Vec<Step>) -> Role {
        path.truncate(self.depth);
        path.extend(self.index.map(Step::Index));
        if self.index.is_some() { Role::Value } else { Role::Key }
    }
}

impl Cursor {
    /// `None` where nothing can be written, as in a comment.
    pub fn at(document: &Document, kind: &FileKind, offset: usize) -> Option<Cursor> {
        let text = document.text.as_str();
        let body = Cursor { role: Role::Body, path: Vec::new(), token: offset..offset };
        let parsed = syntax::parse(document, kind.syntax);
        let start = match (kind.syntax, parsed.fences) {
            _ if offset < document.bom_len() || parsed.errors.iter().any(|error| error.is_limit) => return None,
            (Syntax::Toml, _) => return toml::cursor(document, offset),
            // JSON is YAML that is all in brackets.
            (Syntax::Json, _) => return yaml::in_brackets(document, Vec::new(), text[..offset].find('{')?, offset),
            (Syntax::Yaml(_), _) => document.bom_len(),
            (_, Fences::Absent) => return Some(body),
            (_, Fences::Closed { close, .. }) if offset >= line_around(text, close.start()).start => {
                return if offset > close.end() { Some(body) } else { None };
            }
            (_, Fences::Closed { open, .. } | Fences::Unclosed(open)) => next_line(text, open.start()),
        };
        if offset < start {
            return None;
        }
        yaml::cursor(document, start, offset)
    }

    pub fn quote(&self, text: &str) -> Option<char> {
        super::spelling::quote_of(&text[self.token.clone()])
    }

    /// The token inside its quotes, of which the closing one may be missing.
    pub fn content(&self, text: &str) -> Range<usize> {
        let Some(quote) = self.quote(text) else { return self.token.clone() };
        let start = self.token.start + 1;
        start..self.token.end - usize::from(text[start..self.token.end].ends_with(quote))
    }
}

/// What the value at `path` may be. No `OneOf` is among them.
pub fn shapes_at<'a>(root: &'a Shape, path: &[Step]) -> Vec<&'a Shape> {
    let mut shapes = Vec::new();
    add_alternatives(root, &mut shapes);
    for step in path {
        for shape in std::mem::take(&mut shapes) {
            let inner = match (shape, step) {
                (Shape::Table(table), Step::Key(name)) => table.key(name).map(|key| &key.shape),
                (Shape::Map { value, .. }, Step::Key(_)) => Some(*value),
                (Shape::List { item, .. } | Shape::CommaList(item), Step::Index(_)) => Some(*item),
                _ => None,
            };
            if let Some(inner) = inner {
                add_alternatives(inner, &mut shapes);
            }
        }
    }
    shapes
}

fn add_alternatives<'a>(shape: &'a Shape, shapes: &mut Vec<&'a Shape>) {
    let Shape::OneOf(alternatives) = shape else { return shapes.push(shape) };
    for alternative in *alternatives {
        add_alternatives(alternative, shapes);
    }
}

#[cfg(test)]
mod tests {
    use promptls_schemas::YamlDialect::JsYaml;
    use promptls_schemas::{Body, Host};

    use super::*;

    /// The role, path and token at the `█` in `sample`.
    fn at(syntax: Syntax, sample: &str) -> String {
        let (host, body, shape) = (Host::Kiki, Body::Placeholders, Shape::Any);
        let kind = FileKind { id: "sample", host, syntax, body, shape, refusal: "", strict_utf8: false };
        let document = Document::of(&sample.replace('█', ""));
        let Some(cursor) = Cursor::at(&document, &kind, sample.find('█').unwrap()) else { return "none".into() };
        let step = |step: &Step| match step {
            Step::Key(key) => key.to_string(),
            Step::Index(index) => index.to_string(),
        };
        let path: Vec<_> = cursor.path.iter().map(step).collect();
        format!("{:?} {} <{}>", cursor.role, path.join("/"), &document.text[cursor.token])
    }

    fn assert_all(syntax: Syntax, cases: &[(&str, &str)]) {
        for (sample, expected) in cases {
            assert_eq!(at(syntax, sample), *expected, "{sample}");
            assert_eq!(at(syntax, &sample.replace('\n', "\r\n")).replace('\r', ""), *expected, "CRLF: {sample}");
        }
    }

    #[test]
    fn half_typed_toml() {
        let cases = [
            ("█", "Key  <>"),
            ("\u{feff}de█", "Key  <de>"),
            ("[a.'b c']\nx = 1\nke█y\n", "Key a/b c <key>"),
            ("[a]\n\"system.la█\nb = 1", "Key a <\"system.la>"),
            ("[a]\nx = 1\n[prompt.over█", "Header prompt <over>"),
            ("[[a]]\n[[a]]\n[a.b]\nc.█", "Key a/1/b/c <>"),
            ("a = █\n", "Value a <>"),
            ("a = [1.5, { b = [\n  \"x\", # c\n  \"中█\"] }]", "Value a/1/b/1 <\"中\">"),
            ("a = { b = 1, █ }", "Key a <>"),
            ("a = [\"x\"\n[b]\nc█", "Key b <c>"),
            ("a = \"\"\"\n[b]\n█\"\"\"", "LongValue a <\"\"\"\n[b]\n\"\"\">"),
            ("a = 1 # b█", "none"),
            ("a = \"x\"█", "none"),
        ];
        assert_all(Syntax::Toml, &cases);
    }

    #[test]
    fn half_typed_yaml() {
        let cases = [
            ("a:\n  b: 1\n  c█\nd: 2", "Key a <c>"),
            ("a:\n  b:\n    c: 1\n\n# note\n  █", "Key a <>"),
            ("a:\n  ke█y: 1", "Key a <key>"),
            ("a:\n- x\n- y█", "Item a/1 <y>"),
            ("a:\n- x\nb█", "Key  <b>"),
            ("a:\n  - b: 1\n  - b: 2\n    \"c.d\": pkg:To█ol # x", "Value a/1/c.d <pkg:Tool>"),
            ("a: &base\n  b█", "Key a <b>"),
            ("a: █\n", "Value a <>"),
            ("a: 'x █y'", "Value a <'x y'>"),
            ("a: |\n  b: c\n  # d█", "LongValue a <>"),
            ("a: |\n  b: c\nd█", "Key  <d>"),
            ("a: [x, 'y,', z█]", "Value a/2 <z>"),
            ("a: { b: [x], c: {\n  d█ } }", "Key a/c <d>"),
            ("a: [x]\nb: █", "Value b <>"),
            ("a: b # c█", "none"),
        ];
        assert_all(Syntax::Yaml(JsYaml), &cases);
    }

    #[test]
    fn half_typed_json() {
        let cases = [
            ("{█}", "Key  <>"),
            ("{\n  \"a\": 1,\n  \"b█\n}", "Key  <\"b>"),
            ("{\"a\":{\"b\":[\"x\",\"中█\"]}}", "Value a/b/1 <\"中\">"),
            ("{\n  \"a\": \"x: #{\",\n  \"b\": █\n}", "Value b <>"),
            ("{\"a\": 1}█", "none"),
            ("█{}", "none"),
        ];
        assert_all(Syntax::Json, &cases);
    }

    #[test]
    fn frontmatter_and_body() {
        let cases = [
            ("---\nna█", "Key  <na>"),
            ("---\na: 1\n█\n---\n", "Key  <>"),
            ("---\na: 1\n--█-\n", "none"),
            ("---\na: 1\n---\nb: █", "Body  <>"),
            ("a: █", "Body  <>"),
        ];
        assert_all(Syntax::Frontmatter(JsYaml), &cases);
    }
}
