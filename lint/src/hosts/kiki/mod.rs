//! Kiki: homes with their configuration, profiles, Recipes, personas and skills.
//!
//! `home` loads them, `form` and `check` find their faults, and `resolve` works out what an agent gets. `liveness`
//! and `answers` read that resolver.

mod answers;
mod check;
mod config;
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

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use self::home::Home;
pub use self::recipe::sections;
use super::{HostModel, Inventory, Verdict};
use crate::targets::Targets;
use crate::{FileId, Span, Workspace, rules};

struct Kiki {
    /// The user's own comes first, even if it does not exist.
    homes: Vec<Home>,
    checked: OnceLock<Checked>,
}

pub(super) fn load(workspace: &Workspace, targets: &Targets, inventory: &mut Inventory) -> Box<dyn HostModel> {
    let homes = home::load_all(workspace, targets, inventory);
    inventory.notes.extend(registry::Registry::note(&workspace.settings).map(str::to_owned));
    Box::new(Kiki { homes, checked: OnceLock::new() })
}

/// The result of every check but those of prose, which answers also draw on.
struct Checked {
    verdict: Verdict,
    errors: FxHashMap<FileId, Errors>,
    /// The keys of the values that never take effect.
    dead: FxHashSet<Span>,
}

/// The errors in one file.
struct Errors {
    first: Span,
    count: usize,
}

impl Kiki {
    fn checked(&self, workspace: &Workspace) -> &Checked {
        self.checked.get_or_init(|| {
            let mut verdict = check::all(workspace, &self.homes);
            verdict.extend(liveness::check(workspace, &self.homes));
            let mut errors = FxHashMap::default();
            let spans: FxHashSet<Span> =
                verdict.faults.iter().filter(|fault| fault.is_error()).map(|fault| fault.span).collect();
            for span in spans {
                let known = errors.entry(span.file).or_insert(Errors { first: span, count: 0 });
                known.first = known.first.min(span);
                known.count += 1;
            }
            let dead = verdict
                .faults
                .iter()
                .filter(|fault| fault.rule == &rules::DEAD_OVERRIDE)
                .map(|fault| fault.span)
                .collect();
            Checked { verdict, errors, dead }
        })
    }
}
