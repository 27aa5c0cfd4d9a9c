//! Recipes: a package with its ancestors, and the text that its options give.

mod choices;
mod declaration;
mod outline;
mod packages;
mod reader;
mod reference;
pub mod sections;
mod slots;
mod store;
mod stored;

use std::sync::Arc;

pub use self::choices::Choices;
pub use self::declaration::{Declaration, RecipeOption, SlotSource};
pub use self::outline::Outlines;
pub use self::packages::Packages;
pub use self::reference::{BoundRecipe, Unresolved, WhyUnresolved};
pub use self::slots::{SectionMiss, SlotFailure};
use super::lookup::DeadEnd;
use super::overrides::Layer;
use crate::FileId;
use crate::syntax::Text;

pub struct Package {
    /// The manifest, or an installed package's revision file.
    pub file: FileId,
    pub is_installed: bool,
    /// Merged with its ancestors.
    pub declaration: Declaration,
    pub layer: Layer,
    /// Its own file, then those of its ancestors.
    pub chain: Vec<FileId>,
    /// What its `extends` gives, if it has one.
    pub parent: Option<Result<Arc<Package>, Unresolved>>,
    pub own_files: PackageFiles,
}

/// The files that one manifest names.
#[derive(Default)]
pub struct PackageFiles {
    /// Those that hold prompt text.
    pub texts: Vec<FileId>,
    pub dead_ends: Vec<DeadEnd>,
    /// The paths of the hooks' files that are not UTF-8.
    pub binary_scripts: Vec<Text>,
    /// Of all of them and the manifest.
    pub bytes: usize,
}

impl Package {
    pub fn parent(&self) -> Option<&Package> {
        self.parent.as_ref()?.as_deref().ok()
    }
}
