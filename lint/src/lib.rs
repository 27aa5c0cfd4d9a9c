//! The analysis: files in, findings and answers out. No terminal, no protocol, no process exit.

pub mod analysis;
pub mod config;
pub mod document;
pub mod editor;
pub mod explain;
pub mod finding;
pub mod fix;
pub mod hosts;
pub mod limits;
mod memos;
pub mod mention;
pub mod migrate;
pub mod rules;
pub mod secrets;
pub mod settings;
pub mod shape;
pub mod span;
pub mod suppression;
pub mod syntax;
pub mod wording;
pub mod workspace;

pub use analysis::Analysis;
pub use document::Document;
pub use finding::{Edit, Finding, Fix, Label, Severity};
pub use promptls_schemas::Host;
pub use promptls_schemas::kiki::registry::Position;
pub use settings::Settings;
pub use span::{FileId, Span};
pub use workspace::Workspace;
