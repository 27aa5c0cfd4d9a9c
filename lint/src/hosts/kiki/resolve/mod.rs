//! The resolver: all that one agent gets in one context, and why.
//!
//! A [`Binding`] is a context. For each [`Subject`] it gives a [`Chain`] of the layers that offer a value. The prompt,
//! the effective agent, `explain` and the rule on dead values are all read from those chains.

mod agent;
mod audience;
mod axis;
mod binding;
mod body;
mod built_in;
mod census;
mod chain;
mod external;
mod fields;
mod fingerprint;
mod hazards;
mod likeness;
mod model;
mod obstacle;
mod origin;
mod persona;
mod prompt;
mod settings;
mod slots;
mod snapshot;
mod space;
mod subject;
mod tools;
mod tunings;
mod variables;

pub use self::agent::effective_agent;
pub use self::audience::outcomes;
pub use self::binding::{Binding, Caller};
pub use self::census::Census;
pub use self::chain::{Chain, Fare, Offer, Written, show, written_at};
pub use self::obstacle::{Obstacle, Unsent};
pub use self::origin::{Origin, RECIPE_FILE};
pub use self::slots::recipe_slot;
pub use self::space::context_space;
pub use self::subject::{NAMED, Rule, Subject};
pub use self::variables::Filler;
