//! The few keys of the user's `config.toml` that bear on specs and skills. The file itself is not ours to check.

use std::sync::Arc;

use promptls_schemas::Syntax;

use crate::syntax::{self, Entry, Table};
use crate::{Document, Host, Workspace};

pub fn read(workspace: &Workspace) -> Option<Arc<Document>> {
    workspace.read_path(&workspace.settings.home(Host::KimiCli)?.join("config.toml"))
}

pub fn keys(config: &Document) -> Table {
    syntax::parse(config, Syntax::Toml).table()
}

/// The model aliases, unless the file may hold more than we can read.
pub fn models(config: &Document) -> Option<&[Entry]> {
    let parsed = syntax::parse(config, Syntax::Toml);
    Some(&parsed.root.as_table().filter(|_| parsed.errors.is_empty())?.table("models")?.entries)
}
