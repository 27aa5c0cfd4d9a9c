//! The vocabulary of the shape tables. One table per file kind drives validation, completion, hover and export.

/// What a value may be.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    Bool,
    /// Only the boolean `false`.
    False,
    Text(Text),
    /// One of these strings.
    Words(&'static [&'static str]),
    Number {
        min: f64,
        max: f64,
        whole: bool,
    },
    List {
        item: &'static Shape,
        min: usize,
        max: usize,
    },
    /// A list, or one string that is split at commas.
    CommaList(&'static Shape),
    /// A table whose keys the user chooses.
    Map {
        key: Text,
        value: &'static Shape,
    },
    Table(&'static Table),
    /// The value's type picks the alternative. Only `Words` and `Text` may share a type.
    OneOf(&'static [Shape]),
}

/// The largest integer that JavaScript holds exactly.
pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

impl Shape {
    pub const STRING: Shape = Text::ANY.shape();
    pub const NON_EMPTY: Shape = Text::NON_EMPTY.shape();
    pub const NON_BLANK: Shape = Text::NON_BLANK.shape();
    pub const STRINGS: Shape = Shape::list(&Shape::STRING);
    pub const NUMBER: Shape = Shape::Number { min: f64::MIN, max: f64::MAX, whole: false };
    pub const COUNT: Shape = Shape::integer(1.0, MAX_SAFE_INTEGER);

    pub const fn integer(min: f64, max: f64) -> Shape {
        Shape::Number { min, max, whole: true }
    }

    pub const fn list(item: &'static Shape) -> Shape {
        Shape::List { item, min: 0, max: usize::MAX }
    }

    pub const fn map(value: &'static Shape) -> Shape {
        Shape::Map { key: Text::ANY, value }
    }

    /// Whether this is a table that knows the key `name`.
    pub fn has_key(&self, name: &str) -> bool {
        self.alternatives().iter().any(|shape| matches!(shape, Shape::Table(table) if table.key(name).is_some()))
    }

    /// Whether some table in this shape knows the key `name`.
    pub fn has_key_at_any_depth(&self, name: &str) -> bool {
        // A shape may hold itself.
        const DEEPEST: usize = 8;
        self.has_key_within(name, DEEPEST)
    }

    fn has_key_within(&self, name: &str, depth: usize) -> bool {
        let is_below = |shape: &Shape| depth > 0 && shape.has_key_within(name, depth - 1);
        match self {
            Shape::Table(table) => table.key(name).is_some() || table.keys().any(|key| is_below(&key.shape)),
            Shape::List { item, .. } | Shape::Map { value: item, .. } => is_below(item),
            Shape::OneOf(alternatives) => alternatives.iter().any(|shape| shape.has_key_within(name, depth)),
            _ => false,
        }
    }

    /// The members of a `OneOf`, or this shape alone.
    pub fn alternatives(&self) -> &[Shape] {
        match self {
            Shape::OneOf(alternatives) => alternatives,
            other => std::slice::from_ref(other),
        }
    }
}

/// A string, as a value or as the key of a map.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    pub blank: Blank,
    pub pattern: Option<&'static Pattern>,
    pub meaning: Option<Meaning>,
    /// The string introduces the name, rather than referring to it.
    pub declares: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blank {
    Allowed,
    NotEmpty,
    /// The host trims the string, and something must remain.
    NotBlank,
}

impl Text {
    pub const ANY: Text = Text { blank: Blank::Allowed, pattern: None, meaning: None, declares: false };
    pub const NON_EMPTY: Text = Text { blank: Blank::NotEmpty, ..Text::ANY };
    pub const NON_BLANK: Text = Text { blank: Blank::NotBlank, ..Text::ANY };

    pub const fn matching(self, pattern: &'static Pattern) -> Text {
        Text { pattern: Some(pattern), ..self }
    }

    pub const fn meaning(self, meaning: Meaning) -> Text {
        Text { meaning: Some(meaning), ..self }
    }

    pub const fn declaring(self, meaning: Meaning) -> Text {
        Text { meaning: Some(meaning), declares: true, ..self }
    }

    pub const fn shape(self) -> Shape {
        Shape::Text(self)
    }
}

/// A form that a string must have. `test` is a plain function so that start-up compiles no regular expression.
#[derive(Debug)]
pub struct Pattern {
    /// A noun phrase that completes "must be ...".
    pub expected: &'static str,
    /// For JSON Schema. It may accept more than `test`, never less.
    pub regex: &'static str,
    pub test: fn(&str) -> bool,
}

/// What a string names. Editor features ask the host about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    FieldId,
    /// Text in which `${name}` is a [`Meaning::Variable`].
    Template,
    Variable,
    Model,
    Agent,
    Persona,
    Provider,
    Skill,
    Tool,
    Path,
    Recipe,
    RecipeOption,
    /// A thinking effort.
    Effort,
    /// A key that is sent to the model's provider.
    RequestParameter,
    /// The slot that a Recipe patch edits.
    PatchTarget,
    /// A heading that a Recipe patch targets.
    Section,
    /// A key whose value comes from several layers, so that `explain` knows it.
    Setting,
}

impl Meaning {
    /// Whether such a name has dots in it, so that it falls apart into tables where its quotes are forgotten.
    pub fn is_dotted(self) -> bool {
        self == Meaning::FieldId
    }

    /// Whether the word `off` may stand in place of such a name.
    pub fn takes_off(self) -> bool {
        self == Meaning::Recipe
    }
}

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
pub fn is_camel_case_of(written: &str, snake: &str) -> bool {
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
    /// The path from the root of the key that takes the same value in another table.
    pub moved_to: Option<&'static [&'static str]>,
    /// The remedy is to remove it.
    pub removable: bool,
    /// An older version of this host read it.
    pub removed: bool,
    /// The host accepts the key while it has no value.
    pub nullable: bool,
}

pub const fn foreign(name: &'static str, advice: &'static str) -> Foreign {
    Foreign { name, advice, rename: None, moved_to: None, removable: false, removed: false, nullable: false }
}

impl Foreign {
    pub const fn rename(self, key: &'static str) -> Foreign {
        Foreign { rename: Some(key), ..self }
    }

    pub const fn moved_to(self, path: &'static [&'static str]) -> Foreign {
        Foreign { moved_to: Some(path), ..self }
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
