//! Tables, the keys that they know, and those that users bring from elsewhere.

use super::Shape;

/// A table with known keys.
#[derive(Debug)]
pub struct Table {
    /// Groups of keys, so that tables can share some.
    pub groups: &'static [&'static [Key]],
    pub unknown: Unknown,
    /// `promptOverrides` is read as `prompt_overrides`.
    pub camel_case: bool,
    /// For a string that stands in place of this table: the key whose value it is probably meant as.
    pub key_for_text: Option<fn(&str) -> &'static str>,
    pub foreign: &'static [Foreign],
    /// Keys that users write here, and that belong in a table below.
    pub nested: Option<&'static Nested>,
}

/// Keys that belong one level down, in the table `under`.
#[derive(Debug)]
pub struct Nested {
    pub under: &'static str,
    /// Whether an unknown key is one of them.
    pub test: fn(&str) -> bool,
    /// A sentence that says where they go.
    pub advice: &'static str,
}

/// What the host does with a key that it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Refused,
    /// Ignored, in a table that also serves other tools: only near misses and [`Foreign`] keys draw a warning.
    Tolerated,
    /// Ignored, in a table that nothing else reads: every one draws a warning.
    Dropped,
    /// The table lists only some of the host's keys, so only its [`Foreign`] keys draw a warning.
    Unchecked,
}

impl Table {
    pub const fn new(unknown: Unknown, groups: &'static [&'static [Key]]) -> Table {
        Table { groups, unknown, camel_case: false, key_for_text: None, foreign: &[], nested: None }
    }

    pub const fn closed(groups: &'static [&'static [Key]]) -> Table {
        Table::new(Unknown::Refused, groups)
    }

    pub const fn or_camel_case(self) -> Table {
        Table { camel_case: true, ..self }
    }

    pub const fn key_for_text(self, choose: fn(&str) -> &'static str) -> Table {
        Table { key_for_text: Some(choose), ..self }
    }

    pub const fn foreign(self, foreign: &'static [Foreign]) -> Table {
        Table { foreign, ..self }
    }

    pub const fn nested(self, nested: &'static Nested) -> Table {
        Table { nested: Some(nested), ..self }
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static Key> + Clone + use<> {
        self.groups.iter().copied().flatten()
    }

    pub fn key(&self, written: &str) -> Option<&'static Key> {
        let exact = self.keys().find(|key| key.name == written);
        exact.or_else(|| self.keys().find(|key| self.camel_case && is_camel_case_of(written, key.name)))
    }
}

/// Whether `written` is `snake` with any of its `_x` spelt `X`.
#[inline]
pub fn is_camel_case_of(written: &str, snake: &str) -> bool {
    // Keys are sought in long lists, and the first letter rules out nearly all.
    if !snake.starts_with('_') && written.as_bytes().first() != snake.as_bytes().first() {
        return false;
    }
    if written.len() >= snake.len() {
        return written == snake;
    }
    let mut snake = snake.bytes();
    let same = written.bytes().all(|byte| match snake.next() {
        Some(b'_') if byte.is_ascii_uppercase() => snake.next() == Some(byte.to_ascii_lowercase()),
        expected => expected == Some(byte),
    });
    same && snake.next().is_none()
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// One line, shown on hover and in completion.
    pub doc: &'static str,
    pub required: bool,
    /// Most files set it, so completion lists it early and a skeleton may hold it.
    pub common: bool,
    /// The host trims the value before it compares it with [`Shape::Words`].
    pub trimmed: bool,
    /// A YAML null counts as absent. Otherwise it is a wrong type.
    pub nullable: bool,
    /// The host drops a wrong value and carries on, so a fault is a warning.
    pub lenient: bool,
    /// `explain` knows this key.
    pub setting: bool,
    /// Replaces [`FileKind::refusal`](crate::FileKind::refusal) for faults in this key's value.
    pub refusal: Option<&'static str>,
}

pub const fn key(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key {
        name,
        shape,
        doc,
        required: false,
        common: false,
        trimmed: false,
        nullable: false,
        lenient: false,
        setting: false,
        refusal: None,
    }
}

/// A key that the host knows and that has no bearing on the prompt.
pub const fn unchecked(name: &'static str) -> Key {
    key(name, Shape::Any, "Not part of the prompt; promptls does not check it.")
}

impl Key {
    pub const fn required(self) -> Key {
        Key { required: true, ..self }
    }

    pub const fn common(self) -> Key {
        Key { common: true, ..self }
    }

    pub const fn trimmed(self) -> Key {
        Key { trimmed: true, ..self }
    }

    pub const fn nullable(self) -> Key {
        Key { nullable: true, ..self }
    }

    pub const fn lenient(self) -> Key {
        Key { lenient: true, ..self }
    }

    pub const fn setting(self) -> Key {
        Key { setting: true, ..self }
    }

    pub const fn refusal(self, refusal: &'static str) -> Key {
        Key { refusal: Some(refusal), ..self }
    }
}

/// A key that users bring from another host, an older version or another table.
#[derive(Clone, Copy, Debug)]
pub struct Foreign {
    pub name: &'static str,
    /// A sentence that says what to write.
    pub advice: &'static str,
    /// The key that takes the same value.
    pub rename: Option<&'static str>,
    /// Where it belongs, if that is in another table.
    pub moved_to: Option<Destination>,
    /// The remedy is to remove it.
    pub removable: bool,
    /// An older version of this host read it.
    pub removed: bool,
    /// The host accepts the key while it has no value.
    pub nullable: bool,
}

/// The place of a key that is written in the wrong table.
#[derive(Clone, Copy, Debug)]
pub enum Destination {
    /// From the root, and ending in the key's name there.
    Path(&'static [&'static str]),
    /// The table of this name beside the key.
    Under(&'static str),
    /// The table above the key's own.
    Up,
    /// The key is one level too many, and its own table takes the entries.
    Dissolved,
    /// Its value is written in place of its table.
    Unwrapped,
}

pub const fn foreign(name: &'static str, advice: &'static str) -> Foreign {
    Foreign { name, advice, rename: None, moved_to: None, removable: false, removed: false, nullable: false }
}

impl Foreign {
    pub const fn rename(self, key: &'static str) -> Foreign {
        Foreign { rename: Some(key), ..self }
    }

    pub const fn moved_to(self, path: &'static [&'static str]) -> Foreign {
        Foreign { moved_to: Some(Destination::Path(path)), ..self }
    }

    pub const fn moved_under(self, table: &'static str) -> Foreign {
        Foreign { moved_to: Some(Destination::Under(table)), ..self }
    }

    pub const fn moved_up(self) -> Foreign {
        Foreign { moved_to: Some(Destination::Up), ..self }
    }

    pub const fn dissolved(self) -> Foreign {
        Foreign { moved_to: Some(Destination::Dissolved), ..self }
    }

    pub const fn unwrapped(self) -> Foreign {
        Foreign { moved_to: Some(Destination::Unwrapped), ..self }
    }

    pub const fn removable(self) -> Foreign {
        Foreign { removable: true, ..self }
    }

    pub const fn removed(self) -> Foreign {
        Foreign { removed: true, ..self }
    }

    pub const fn nullable(self) -> Foreign {
        Foreign { nullable: true, ..self }
    }
}
