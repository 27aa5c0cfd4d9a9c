//! Kiki: homes with their configuration, profiles, Recipes, personas and skills.
//!
//! `home` loads them, `form` and `check` find their faults, and `resolve` works out what an agent gets. `liveness`
//! and `answers` read that resolver.

mod answers;
mod check;
mod checked;
mod config;
mod excerpt;
mod fixes;
mod form;
mod home;
mod keys;
mod liveness;
mod lookup;
mod overrides;
mod persona;
mod profile;
mod recipe;
mod recognise;
pub mod registry;
mod resolve;
mod skeletons;
mod variables;

use std::sync::Arc;

use self::checked::{Checked, Checks};
use self::home::Home;
pub use self::recipe::sections;
use super::{Focus, HostModel, Inventory};
use crate::Workspace;
use crate::targets::Targets;

struct Kiki {
    /// The user's own comes first, even if it does not exist.
    homes: Vec<Home>,
    checks: Checks,
}

pub(super) fn load(workspace: &Workspace, targets: &Targets, inventory: &mut Inventory) -> Box<dyn HostModel> {
    let homes = home::load_all(workspace, targets, inventory);
    inventory.notes.extend(registry::Registry::note(&workspace.settings).map(str::to_owned));
    Box::new(Kiki { homes, checks: Checks::default() })
}

impl Kiki {
    fn checked(&self, workspace: &Workspace, focus: &Focus) -> Arc<Checked> {
        self.checks.covering(workspace, &self.homes, focus)
    }
}
