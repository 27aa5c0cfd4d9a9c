//! The tables that hold a binding's settings.

use super::binding::Binding;
use super::chain::{KeyPath, Offer, written_at};
use super::origin::Origin;
use crate::syntax::{Entry, Table};

/// A table that holds settings.
#[derive(Clone, Copy)]
pub struct Tuning<'a> {
    pub origin: Origin<'a>,
    pub table: &'a Table,
}

impl<'a> Tuning<'a> {
    pub fn offer(self, path: KeyPath) -> Option<Offer<'a>> {
        let entry = match path.table {
            Some(table) => written_at(self.table, &[table, path.key]),
            None => written_at(self.table, &[path.key]),
        }?;
        // Kiki passes anything else in `request_params` on to the provider, and takes no setting from it.
        if path.table == Some("request_params") && entry.value.as_number().is_none() {
            return None;
        }
        Some(Offer { path: Some(path), ..Offer::plain(self.origin, entry) })
    }
}

impl<'a> Binding<'a> {
    /// The tables that Kiki merges into the model: the saved one, its Recipe's, its `overrides`, the profile Recipe's.
    pub(super) fn model_tunings(self) -> Vec<Tuning<'a>> {
        let mut tunings = Vec::new();
        let mut add = |origin, table: Option<&'a Table>| tunings.extend(table.map(|table| Tuning { origin, table }));
        if let Some(model) = self.native_model() {
            add(Origin::Model(model), Some(&model.table));
            add(
                Origin::ModelRecipe(model),
                self.model_recipe().and_then(|recipe| recipe.package.declaration.model.as_ref()),
            );
            add(Origin::ModelOverrides(model), model.table.table("overrides"));
        }
        add(Origin::ProfileRecipe, self.profile_recipe().and_then(|recipe| recipe.package.declaration.model.as_ref()));
        tunings
    }

    /// The profile, the route, the lease, and the entry for the model.
    pub(super) fn agent_tunings(self) -> impl Iterator<Item = Tuning<'a>> {
        [self.profile_tuning(), self.route_tuning(), self.lease_tuning(), self.entry_tuning()].into_iter().flatten()
    }

    pub(super) fn profile_tuning(self) -> Option<Tuning<'a>> {
        Some(Tuning { origin: Origin::of_profile(self.profile.is_system()), table: self.profile.frontmatter()? })
    }

    pub(super) fn route_tuning(self) -> Option<Tuning<'a>> {
        self.route.map(|route| Tuning { origin: Origin::Route(route), table: &route.table })
    }

    pub(super) fn lease_tuning(self) -> Option<Tuning<'a>> {
        Some(Tuning { origin: Origin::Lease(self.caller?.profile), table: &self.lease()?.table })
    }

    /// For settings, a lease's `model_profiles` takes the place of the child's.
    pub(super) fn entry_tuning(self) -> Option<Tuning<'a>> {
        if self.lease().is_some_and(|lease| lease.table.get("model_profiles").is_some()) {
            return Some(Tuning {
                origin: Origin::LeaseModel(self.caller?.profile),
                table: &self.lease_entry()?.table,
            });
        }
        let entry = self.entry(&self.profile.stack.last()?.entries)?;
        Some(Tuning { origin: Origin::ProfileModel(entry), table: &entry.table })
    }

    /// The name of the model's provider.
    pub(super) fn provider(self) -> Option<&'a Entry> {
        let model = &self.native_model()?.table;
        let own = written_at(model, &["provider_id"]).or_else(|| written_at(model, &["provider"]));
        own.or_else(|| written_at(&self.home.config.table, &["default_provider"]))
    }

    /// The model's `support_efforts`.
    pub fn supported_efforts(self) -> Vec<&'a str> {
        let list =
            self.model_tunings().into_iter().rev().find_map(|tuning| written_at(tuning.table, &["support_efforts"]));
        list.into_iter()
            .flat_map(|list| list.value.one_or_many())
            .filter_map(|effort| Some(&**effort.as_text()?))
            .collect()
    }
}
