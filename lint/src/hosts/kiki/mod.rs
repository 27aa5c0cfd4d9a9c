//! Kiki: homes with their configuration, profiles, Recipes and skills, and the six layers that a field comes from.

mod answers;
mod binding;
mod config;
mod home;
mod liveness;
mod loader;
mod overrides;
mod profile;
mod recipe;
mod recognise;
pub mod registry;

use rustc_hash::FxHashMap;

use self::home::Home;
pub use self::recipe::sections;
use super::family::layout::Layout;
use super::{HostModel, Report};
use crate::targets::Targets;
use crate::{FileId, Host, Span, Workspace};

struct Kiki {
    /// The user's own comes first, even if it does not exist.
    homes: Vec<Home>,
    /// For each file with errors: the first, and how many there are.
    errors: FxHashMap<FileId, (Span, usize)>,
}

pub(super) fn load(workspace: &Workspace, targets: &Targets, report: &mut Report) -> Box<dyn HostModel> {
    let first_finding = report.findings.len();
    let layouts = Layout::all(workspace, Host::Kiki, targets, recognise::homes(workspace, targets), report);
    let loose = recognise::loose_files(workspace, targets, &layouts);
    let has_user_home = layouts[0].home.is_some();
    let read_home =
        |(layout, loose): (Layout, Vec<_>)| Home::read(workspace, targets, layout, &loose, has_user_home, report);
    let homes: Vec<Home> = layouts.into_iter().zip(loose).map(read_home).collect();
    liveness::check(workspace, &homes, report);

    let mut errors = FxHashMap::default();
    for error in report.findings[first_finding..].iter().filter(|finding| finding.is_error()) {
        let (first, count) = errors.entry(error.span.file).or_insert((error.span, 0));
        (*first, *count) = (error.span.min(*first), *count + 1);
    }
    report.notes.extend(registry::Registry::note(&workspace.settings).map(str::to_owned));
    Box::new(Kiki { homes, errors })
}
