//! Which values take effect in some context, and the checks that depend on it.
//!
//! Each value is first tried in the context that it was written for. Only a subject with a value that fails there
//! gets a census of every context.

mod dead;
mod owned;
mod remedies;

use rustc_hash::{FxHashMap, FxHashSet};

use self::dead::Loss;
use self::owned::Owned;
use super::check;
use super::excerpt::Excerpt;
use super::overrides::{Layer, Value};
use super::profile::{ModelEntry, Profile};
use super::recipe::BoundRecipe;
use super::resolve::{Binding, Census, Chain, Fare, Obstacle, Offer, Origin, Rule, Subject};
use crate::hosts::{Focus, Verdict};
use crate::syntax::Table;
use crate::{FileId, Position, Span, Workspace};

pub fn check(workspace: &Workspace, excerpts: &[Excerpt]) -> Verdict {
    let survey = |excerpt| Survey::of(workspace, excerpt);
    let surveys: Vec<Survey> = excerpts.iter().map(survey).collect();
    let mut verdict = Verdict::default();
    for survey in &surveys {
        let home = survey.plain.home;
        for (key, fate) in &survey.fates {
            if let Some(value) = fate.field {
                verdict.extend(check::field_value(workspace, home, value, fate.wins));
            }
            let Some(loss) = &fate.loss else { continue };
            // A base home's value may lose in a child space and still serve the base.
            let serves_another =
                surveys.iter().any(|other| other.fates.get(key).is_some_and(|fate| fate.loss.is_none()));
            let is_installed = home.packages.get(&key.file).is_some_and(|package| package.is_installed);
            if !serves_another && !is_installed {
                verdict.faults.extend(dead::fault(survey.plain, *key, fate.subject, loss));
            }
        }
    }
    verdict
}

struct Survey<'a> {
    plain: Binding<'a>,
    /// Values in other files are left out.
    focus: &'a Focus,
    /// By the value's key.
    fates: FxHashMap<Span, Fate<'a>>,
    /// The manifests that were tried.
    recipes: FxHashSet<FileId>,
}

struct Fate<'a> {
    subject: Subject,
    field: Option<&'a Value>,
    /// It is the highest of its chain somewhere, whether or not it is then used.
    wins: bool,
    /// What happens to it in the first context tried. None once it has taken effect in any.
    loss: Option<Loss<'a>>,
}

impl<'a> Survey<'a> {
    fn of(workspace: &'a Workspace, excerpt: &Excerpt<'a>) -> Survey<'a> {
        let (home, focus) = (excerpt.home, excerpt.focus);
        let plain = Binding::plain(workspace, home);
        let mut survey = Survey { plain, focus, fates: FxHashMap::default(), recipes: FxHashSet::default() };
        // Any owner may list an override file or name a Recipe.
        let has_override_files = focus.may_have(|file| home.override_files.contains(&file));
        if excerpt.has_config || has_override_files || !excerpt.packages.is_empty() {
            survey.try_config(excerpt.has_config);
        }
        for profile in home.profiles.all() {
            let Some(name) = profile.span() else { continue };
            if focus.has(name.file) || (has_override_files && survey.lists_a_wanted_file(profile.own_layers())) {
                survey.try_profile(profile);
            } else if !excerpt.packages.is_empty() && profile.recipe.is_some() {
                survey.try_owner(plain.of_profile(profile), None, None, profile.recipe.as_ref());
            }
        }
        for route in home.profiles.routes.iter().filter(|route| focus.has(route.file)) {
            if let Some(binding) = plain.of_route(route) {
                survey.try_owner(binding, Some(&route.table), None, None);
            }
        }

