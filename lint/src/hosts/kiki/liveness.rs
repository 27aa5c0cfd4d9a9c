//! Which overrides take effect in some context, and the checks that depend on it.
//!
//! There are too many contexts to try. But no model and no lease are always possible, and they let the most through.
//! So a profile's values need only that profile, and a global or model value needs one profile that leaves it alone.

use promptls_schemas::kiki::vocabulary::NATIVE;
use rustc_hash::FxHashMap;

use super::binding::{Binding, INTENT, Obstacle, Source, keeps_style_slot};
use super::check;
use super::home::Home;
use super::overrides::{Layer, Value};
use super::profile::{ModelEntry, Profile};
use super::registry::{FieldIndex, Registry};
use crate::finding::Tag;
use crate::hosts::Verdict;
use crate::wording::code;
use crate::{FileId, Finding, Position, Span, Workspace, limits, rules};

pub fn check(workspace: &Workspace, homes: &[Home]) -> Verdict {
    let mut verdict = Verdict::default();
    let settings = &workspace.settings;
    let surveys: Vec<Survey> = homes.iter().map(|home| Survey::of(home, Registry::of(settings))).collect();
    for survey in &surveys {
        let mut found_in: FxHashMap<FileId, usize> = FxHashMap::default();
        for fate in survey.fates.values() {
            let (found, known) = (found_in.entry(fate.value.key.file).or_default(), verdict.faults.len());
            if *found >= limits::FINDINGS_SOUGHT {
                continue;
            }
            let is_in_recipe = survey.home.packages.get(&fate.value.key.file);
            verdict.extend(check::field_value(workspace, survey.home, fate.value, fate.wins));
            // A base home's value may lose in a child space and still serve the base.
            let serves_another =
                || surveys.iter().any(|other| other.fates.get(&fate.value.key).is_some_and(|fate| fate.loss.is_none()));
            let loss =
                fate.loss.filter(|_| !serves_another() && is_in_recipe.is_none_or(|package| !package.is_installed));
            verdict.faults.extend(loss.and_then(|loss| survey.dead_override(fate.value, loss)).map(Into::into));
            *found += verdict.faults.len() - known;
        }
    }
    verdict
}

struct Survey<'a> {
    home: &'a Home,
    registry: &'a Registry,
    fates: FxHashMap<Span, Fate<'a>>,
    /// For a field and position, the profiles that do not set it, grouped by how they treat lower layers.
    open_profiles: FxHashMap<(FieldIndex, Position), [Vec<&'a Profile>; 4]>,
}

struct Fate<'a> {
    value: &'a Value,
    wins: bool,
    /// What happens to it in the first context tried. `None` once it has taken effect in any.
    loss: Option<Loss<'a>>,
}

#[derive(Clone, Copy)]
enum Loss<'a> {
    Beaten(Source<'a>),
    Obstructed(Obstacle<'a>, &'a Layer),
}

/// A field's winner in one binding, and what keeps it from use.
type Outcome<'a> = (Source<'a>, Option<Obstacle<'a>>);

