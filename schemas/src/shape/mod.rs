//! The vocabulary of the shape tables. One table per file kind drives validation, completion, hover and export.

mod table;

pub use table::*;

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
