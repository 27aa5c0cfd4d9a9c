//! One pass over YAML events: typing, anchors, merges and duplicate keys, as the dialect has them.

use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, StructureStyle};
use promptls_schemas::YamlDialect::{JsYaml, PyYaml};
use rustc_hash::{FxHashMap, FxHashSet};

use super::errors::{self, Failure, Stop};
use super::{Source, characters};
use crate::document::line_around;
use crate::syntax::errors::Certainty;
use crate::syntax::warnings::Misreading;
use crate::syntax::{Entry, Limit, Node, Parsed, Problem, Style, SyntaxError, Table, Text, YamlProblem, escapes};
use crate::{Edit, Span, limits};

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
            let stop = match error.kind() {
                ErrorKind::RecursionLimitExceeded => Stop::Limit(Limit::Nesting, limits::NESTING),
                kind => Stop::Parser(kind.clone(), error.info()),
            };
            Failure { offset: source.text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0)), stop }
        })?;
        let range = span.byte_range().unwrap_or(0..0);
        let range =
            source.text.floor_char_boundary(range.start)..source.text.ceil_char_boundary(range.end.max(range.start));
        if builder.has_root && matches!(event, Event::DocumentStart { .. }) {
            let error = source.error(range.clone(), YamlProblem::SecondDocument);
            // What follows the mark may be a prompt, which no fix should delete.
            let is_empty = source.text[range.start..].trim() == "---";
            let rest = source.span(range.start..source.text.len());
            builder.report(if is_empty { error.repaired(rest, "", Certainty::Guess) } else { error });
            break;
        }
        builder.event(event, range.clone());
        if builder.values > limits::VALUES {
            return Err(Failure { offset: range.start, stop: Stop::Limit(Limit::ExpandedValues, limits::VALUES) });
        }
    }
    Ok(builder.finish())
}

pub struct Builder<'a> {
    pub source: &'a Source<'a>,
    parsed: Parsed,
    has_root: bool,
    pub open: Vec<Open>,
    /// Each anchored node, and how many values it expands to.
    anchors: FxHashMap<usize, (Node, usize)>,
    anchor_names: FxHashSet<String>,
    values: usize,
    /// Where the dialect allows more: a tab in quoted and block scalars for PyYAML, a DEL in quoted ones for js-yaml.
    pub literal: Vec<Range<usize>>,
}

/// A collection being read. A mapping's items alternate between key and value.
pub struct Open {
    start: usize,
    pub is_flow: bool,
    pub is_mapping: bool,
    anchor: usize,
    values_before: usize,
    pub items: Vec<Node>,
}

impl<'a> Builder<'a> {
    fn new(source: &'a Source) -> Builder<'a> {
        let parsed = Parsed::of(source.document, Node::Null(source.document.span(source.base..source.base)));
        Builder {
            source,
            parsed,
            has_root: false,
            open: Vec::new(),
            anchors: FxHashMap::default(),
            anchor_names: FxHashSet::default(),
            values: 0,
            literal: Vec::new(),
        }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let (document, range) = (self.source.document, self.source.absolute(range));
        document.span(document.text.floor_char_boundary(range.start)..document.text.floor_char_boundary(range.end))
    }

    pub fn refuse(&mut self, range: Range<usize>, problem: YamlProblem) {
        self.refuse_at(self.span(range), problem);
    }

    pub fn refuse_at(&mut self, span: Span, problem: impl Into<Problem>) {
        self.report(SyntaxError::new(self.source.document, span.range(), problem));
    }

    pub fn report(&mut self, error: SyntaxError) {
        if self.parsed.errors.len() < limits::SYNTAX_ERRORS {
            self.parsed.errors.push(error);
        }
    }

    fn warn(&mut self, span: Span, misreading: Misreading) {
        if self.parsed.warnings.len() < limits::FINDINGS_PER_FILE {
            self.parsed.warnings.push(misreading.at(span));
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
                let last = if open.is_flow { None } else { open.items.last() };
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
                self.refuse(range, YamlProblem::InvalidAnchor);
            }
            Event::Anchor { name, .. } if !self.anchor_names.insert(name.to_string()) => {
                self.refuse(range, YamlProblem::RepeatedAnchor);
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
                    self.refuse_at(key.span, YamlProblem::InvalidMerge);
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
            self.refuse_at(key.span(), YamlProblem::CollectionAsKey);
        }
        self.parsed.typed_keys.push(key.span());
        Text::verbatim(self.source.document, key.span().range(), Style::Plain)
    }

    fn repeat(&mut self, first: &mut Entry, again: Entry) {
        let key = again.key.to_string();
        if self.source.dialect == JsYaml {
            let first_line = self.source.document.line_index(first.key.span.start()) + 1;
            return self.refuse_at(again.key.span, Problem::Redefined { key, first_line });
        }
        self.warn(again.key.span, Misreading::RepeatedKey { key, first: first.key.span });
        *first = again;
    }

    fn check_plain_value(&mut self, key: &Text, value: &Node) {
        let Some(text) = value.as_text().filter(|text| text.style == Style::Plain) else { return };
        // A real comment has a space after its `#`; `#412` in a sentence has none.
        let document = self.source.document;
        let Some(comment) = document.text[text.span.end()..].strip_prefix(" #") else { return };
        if !text.contains(' ') || !comment.starts_with(char::is_alphanumeric) {
            return;
        }
        let line = line_around(&document.text, text.span.end());
        let meant = document.span(text.span.start()..line.end);
        let quoted = escapes::double_quoted(document.slice(meant).trim_end());
        let quoting = (line.start <= meant.start()).then_some(Edit { span: meant, text: quoted });
        let lost = document.span(text.span.end() + 1..line.end);
        self.warn(lost, Misreading::CutByComment { key: key.to_string(), quoting });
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