impl<'a> Survey<'a> {
    fn of(home: &'a Home, registry: &'a Registry) -> Survey<'a> {
        let mut survey = Survey { home, registry, fates: FxHashMap::default(), open_profiles: FxHashMap::default() };
        survey.fates.reserve(2 * home.config.models.all.len() + home.profiles.all().len());
        let first = |test: fn(&Profile) -> bool| home.profiles.bindable().find(|profile| test(profile));
        let plain = first(Profile::is_plain)
            .or_else(|| first(|profile| profile.executor() == NATIVE))
            .or_else(|| first(|_| true));
        let base = Binding::new(home, registry, plain.unwrap_or(&home.profiles.all()[0]), Position::Sub);
        if let Some(global) = &home.config.global {
            survey.try_layer(base, global, true);
        }
        for (index, model) in home.config.models.all.iter().enumerate() {
            let layers = [model.layer.as_deref(), model.recipe.as_ref().map(|recipe| &recipe.package.layer)];
            layers.into_iter().flatten().for_each(|layer| survey.try_layer(base.on_model(Some(index)), layer, true));
        }
        home.profiles.all().iter().for_each(|profile| survey.try_profile(profile));
        survey
    }

    fn try_profile(&mut self, profile: &'a Profile) {
        let binding = Binding::new(self.home, self.registry, profile, Position::Sub);
        let own = profile.stack.iter().filter_map(|own| own.layer.as_deref());
        own.chain(binding.profile_recipe().map(|recipe| &recipe.package.layer))
            .for_each(|layer| self.try_layer(binding, layer, false));
        profile.stack.iter().for_each(|own| self.try_entries(binding, &own.entries));
        for lease in &profile.leases {
            let child = self.home.profiles.leased(profile, lease);
            self.try_entries(
                Binding {
                    lease: Some((profile, lease)),
                    ..Binding::new(self.home, self.registry, child, Position::Sub)
                },
                &lease.entries,
            );
        }
    }

    fn try_entries(&mut self, binding: Binding<'a>, entries: &'a [ModelEntry]) {
        for (entry, layer) in entries.iter().filter_map(|entry| Some((entry, entry.layer.as_deref()?))) {
            if entry.applies {
                self.try_layer(binding.for_entry(entry), layer, false);
                continue;
            }
            // The entry has its own finding, which is the cause.
            for (_, value) in layer.parts().flat_map(|part| part.sources()) {
                self.fates.entry(value.key).or_insert(Fate { value, wins: false, loss: None });
            }
        }
    }

    /// Tries each value of `layer` in `binding` at each position and, if `any_profile`, in others where that fails.
    fn try_layer(&mut self, binding: Binding<'a>, layer: &'a Layer, any_profile: bool) {
        let mut all_common_live = false;
        for position in [Position::Sub, Position::Main, Position::Independent] {
            let is_common = layer.branch(position).span().is_none();
            let Some(part) = layer.part(position).filter(|_| !(is_common && all_common_live)) else { continue };
            let binding = Binding { position, ..binding };
            // Only files can set a field twice in one part.
            let mut outcomes: FxHashMap<FieldIndex, Vec<Outcome>> = FxHashMap::default();
            let mut all_live = true;
            for (_, value) in part.sources() {
                let quick = part.files.is_empty().then(|| resolve(binding, value.field)).flatten();
                if quick.is_some_and(|outcome| self.record(value, outcome, layer)) {
                    continue;
                }
                let outcomes = outcomes.entry(value.field).or_insert_with(|| {
                    let others = if any_profile { self.open_bindings(binding, value.field) } else { Vec::new() };
                    [binding].into_iter().chain(others).filter_map(|binding| resolve(binding, value.field)).collect()
                });
                all_live &= outcomes.iter().any(|&outcome| self.record(value, outcome, layer));
            }
            all_common_live |= is_common && all_live;
        }
    }

    /// Returns whether `value` has taken effect by now.
    fn record(&mut self, value: &'a Value, (winner, obstacle): Outcome<'a>, layer: &'a Layer) -> bool {
        let wins = winner.value.key == value.key;
        let loss =
            if wins { obstacle.map(|obstacle| Loss::Obstructed(obstacle, layer)) } else { Some(Loss::Beaten(winner)) };
        let fate = self.fates.entry(value.key).or_insert(Fate { value, wins, loss });
        fate.wins |= wins;
        // Being in another position explains the least.
        if loss.is_none() || matches!(fate.loss, Some(Loss::Obstructed(Obstacle::OnlyIn(_), _))) {
            fate.loss = loss;
        }
        fate.loss.is_none()
    }

    /// `binding` with one profile of each kind that sets `field` neither itself nor for that model.
    fn open_bindings(&mut self, binding: Binding<'a>, field: FieldIndex) -> Vec<Binding<'a>> {
        let position = binding.position;
        let sets = |layer: Option<&Layer>| layer.is_some_and(|layer| layer.defines(field, position));
        let with = |profile: &'a Profile| Binding { profile, executor: profile.executor(), ..binding };
        let groups = self.open_profiles.entry((field, position)).or_insert_with(|| {
            let mut groups: [Vec<&Profile>; 4] = Default::default();
            for profile in binding.home.profiles.bindable().filter(|profile| !sets_field(with(profile), field)) {
                groups[2 * usize::from(profile.replaces_prompt()) + usize::from(with(profile).is_native())]
                    .push(profile);
            }
            groups
        });
        let is_open = |other: &Binding<'a>| {
            !other
                .profile
                .stack
                .iter()
                .any(|own| sets(other.entry(&own.entries).and_then(|entry| entry.layer.as_deref())))
        };
        groups.iter().filter_map(|group| group.iter().map(|profile| with(profile)).find(is_open)).collect()
    }

    fn dead_override(&self, value: &Value, loss: Loss) -> Option<Finding> {
        let (reason, cause) = match loss {
            Loss::Beaten(winner) => (
                format!("Wherever it applies, a higher layer sets it too ({}). Remove one of the two.", winner.label()),
                Some((winner.value.key, "this wins")),
            ),
            Loss::Obstructed(Obstacle::Deprecated(_), _) => return None,
            Loss::Obstructed(Obstacle::NoStyleSlot(_), _) if self.any_intent_keeps_slot() => return None,
            Loss::Obstructed(obstacle @ Obstacle::OnlyIn(position), layer) => {
                let hiding = layer.branch(position).span().map(|span| (span, "that position gets this instead"));
                (obstacle.reason() + " Move it to the part that this position uses.", hiding)
            }
            Loss::Obstructed(obstacle, _) => (obstacle.reason(), obstacle.cause()),
        };
        let message =
            format!("This value of {} never takes effect. {reason}", code(&self.registry.fields()[value.field].id));
        let finding = Finding::new(&rules::DEAD_OVERRIDE, value.key, message).tag(Tag::Unused);
        Some(cause.into_iter().fold(finding, |finding, (span, words)| finding.label(span, words)))
    }

    /// If so, some model or profile may bring back the slot that a lower layer dropped.
    fn any_intent_keeps_slot(&self) -> bool {
        let intent = self.registry.index_of(INTENT);
        self.fates.values().any(|fate| Some(fate.value.field) == intent && fate.wins && keeps_style_slot(fate.value))
    }
}

fn resolve(binding: Binding, field: FieldIndex) -> Option<Outcome> {
    Some((binding.winner(field)?, binding.obstacle(field)))
}

/// Whether the binding's profile or its Recipe sets `field`, whatever the model.
pub fn sets_field(binding: Binding, field: FieldIndex) -> bool {
    let own = binding.profile.stack.iter().filter_map(|own| own.layer.as_deref());
    own.chain(binding.profile_recipe().map(|recipe| &recipe.package.layer))
        .any(|layer| layer.defines(field, binding.position))
}
