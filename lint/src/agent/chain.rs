//! The layers that a value can come from, and how each fares.

use arcstr::Substr;

use crate::wording::code;
use crate::{Span, locale, phrase};

/// One place that gives a value.
#[derive(Clone, Debug)]
pub struct Source {
    pub layer: Layer,
    pub status: Status,
    /// The host's own value has no place.
    pub span: Option<Span>,
    /// As written.
    pub value: Option<Substr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub kind: &'static LayerKind,
    /// The model, profile or variable that it belongs to.
    pub name: Option<Substr>,
}

/// Each host declares its own as statics.
#[derive(Debug, PartialEq)]
pub struct LayerKind {
    /// As JSON names it: `global`, `model` and so on.
    pub id: &'static str,
    /// A [`phrase!`], in which `{name}` stands for the layer's name.
    pub title: &'static str,
}

impl LayerKind {
    /// The host's own prose.
    pub const BUILT_IN: &LayerKind = &LayerKind { id: "built-in", title: phrase!("built-in") };
    /// The separators, tags and headings that a host puts around texts.
    pub const FRAMING: &LayerKind = &LayerKind { id: "framing", title: phrase!("framing") };
    /// What the host learns as it runs, such as the working folder.
    pub const RUN_TIME: &LayerKind = &LayerKind { id: "run-time", title: phrase!("run time") };

    pub fn layer(&'static self) -> Layer {
        Layer { kind: self, name: None }
    }

    pub fn named(&'static self, name: impl Into<Substr>) -> Layer {
        Layer { kind: self, name: Some(name.into()) }
    }
}

impl Layer {
    /// In words, with the name in a code span.
    pub fn label(&self) -> String {
        let name = code(self.name.as_deref().unwrap_or_default());
        locale::fill(locale::translate(self.kind.title), &[("name", &name)])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Effective,
    Shadowed,
    Inactive,
    Unsupported,
    /// The answer rests on something that could not be read.
    Unknown,
}

impl Status {
    pub const fn id(self) -> &'static str {
        match self {
            Status::Effective => phrase!("effective"),
            Status::Shadowed => phrase!("shadowed"),
            Status::Inactive => phrase!("inactive"),
            Status::Unsupported => phrase!("unsupported"),
            Status::Unknown => phrase!("unknown"),
        }
    }

    /// In the user's language.
    pub fn title(self) -> &'static str {
        locale::translate(self.id())
    }
}
