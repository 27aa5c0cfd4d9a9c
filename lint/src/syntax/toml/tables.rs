//! Puts statements into tables, under TOML's rules on what may be defined twice.

use arcstr::Substr;
use rustc_hash::FxHashMap;

use crate::syntax::{Entry, Node, Problem, SyntaxError, Table, Text};
use crate::{Document, Span};

/// What a statement holds, beside its keys.
pub enum Statement {
    Blank,
    Header { span: Span, is_array: bool },
    Pair(Node),
}

pub struct Tables<'a> {
    document: &'a Document,
    /// The root is the first.
    drafts: Vec<Draft>,
    /// The table that pairs go into.
    current: usize,
    /// A whole table was lost, and it could have belonged to any other.
    lost_table: bool,
}

struct Draft {
    span: Span,
    origin: Origin,
    entries: Vec<(Text, Slot)>,
    /// Kept only for tables too large to search.
    index: FxHashMap<Substr, usize>,
    damaged: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Header,
    /// Named only on the way to a deeper header.
    Implied,
    DottedKey,
}

enum Slot {
    Value(Node),
    Table(usize),
    Array(Vec<usize>),
}

type Outcome<T> = Result<T, Box<SyntaxError>>;

impl<'a> Tables<'a> {
    pub fn new(document: &'a Document) -> Tables<'a> {
        Tables::rooted_at(document, document.first_line())
    }

    pub fn inline(document: &'a Document) -> Tables<'a> {
        Tables::rooted_at(document, document.span(0..0))
    }

    fn rooted_at(document: &'a Document, span: Span) -> Tables<'a> {
        let mut tables = Tables { document, drafts: Vec::new(), current: 0, lost_table: false };
        tables.draft(span, Origin::Header);
        tables
    }

    pub fn apply(&mut self, keys: &mut Vec<Text>, statement: Statement) -> Outcome<()> {
        let Some(last) = keys.pop() else { return Ok(()) };
        match statement {
            Statement::Blank => Ok(()),
            Statement::Pair(value) => self.pair(keys, last, value),
            Statement::Header { span, is_array } => self.header(keys, last, span, is_array).inspect_err(|_| {
                self.lose_header();
            }),
        }
    }

    pub fn damage(&mut self) {
        self.drafts[self.current].damaged = true;
    }

    /// The pairs under a broken header go to a table that nothing holds.
    pub fn lose_header(&mut self) {
        self.lost_table = true;
        self.current = self.draft(self.document.span(0..0), Origin::Header);
    }

    pub fn lose_the_rest(&mut self) {
        self.lost_table = true;
    }

    pub fn finish(mut self) -> Table {
        self.freeze(0)
    }

    fn pair(&mut self, path: &[Text], key: Text, value: Node) -> Outcome<()> {
        let mut table = self.current;
        for step in path {
            table = match self.slot(table, step) {
                None => self.child(table, step.clone(), step.span, Origin::DottedKey),
                Some(&Slot::Table(child)) if self.drafts[child].origin != Origin::Header => child,
                Some(_) => return Err(self.clash(table, step)),
            };
        }
        if self.slot(table, &key).is_some() {
            return Err(self.clash(table, &key));
        }
        self.insert(table, key, Slot::Value(value));
        Ok(())
    }

    fn header(&mut self, path: &[Text], key: Text, span: Span, is_array: bool) -> Outcome<()> {
        let mut table = 0;
        for step in path {
            table = match self.slot(table, step) {
                None => self.child(table, step.clone(), span, Origin::Implied),
                Some(Slot::Table(child)) => *child,
                Some(Slot::Array(children)) => children[children.len() - 1],
                Some(Slot::Value(_)) => return Err(self.clash(table, step)),
            };
        }
        let Some(position) = self.position(table, &key) else {
            self.current = self.draft(span, Origin::Header);
            let slot = if is_array { Slot::Array(vec![self.current]) } else { Slot::Table(self.current) };
            self.insert(table, key, slot);
            return Ok(());
        };
        let next = self.drafts.len();
        self.current = match &mut self.drafts[table].entries[position].1 {
            Slot::Array(children) if is_array => {
                children.push(next);
                self.draft(span, Origin::Header)
            }
            &mut Slot::Table(child) if !is_array => {
                if self.drafts[child].origin != Origin::Implied {
                    return Err(self.clash(table, &key));
                }
                (self.drafts[child].origin, self.drafts[child].span) = (Origin::Header, span);
                child
            }
            _ => return Err(self.clash(table, &key)),
        };
        Ok(())
    }

    fn position(&self, table: usize, key: &Text) -> Option<usize> {
        let draft = &self.drafts[table];
        match draft.index.is_empty() {
            true => draft.entries.iter().position(|(known, _)| known.value == key.value),
            false => draft.index.get(&key.value).copied(),
        }
    }

    fn slot(&self, table: usize, key: &Text) -> Option<&Slot> {
        Some(&self.drafts[table].entries[self.position(table, key)?].1)
    }

    fn insert(&mut self, table: usize, key: Text, slot: Slot) {
        const LONGEST_SEARCH: usize = 32;
        let Draft { entries, index, .. } = &mut self.drafts[table];
        entries.push((key, slot));
        if entries.len() > LONGEST_SEARCH {
            let unindexed = entries.iter().enumerate().skip(index.len());
            index.extend(unindexed.map(|(position, (key, _))| (key.value.clone(), position)));
        }
    }

    fn draft(&mut self, span: Span, origin: Origin) -> usize {
        self.drafts.push(Draft { span, origin, entries: Vec::new(), index: FxHashMap::default(), damaged: false });
        self.drafts.len() - 1
    }

    fn child(&mut self, table: usize, key: Text, span: Span, origin: Origin) -> usize {
        let child = self.draft(span, origin);
        self.insert(table, key, Slot::Table(child));
        child
    }

    fn clash(&self, table: usize, key: &Text) -> Box<SyntaxError> {
        let first = self.position(table, key).map_or(key.span, |position| self.drafts[table].entries[position].0.span);
        let problem =
            Problem::Redefined { key: key.to_string(), first_line: self.document.line_index(first.start()) + 1 };
        Box::new(SyntaxError::new(self.document, key.span.range(), problem))
    }

    fn freeze(&mut self, table: usize) -> Table {
        let entries = std::mem::take(&mut self.drafts[table].entries).into_iter().map(|(key, slot)| {
            let value = match slot {
                Slot::Value(value) => value,
                Slot::Table(child) => Node::Table(self.freeze(child)),
                Slot::Array(children) => {
                    let span = self.drafts[children[0]].span;
                    Node::List(span, children.into_iter().map(|child| Node::Table(self.freeze(child))).collect())
                }
            };
            Entry { key, value }
        });
        let entries = entries.collect();
        Table { span: self.drafts[table].span, entries, damaged: self.drafts[table].damaged || self.lost_table }
    }
}
