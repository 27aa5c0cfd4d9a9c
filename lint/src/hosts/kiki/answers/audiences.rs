//! Who gets which value of a field. Profiles and models that treat the field alike are tried once, as a class.

use std::collections::{BTreeMap, BTreeSet};

use super::super::Kiki;
use super::field;
use crate::explain::Explanation;
use crate::hosts::kiki::binding::{Binding, INTENT, REPLY_STYLE};
use crate::hosts::kiki::liveness::sets_field;
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::profile::{ModelEntry, Profile};
use crate::hosts::kiki::registry::FieldIndex;
use crate::wording::listing;
use crate::{Position, Span, Workspace};

/// One explanation for each distinct winner and status.
pub fn explain(kiki: &Kiki, workspace: &Workspace, chosen: Binding, field: FieldIndex) -> Vec<Explanation> {
    let mut census = Census { field, groups: Vec::new(), indexes: BTreeMap::new(), classes: Vec::new() };
    let project = chosen.home.layout.working_project(workspace);
    let profiles: Vec<&Profile> = offered(chosen, project).collect();
    Position::ALL
        .into_iter()
        .for_each(|position| census.position(Binding { position, lease: None, ..chosen.on_model(None) }, &profiles));
    let Census { groups, classes, .. } = census;
    let explain = |group: Group| {
        let agents: BTreeSet<&str> =
            group.classes.iter().flat_map(|&class| &classes[class]).map(|profile| profile.name.as_str()).collect();
        let models = match (group.any_model, group.models.is_empty()) {
            (true, _) => "any model that does not set it otherwise".to_owned(),
            _ => format!("model {}", listing(&group.models, "or")),
        };
        let caller = group
            .sample
            .lease
            .map(|(caller, _)| format!(", when {} starts it", crate::wording::code(&caller.name)))
            .unwrap_or_default();
        let audience = format!(
            "agent {}, on {models}, in position {}{caller}",
            listing(agents, "or"),
            listing(group.positions.iter().map(|position| position.id()), "or")
        );
        Explanation {
            audience: Some(audience),
            ..kiki.situate(workspace, group.sample, field::explain(group.sample, field))
        }
    };
    groups.into_iter().map(explain).collect()
}

/// "This line wins for ...", if the line at `key` wins for some profiles and not for others.
pub fn agents_won(workspace: &Workspace, binding: Binding, field: FieldIndex, key: Span) -> Option<String> {
    if binding.home.profiles.in_file(key.file).is_some() {
        return None;
    }
    let project = binding.home.layout.working_project(workspace);
    let wins = |profile: &&Profile| {
        let other = Binding { profile, executor: profile.executor(), ..binding };
        other.winner(field).is_some_and(|winner| winner.value.key == key) && other.obstacle(field).is_none()
    };
    let (won, lost): (Vec<&Profile>, Vec<&Profile>) = offered(binding, project).partition(wins);
    match (won.is_empty(), lost.is_empty()) {
        (true, _) => Some("On this model and in this position, this line wins for no agent.".to_owned()),
        (_, true) => Some("This line wins for every agent.".to_owned()),
        _ => Some(format!("This line wins for: {}.", listing(won.iter().map(|profile| &profile.name), "and"))),
    }
}

fn offered(binding: Binding<'_>, project: Option<usize>) -> impl Iterator<Item = &Profile> {
    let profiles = &binding.home.profiles;
    profiles.all().iter().filter(move |profile| {
        profile.is_offered()
            && profiles.find(&profile.name, project).is_some_and(|holder| std::ptr::eq(holder, *profile))
    })
}

struct Census<'a> {
    field: FieldIndex,
    groups: Vec<Group<'a>>,
    /// By winner and status.
    indexes: BTreeMap<(Option<Span>, &'static str), usize>,
    classes: Vec<Vec<&'a Profile>>,
}

struct Group<'a> {
    sample: Binding<'a>,
    classes: BTreeSet<usize>,
    models: BTreeSet<&'a str>,
    any_model: bool,
    positions: BTreeSet<Position>,
}

impl<'a> Census<'a> {
    fn position(&mut self, base: Binding<'a>, profiles: &[&'a Profile]) {
        let (field, position, models) = (self.field, base.position, &base.home.config.models.all);
        let intent = base.registry.index_of(INTENT).filter(|_| base.registry.fields()[field].id == REPLY_STYLE);
        let touches = |layer: Option<&Layer>| {
            layer.is_some_and(|layer| {
                [Some(field), intent].into_iter().flatten().any(|field| layer.defines(field, position))
            })
        };
        let overlaid: Vec<usize> =
            (0..models.len()).filter(|&model| models[model].replacing_overlay(position).is_some()).collect();
        let is_special = |&model: &usize| {
            touches(models[model].layer.as_deref())
                || touches(models[model].recipe.as_ref().map(|recipe| &recipe.package.layer))
        };
        let special: Vec<usize> = (0..models.len()).filter(is_special).chain(overlaid.iter().copied()).collect();
        let with = |profile: &'a Profile| Binding { profile, executor: profile.executor(), ..base };

        let mut open: BTreeMap<_, Vec<&Profile>> = BTreeMap::new();
        for &profile in profiles {
            let binding = with(profile);
            let entries = profile
                .stack
                .iter()
                .flat_map(|own| &own.entries)
                .filter(|entry| entry.applies && touches(entry.layer.as_deref()));
            let mut own: Vec<Binding> = entries.map(|entry| binding.for_entry(entry)).collect();
            if sets_field(binding, field) {
                own.push(binding);
                own.extend(overlaid.iter().map(|&model| binding.on_model(Some(model))));
            } else {
                // A profile with an entry for the field differs from its class on that model, so it stands alone.
                let alone = (!own.is_empty()).then_some(profile.span());
                open.entry((profile.replaces_prompt(), binding.is_native(), binding.obstacle(field).is_some(), alone))
                    .or_default()
                    .push(profile);
            }
            self.count(vec![profile], own);
            for lease in profile.leases.iter().filter(|_| position == Position::Sub) {
                let child = base.home.profiles.leased(profile, lease);
                let leased =
                    |entry: &'a ModelEntry| Binding { lease: Some((profile, lease)), ..with(child).for_entry(entry) };
                self.count(
                    vec![child],
                    lease
                        .entries
                        .iter()
                        .filter(|entry| entry.applies && touches(entry.layer.as_deref()))
                        .map(leased)
                        .collect(),
                );
            }
        }
        for class in open.into_values() {
            let binding = with(class[0]);
            self.count(
                class,
                [binding].into_iter().chain(special.iter().map(|&model| binding.on_model(Some(model)))).collect(),
            );
        }
    }

    fn count(&mut self, class: Vec<&'a Profile>, bindings: Vec<Binding<'a>>) {
        for binding in bindings {
            let status = binding.obstacle(self.field).map_or("effective", |obstacle| obstacle.status().id());
            let index = *self
                .indexes
                .entry((binding.winner(self.field).map(|winner| winner.value.key), status))
                .or_insert(self.groups.len());
            if index == self.groups.len() {
                self.groups.push(Group {
                    sample: binding,
                    classes: BTreeSet::new(),
                    models: BTreeSet::new(),
                    any_model: false,
                    positions: BTreeSet::new(),
                });
            }
            let group = &mut self.groups[index];
            group.classes.insert(self.classes.len());
            group.models.extend(binding.model_name);
            group.any_model |= binding.model_name.is_none();
            group.positions.insert(binding.position);
        }
        self.classes.push(class);
    }
}
