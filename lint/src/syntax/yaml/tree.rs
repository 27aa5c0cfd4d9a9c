//! One pass over YAML events: typing, anchors, merges and duplicate keys, as the dialect has them.

use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StructureStyle, Tag};
use promptls_schemas::YamlDialect::{JsYaml, PyYaml};
use rustc_hash::{FxHashMap, FxHashSet};

use super::errors::{self, Cause, Failure};
use super::{Source, characters, scalars};
use crate::document::line_around;
use crate::syntax::{Entry, Node, Parsed, Style, Table, Text};
use crate::wording::code;
use crate::{Finding, Fix, Span, limits, rules};

pub fn build(source: &Source) -> Result<Parsed, Failure> {
    let is_python = source.dialect == PyYaml;
    let options = granit_parser::options! {
        emit_anchor_events: is_python,
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: is_python,
        flow_nesting_limit: limits::NESTING,
        block_nesting_limit: limits::NESTING,
    };
    let mut builder = Builder::new(source);
    for event in Parser::new_from_str_with_options(&source.text, options) {
        let (event, span) = event.map_err(|error| {
            let cause = match error.kind() {
                ErrorKind::RecursionLimitExceeded => Cause::Limit("levels of nesting", limits::NESTING),
                kind => Cause::Parser(kind.clone(), error.info()),
            };
            Failure { offset: source.text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0)), cause }
        })?;
        let range = span.byte_range().unwrap_or(0..0);
        let range =
            source.text.floor_char_boundary(range.start)..source.text.ceil_char_boundary(range.end.max(range.start));
        if builder.has_root && matches!(event, Event::DocumentStart { .. }) {
            builder.refuse(range, "A second YAML document starts here", "Remove this `---` and what follows.");
            break;
        }
        builder.event(event, range.clone());
        if builder.values > limits::VALUES {
            return Err(Failure {
                offset: range.start,
                cause: Cause::Limit("values, aliases expanded", limits::VALUES),
            });
        }
    }
    Ok(builder.finish())
}

struct Builder<'a> {
    source: &'a Source<'a>,
    parsed: Parsed,
    has_root: bool,
    open: Vec<Open>,
    /// Each anchored node, and how many values it expands to.
    anchors: FxHashMap<usize, (Node, usize)>,
    anchor_names: FxHashSet<String>,
    values: usize,
    /// Where the dialect allows more: a tab in quoted and block scalars for PyYAML, a DEL in quoted ones for js-yaml.
    literal: Vec<Range<usize>>,
}

/// A collection being read. A mapping's items alternate between key and value.
struct Open {
    start: usize,
    is_flow: bool,
    is_mapping: bool,
    anchor: usize,
    values_before: usize,
    items: Vec<Node>,
}

