//! Takes in an edit to one profile without loading the home again.

use promptls_schemas::kiki::PROFILE;

use super::file::Candidate;
use super::{Fate, Profile, Profiles};
use crate::FileId;
use crate::hosts::family::scope::Scope;
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::lookup::Lookup;
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::recipe::BoundRecipe;
use crate::syntax::Node;

impl Profiles {
    /// Returns `false` if the edit to `file` may change how any other file loads.
    pub fn reread(&mut self, file: FileId, lookup: Lookup, config: &Config) -> bool {
        let Some(index) = self.roster.index_of_file(file) else {
            return self.non_profiles.iter().all(|other| other.file != file);
        };
        let old = &self.all()[index];
        let Some(definition) = old.definition.as_ref().filter(|_| self.stands_alone(old, config)) else { return false };
        let candidate = Candidate {
            root: definition.root,
            is_shipped_copy: old.is_shipped_copy,
            ..Candidate::new(definition.place.clone(), definition.kind, old.standing)
        };
        let Ok(mut new) = candidate.read(lookup, config) else { return false };
        if new.name != old.name || builds_on_others(&new) || !names_the_same_files(old, &new) {
            return false;
        }
        new.recipe = old.recipe.as_ref().zip(new.written_recipe()).map(|(recipe, written)| BoundRecipe {
            package: recipe.package.clone(),
            written,
            options: new.frontmatter().and_then(|keys| keys.get("recipe_options")).and_then(Node::as_table).cloned(),
            trusts_hooks: recipe.trusts_hooks,
        });
        self.roster.all_mut()[index] = new;
        true
    }

    /// Whether its fate rests on its own text alone, and no other file's fate rests on it.
    fn stands_alone(&self, profile: &Profile, config: &Config) -> bool {
        let Some(definition) = &profile.definition else { return false };
        let is_in_its_file = |other: &&Profile| other.span().is_some_and(|name| name.file == definition.name.span.file);
        // Other hosts read a shared folder too, even where they do not judge it.
        let is_kikis_alone = definition.root.is_some_and(|root| !self.roots[root].is_shared());
        is_kikis_alone
            && *definition.kind == PROFILE
            && profile.standing.scope != Scope::Explicit
            && matches!(profile.fate, Fate::Offered | Fate::Refused)
            && profile.unresolved_recipe.is_none()
            && !builds_on_others(profile)
            && self.roster.indexes_of(&profile.name).len() == 1
            && config.disabled_profiles().all(|name| name.value != profile.name)
            && self.all().iter().filter(is_in_its_file).count() == 1
    }
}

fn builds_on_others(profile: &Profile) -> bool {
    let inherits = profile.definition.as_ref().is_some_and(|definition| definition.inherits.is_some());
    inherits || profile.leases.iter().any(|lease| lease.source.is_some())
}

fn names_the_same_files(old: &Profile, new: &Profile) -> bool {
    fn listed(profile: &Profile) -> impl Iterator<Item = &str> {
        profile.own_layers().flat_map(Layer::listed).map(|listed| &*listed.path)
    }
    listed(old).eq(listed(new)) && old.written_recipe().as_deref() == new.written_recipe().as_deref()
}
