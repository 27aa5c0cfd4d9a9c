//! A home's profiles, and which of them has each name.

mod discovery;
mod endpoint;
mod file;
mod keys;
mod leases;
mod routes;

use std::sync::Arc;

use arcstr::Substr;
pub use file::ProfileFile;
use promptls_schemas::kiki::profile::{NAME, OLDER_BUILT_IN_PROFILES};
use promptls_schemas::kiki::vocabulary::NATIVE;
use rustc_hash::FxHashMap;

use super::config::Config;
use super::loader::NO_HOME;
use super::overrides::Layer;
use super::recipe::Bound;
use crate::hosts::Report;
use crate::hosts::family::layout::{Scope, Standing};
use crate::syntax::{Table, Text};
use crate::wording::{code, nearest, suggestion};
use crate::workspace::Place;
use crate::{FileId, Finding, Span, rules};

#[derive(Default)]
pub struct Profiles {
    /// The built-in ones come first.
    pub all: Vec<Profile>,
    by_name: FxHashMap<Substr, Vec<usize>>,
    by_file: FxHashMap<FileId, usize>,
}

pub struct Profile {
    pub name: Substr,
    /// Built-in profiles have no file, and so no span or place.
    pub file: Option<Arc<ProfileFile>>,
    pub span: Option<Span>,
    pub place: Option<Place>,
    /// The agents folder that it was found in.
    root: Option<Place>,
    pub standing: Standing,
    /// Why Kiki does not offer it by name, if it does not.
    pub passed_over: Option<&'static str>,
    /// What the profiles that it inherits from add, then what it adds itself.
    pub stack: Vec<Arc<Adjustment>>,
    pub recipe: Option<Bound>,
    pub leases: Vec<Lease>,
}

/// What one file adds to the chain.
pub struct Adjustment {
    pub is_system: bool,
    pub layer: Option<Arc<Layer>>,
    pub entries: Vec<Entry>,
}

/// An entry of `model_profiles`.
#[derive(Clone)]
pub struct Entry {
    pub alias: Text,
    pub table: Table,
    pub layer: Option<Arc<Layer>>,
    pub model: Option<usize>,
    /// It is the first for its model, and that model may exist.
    pub applies: bool,
}

#[derive(Clone)]
pub struct Lease {
    pub name: Text,
    pub source: Option<Text>,
    /// The profile that `source` names.
    pub child: Option<usize>,
    pub entries: Vec<Entry>,
    pub replaces_entries: bool,
}

const HAS_ERRORS: &str = "It has errors.";

impl Profiles {
    /// The profile of the same name in the next lower scope.
    pub fn base_of(&self, heir: &Profile) -> Option<&Profile> {
        let lower = self
            .rivals(&heir.name, heir.standing.project)
            .into_iter()
            .filter(|rival| rival.standing.scope > heir.standing.scope);
        lower.min_by_key(|rival| rival.passed_over.is_some())
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Profile> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.all[index])
    }

    /// The profiles that could have `name` in `project`, from the highest.
    pub fn rivals(&self, name: &str, project: Option<usize>) -> Vec<&Profile> {
        let mut rivals: Vec<&Profile> =
            self.named(name).filter(|profile| profile.standing.is_seen_from(project)).collect();
        rivals.sort_by_key(|profile| profile.standing.scope);
        rivals
    }

    /// The profile that has `name` in `project`; failing that, one that would if Kiki did not pass over it.
    pub fn find(&self, name: &str, project: Option<usize>) -> Option<&Profile> {
        self.named(name)
            .filter(|profile| profile.standing.is_seen_from(project))
            .min_by_key(|profile| (profile.passed_over.is_some(), profile.standing.scope))
    }

    pub fn in_file(&self, file: FileId) -> Option<&Profile> {
        self.by_file.get(&file).map(|&index| &self.all[index])
    }

    /// The profile that a lease adjusts. One that cannot be found is taken to be plain.
    pub fn leased(&self, caller: &Profile, lease: &Lease) -> &Profile {
        let named = || self.find(&lease.name, caller.standing.project).filter(|_| lease.source.is_none());
        lease.child.map(|child| &self.all[child]).or_else(named).unwrap_or(&self.all[0])
    }

    /// The profiles that an agent can be started with, somewhere. One with errors counts, so that findings do
    /// not come and go while it is edited.
    pub fn bindable(&self) -> impl Iterator<Item = &Profile> + Clone {
        let is_replaced = |profile: &Profile| {
            self.find(&profile.name, profile.standing.project).is_some_and(|holder| {
                holder.standing.scope < profile.standing.scope && holder.standing.scope != Scope::Explicit
            })
        };
        self.all.iter().filter(move |profile| {
            matches!(profile.passed_over, None | Some(HAS_ERRORS | leases::ONLY_BY_LEASE)) && !is_replaced(profile)
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|profile| profile.name.as_str())
    }

    pub fn may_exist(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || OLDER_BUILT_IN_PROFILES.contains(&name)
    }

    /// Warns about a name that is a slip for a profile's. Any other may belong to another project or a plugin.
    pub fn check_name(&self, name: &Text, config: &Config, report: &mut Report) {
        if self.may_exist(name) || !(NAME.test)(name) {
            return;
        }
        let near = nearest(name, self.names().take(1000));
        if near.is_none() && !config.is_complete {
            return report.skip(name.span.file, NO_HOME);
        }
        let message = format!(
            "No profile is named {}, so Kiki cannot start it.{}",
            code(name),
            suggestion(near, "Add that profile, or remove the name.")
        );
        report.push(
            Finding::new(&rules::UNKNOWN_AGENT, name.span, message)
                .warning_if(true)
                .fix(name.correct(near).map(|fix| fix.safe_if(false))),
        );
    }
}

impl Profile {
    fn built_in(name: &str) -> Profile {
        let standing = Standing::everywhere(Scope::BuiltIn);
        Profile {
            name: name.into(),
            file: None,
            span: None,
            place: None,
            root: None,
            standing,
            passed_over: None,
            stack: Vec::new(),
            recipe: None,
            leases: Vec::new(),
        }
    }

    pub fn frontmatter(&self) -> Option<&Table> {
        self.file.as_ref()?.frontmatter.as_ref()
    }

    pub fn executor(&self) -> &str {
        self.file.as_ref().map_or(NATIVE, |file| file.executor())
    }

    pub fn is_system(&self) -> bool {
        self.stack.last().is_some_and(|own| own.is_system)
    }

    pub fn replaces_prompt(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.replacing.is_some())
    }

    /// Whether it lets every lower layer through.
    pub fn is_plain(&self) -> bool {
        let adds_nothing = self.stack.iter().all(|own| own.layer.is_none() && own.entries.is_empty());
        adds_nothing && self.recipe.is_none() && !self.replaces_prompt() && self.executor() == NATIVE
    }
}
