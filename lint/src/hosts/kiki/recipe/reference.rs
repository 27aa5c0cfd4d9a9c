//! What the `recipe` of a model or a profile leads to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Package, Packages, store};
use crate::hosts::kiki::form::paths::is_url;
use crate::paths;
use crate::syntax::{Node, Table, Text};

/// A package as one model or profile uses it.
pub struct BoundRecipe {
    pub package: Arc<Package>,
    /// The value of `recipe`.
    pub written: Text,
    /// The `recipe_options` beside it.
    pub options: Option<Table>,
    /// Only an installed package's hooks can be trusted.
    pub trusts_hooks: bool,
}

/// A `recipe` or an `extends` that gives no package.
#[derive(Clone, Debug)]
pub struct Unresolved {
    pub written: Text,
    pub why: WhyUnresolved,
}

#[derive(Clone, Debug)]
pub enum WhyUnresolved {
    /// A parent that Kiki downloads.
    Remote,
    /// A path that may exist on the machine that it was written for.
    Elsewhere,
    /// An installation, where there is no store to ask.
    NoStore,
    /// A URL as the `recipe` of a model or a profile.
    Url,
    /// Neither a path nor a UUID. `start` is where a path would start.
    BareWord {
        start: PathBuf,
    },
    NotAnId {
        id: String,
    },
    NotInstalled,
    RevisionIsMissing,
    RevisionIsCorrupt,
    /// The pinned revision came from `locator`.
    OtherSource {
        locator: String,
    },
    Missing {
        start: PathBuf,
        path: PathBuf,
    },
    NoManifest {
        path: PathBuf,
    },
    ManifestIsLinkedOut,
    Cycle,
    ChainTooLong,
}

impl Packages<'_> {
    /// `None` for `off`. A path in `written` starts from `start`, and `options` is the `recipe_options` beside it.
    pub fn bind(
        &mut self,
        written: Text,
        options: Option<&Node>,
        start: &Path,
    ) -> Option<Result<BoundRecipe, Unresolved>> {
        if matches!(&*written, "" | "off") {
            return None;
        }
        let options = options.and_then(Node::as_table).cloned();
        let is_path =
            written.starts_with(['.', '~']) || written.contains(['/', '\\']) || paths::has_extension(&written, "toml");
        let id = written.strip_prefix("installation:").or(store::is_uuid(&written).then_some(&*written));
        Some(if let Some(id) = id {
            store::installed(self.lookup, &written, id).map(|installed| {
                let package = self.remember(installed.package);
                BoundRecipe { package, written: written.clone(), options, trusts_hooks: installed.trusts_hooks }
            })
        } else if is_url(&written) {
            Err(Unresolved { written, why: WhyUnresolved::Url })
        } else if is_path {
            self.at_path(&written, start).map(|package| BoundRecipe { package, written, options, trusts_hooks: false })
        } else {
            Err(Unresolved { written, why: WhyUnresolved::BareWord { start: start.to_owned() } })
        })
    }
}