        let doubtful: FxHashSet<Subject> =
            survey.fates.values().filter(|fate| fate.loss.is_some()).map(|fate| fate.subject).collect();
        if !doubtful.is_empty() {
            let agents = plain.agents_anywhere();
            for subject in Subject::all(plain.registry).filter(|subject| doubtful.contains(subject)) {
                for share in Census::of(plain, &agents, subject).shares {
                    survey.record(share.sample, subject);
                }
            }
        }
        survey
    }

    fn lists_a_wanted_file<'b>(&self, layers: impl Iterator<Item = &'b Layer>) -> bool {
        layers.flat_map(Layer::listed).filter_map(|listed| listed.file.as_ref()).any(|file| self.focus.has(file.id))
    }

    fn try_config(&mut self, is_in_focus: bool) {
        let (plain, config) = (self.plain, &self.plain.home.config);
        // The values of the configuration are tried with the profile that lets most of them through.
        let openness = |profile: &&Profile| (!profile.is_native(), profile.replaces_prompt(), profile.stack.len());
        let built_in = plain.home.profiles.bindable().next().filter(|first| first.definition.is_none());
        let open = built_in.or_else(|| plain.home.profiles.bindable().min_by_key(openness));
        let open = open.map_or(plain, |profile| plain.of_profile(profile));
        self.try_owner(open, plain.section("model_overrides"), config.global.as_deref(), None);
        for model in &config.models.all {
            let settings = is_in_focus.then_some(&model.table);
            self.try_owner(open.on_model(Some(&model.key)), settings, model.layer.as_deref(), model.recipe.as_deref());
        }
    }

    fn try_profile(&mut self, profile: &'a Profile) {
        let binding = self.plain.of_profile(profile);
        let Some(own) = profile.stack.last() else { return };
        self.try_owner(binding, Some(&own.table), own.layer.as_deref(), binding.profile_recipe());
        self.try_entries(binding, &own.entries);
        for lease in profile.own_leases() {
            self.try_owner(binding.leased(lease), Some(&lease.table), None, None);
            self.try_entries(binding.leased(lease), &lease.entries);
        }
    }

    fn try_entries(&mut self, binding: Binding<'a>, entries: &'a [ModelEntry]) {
        for entry in entries {
            if entry.applies {
                self.try_owner(binding.on_model(Some(&entry.alias)), Some(&entry.table), entry.layer.as_deref(), None);
                continue;
            }
            // The entry has its own finding, which is the cause.
            for (_, value) in entry.layer.iter().flat_map(|layer| layer.parts()).flat_map(|part| part.sources()) {
                let subject = Subject::Field(value.field);
                self.fates.entry(value.key).or_insert(Fate { subject, field: Some(value), wins: false, loss: None });
            }
        }
    }

    fn try_owner(
        &mut self,
        binding: Binding<'a>,
        settings: Option<&Table>,
        overrides: Option<&Layer>,
        recipe: Option<&BoundRecipe>,
    ) {
        // Many owners share a file or a Recipe, and one context in which its value is used settles that value.
        let is_settled = |fate: &Fate| fate.wins && fate.loss.is_none();
        let is_wanted = |key: Span| self.focus.has(key.file) && !self.fates.get(&key).is_some_and(is_settled);
        let mut owned = Owned::new(&is_wanted);
        if let Some(settings) = settings {
            owned.add_settings(settings);
        }
        if let Some(overrides) = overrides {
            owned.add_fields(overrides);
        }
        if let Some(recipe) = recipe
            && self.recipes.insert(recipe.package.file)
        {
            owned.add_recipe(recipe);
        }
        let Owned { subjects, has_branches, .. } = owned;
        let positions = if has_branches { binding.positions() } else { &[Position::Sub] };
        for &position in positions {
            for &subject in &subjects {
                self.record(binding.at(position), subject);
            }
        }
    }

    fn record(&mut self, binding: Binding<'a>, subject: Subject) {
        let chain = binding.chain(subject);
        // In this mode a steering source borrows the values of `steering`, which are judged under their own name.
        let borrows = chain.winners().any(|mode| mode.node().is_some_and(|mode| mode.is_word("inherit")));
        for offer in chain.offers.iter().filter(|offer| !borrows || offer.node().is_some()) {
            // A profile's effort is judged only on the profile's own model.
            if offer.fare == Fare::ForOtherModel || !self.focus.has(offer.key.file) {
                continue;
            }
            let fate = self.fates.entry(offer.key).or_insert_with(|| Fate {
                subject,
                field: offer.field(),
                wins: false,
                loss: loss(binding, &chain, offer, subject),
            });
            fate.wins |= offer.fare == Fare::Wins;
            let Some(known) = &fate.loss else { continue };
            let here = loss(binding, &chain, offer, subject);
            // Being outside its position says less than what happens to a value inside it.
            if here.is_none() || matches!(known, Loss::OutOfPosition { .. }) {
                fate.loss = here;
            }
        }
    }
}

/// None if the value takes effect, or is of a kind that is meant to give way.
fn loss<'a>(binding: Binding, chain: &Chain<'a>, offer: &Offer<'a>, subject: Subject) -> Option<Loss<'a>> {
    let is_limit = |offer: &Offer| matches!(subject.rule(), Some(Rule::Cap(limit)) if offer.path.is_some_and(|path| path.key == limit));
    match offer.fare {
        Fare::Wins => match chain.obstacle {
            // A deprecated id has a finding of its own.
            Some(Obstacle::Deprecated(_)) => None,
            Some(Obstacle::OnlyIn(position)) => {
                Some(Loss::OutOfPosition { position, branch: branch_beside(binding, offer.key, position) })
            }
            Some(obstacle) => Some(Loss::Obstructed(obstacle)),
            None => chain.unsent.clone().map(Loss::Unsent),
        },
        Fare::Off | Fare::ForOtherModel => None,
        Fare::Beaten | Fare::NotLower => {
            let winner = chain.winners().rfind(|winner| winner.node().is_some() == offer.node().is_some())?;
            let is_fallback = matches!(offer.origin, Origin::Provider)
                || offer.path.is_some_and(|path| path.table == Some("loop_control"));
            // A model's `overrides` exist to replace the values that are saved beside them.
            if is_fallback || is_limit(offer) || is_limit(winner) || matches!(winner.origin, Origin::ModelOverrides(_))
            {
                return None;
            }
            Some(if offer.fare == Fare::NotLower { Loss::NotLower(*winner) } else { Loss::Beaten(*winner) })
        }
    }
}

/// The branch for `position` in the layer that holds the value at `key`.
fn branch_beside(binding: Binding, key: Span, position: Position) -> Option<Span> {
    let holds_value = |layer: &&Layer| layer.parts().flat_map(|part| part.sources()).any(|(_, value)| value.key == key);
    binding.field_layers().filter_map(|layer| layer.overrides).find(holds_value)?.branch(position).span()
}