impl<'a> Builder<'a> {
    fn new(source: &'a Source) -> Builder<'a> {
        let parsed = Parsed::of(source.document, Node::Null(source.document.span(source.base..source.base)));
        let (open, anchors, anchor_names, literal) = Default::default();
        Builder { source, parsed, has_root: false, open, anchors, anchor_names, values: 0, literal }
    }

    fn span(&self, range: Range<usize>) -> Span {
        let (document, range) = (self.source.document, self.source.absolute(range));
        document.span(document.text.floor_char_boundary(range.start)..document.text.floor_char_boundary(range.end))
    }

    fn refuse(&mut self, range: Range<usize>, fault: &str, advice: &str) {
        self.refuse_at(self.span(range), fault, advice);
    }

    fn refuse_at(&mut self, span: Span, fault: &str, advice: &str) {
        if self.parsed.errors.len() < limits::SYNTAX_ERRORS {
            self.parsed
                .errors
                .push(crate::syntax::SyntaxError::new(self.source.document, span.range(), fault).advise(advice));
        }
    }

    fn event(&mut self, event: Event, range: Range<usize>) {
        let is_mapping = matches!(event, Event::MappingStart { .. });
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let tag = self.known_tag(tag.as_deref(), &range);
                let node = self.scalar(&value, style, tag, range);
                self.values += 1;
                self.add(node, anchor_id, 1);
            }
            Event::SequenceStart { style, anchor_id, tag, .. } | Event::MappingStart { style, anchor_id, tag, .. } => {
                self.known_tag(tag.as_deref(), &range);
                let is_flow = style == StructureStyle::Flow;
                self.open.push(Open {
                    start: range.start,
                    is_flow,
                    is_mapping,
                    anchor: anchor_id,
                    values_before: self.values,
                    items: Vec::new(),
                });
                self.values += 1;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(open) = self.open.pop() else { return };
                let last = open.items.last().filter(|_| !open.is_flow);
                let start = self.span(open.start..open.start);
                let span = start.to(last.map_or(self.span(range), Node::span));
                let node = match event {
                    Event::SequenceEnd { .. } => Node::List(span, open.items.into()),
                    _ => Node::Table(self.mapping(span, open.items)),
                };
                self.add(node, open.anchor, self.values - open.values_before);
            }
            Event::Alias { anchor_id, .. } => {
                // An alias inside its own anchor has no finite value.
                let (node, size) = self.anchors.get(&anchor_id).cloned().unwrap_or((Node::Broken(self.span(range)), 1));
                // Counting each level makes a chain of aliases reach the limit before it is deep enough to hurt.
                self.values += size + self.open.len();
                self.add(node, 0, size);
            }
            Event::Anchor { name, .. }
                if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:,".contains(&byte)) =>
            {
                self.refuse(
                    range,
                    "`&` starts a YAML anchor, and this is no name for one",
                    "If it is text, put the value in quotes.",
                );
            }
            Event::Anchor { name, .. } if !self.anchor_names.insert(name.to_string()) => {
                self.refuse(range, "This anchor's name is already taken", "Rename one of them.");
            }
            _ => {}
        }
    }

    fn add(&mut self, node: Node, anchor: usize, size: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        match self.open.last_mut() {
            Some(open) => open.items.push(node),
            None => (self.parsed.root, self.has_root) = (node, true),
        }
    }

    fn known_tag<'t>(&mut self, tag: Option<&'t Tag>, range: &Range<usize>) -> Option<&'t str> {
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
        self.refuse(
            start..end,
            &format!("{} is read as an unknown YAML tag", code(&written)),
            "If it is text, put the value in quotes.",
        );
        Some("str")
    }

    fn scalar(&mut self, value: &str, style: ScalarStyle, tag: Option<&str>, range: Range<usize>) -> Node {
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
                self.refuse(
                    line,
                    "This line has no key before its colon",
                    "Add one, or join the line to the one above.",
                );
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
        match is_typed.then(|| scalars::resolve(value, document.span(span.clone()), self.source.dialect)).flatten() {
            Some(Node::Broken(span)) => {
                self.refuse_at(
                    span,
                    "This is read as a date, and no such date exists",
                    "If it is text, put it in quotes.",
                );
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
            let fault = "Inside brackets, an unquoted YAML value cannot hold `?` or start with `:`";
            self.refuse(range, fault, "If the value is text, put all of it in quotes.");
        } else if matches!(value, "=" | "<<") && !is_key && tag.is_none() {
            self.refuse(range, &format!("{} has a meaning of its own in YAML", code(value)), "Put it in quotes.");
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

    fn mapping(&mut self, span: Span, items: Vec<Node>) -> Table {
        let mut entries: Vec<Entry> = Vec::with_capacity(items.len() / 2);
        let mut positions = FxHashMap::default();
        let mut merged = Vec::new();
        let mut items = items.into_iter();
        while let (Some(key), Some(value)) = (items.next(), items.next()) {
            let key = self.key(key);
            self.check_plain_value(&key, &value);
            if key.style == Style::Plain && key.value == "<<" {
                if !value.one_or_many().iter().all(|base| matches!(base, Node::Table(_) | Node::Broken(_))) {
                    self.refuse_at(key.span, "`<<` merges only mappings", "Give it an alias of a mapping.");
                }
                merged.push(value);
                continue;
            }
            match *positions.entry(key.value.clone()).or_insert(entries.len()) {
                position if position == entries.len() => entries.push(Entry { key, value }),
                position => self.repeat(&mut entries[position], Entry { key, value }),
            }
        }
        for base in merged.iter().flat_map(Node::one_or_many).filter_map(Node::as_table) {
            let is_new = |entry: &&Entry| positions.insert(entry.key.value.clone(), 0).is_none();
            entries.extend(base.entries.iter().filter(is_new).cloned());
        }
        Table { span, entries: entries.into(), damaged: self.source.has_lost_keys }
    }

    fn key(&mut self, key: Node) -> Text {
        if let Node::Text(text) = key {
            return text;
        }
        if self.source.dialect == PyYaml && matches!(key, Node::Table(_) | Node::List(..)) {
            self.refuse_at(key.span(), "A list or mapping cannot be a key", "If it is text, put the value in quotes.");
        }
        self.parsed.typed_keys.push(key.span());
        Text::verbatim(self.source.document, key.span().range(), Style::Plain)
    }

    fn repeat(&mut self, first: &mut Entry, again: Entry) {
        let name = code(&again.key);
        if self.source.dialect == JsYaml {
            let line = self.source.document.line_index(first.key.span.start()) + 1;
            return self.refuse_at(
                again.key.span,
                &format!("{name} is already defined on line {line}"),
                "Keep one definition.",
            );
        }
        if self.parsed.warnings.len() < limits::FINDINGS_PER_FILE {
            let message = format!("{name} is given twice, and only this last value is kept. Merge the two.");
            let warning = Finding::new(&rules::DUPLICATE_KEY, again.key.span, message);
            self.parsed.warnings.push(warning.label(first.key.span, "this value is lost"));
        }
        *first = again;
    }

    fn check_plain_value(&mut self, key: &Text, value: &Node) {
        let Some(text) = value.as_text().filter(|text| text.style == Style::Plain) else { return };
        // A real comment has a space after its `#`; `#412` in a sentence has none.
        let document = self.source.document;
        let Some(comment) = document.text[text.span.end()..].strip_prefix(" #") else { return };
        if text.contains(' ')
            && comment.starts_with(char::is_alphanumeric)
            && self.parsed.warnings.len() < limits::FINDINGS_PER_FILE
        {
            let line = line_around(&document.text, text.span.end());
            let meant = document.span(text.span.start()..line.end);
            let quoted = serde_json::Value::from(document.slice(meant).trim_end()).to_string();
            let fix = (line.start <= meant.start()).then(|| Fix::guess("Quote the value", meant, quoted));
            let message =
                format!("` #` starts a YAML comment, so {} ends before it. Put the value in quotes.", code(key));
            let lost = document.span(text.span.end() + 1..line.end);
            self.parsed.warnings.push(Finding::new(&rules::TRUNCATED_VALUE, lost, message).fix(fix));
        }
    }

    fn finish(mut self) -> Parsed {
        let text = &self.source.text;
        self.parsed.errors.extend(characters::check(self.source, &self.literal));
        // A lone `key：value` is one valid string, where a mapping was meant.
        if let Node::Text(root) = &self.parsed.root
            && let Some(error) =
                errors::mistyped_key(self.source, line_around(text, root.span.start() - self.source.base))
        {
            self.parsed.root = Node::Broken(error.span);
            self.parsed.errors.push(error);
        }
        self.parsed
    }
}
