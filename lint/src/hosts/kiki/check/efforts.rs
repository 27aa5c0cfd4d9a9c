//! A thinking effort that its model does not list in `support_efforts`.

use super::routes;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::{pinned_model, table_at, text_at, texts_at};
use crate::hosts::kiki::profile::{ModelEntry, Profile};
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::{Table, Text};
use crate::wording::{all_of, code};
use crate::{Fault, Span, Workspace, rules, say};

/// Where a model, its `overrides` or its Recipe can set an effort.
const IN_A_MODEL: &[&[&str]] = &[
    &["default_effort"],
    &["parameters", "thinking_effort"],
    &["usage", "main", "thinking_effort"],
    &["usage", "independent", "thinking_effort"],
    &["overrides", "default_effort"],
];

pub fn check(_: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut checker = Checker { home, faults: Vec::new() };
    for model in excerpt.models() {
        for effort in IN_A_MODEL.iter().filter_map(|path| text_at(&model.table, path)) {
            checker.effort(effort, model, None);
        }
    }
    for (profile, own) in &excerpt.profiles {
        checker.pinned(&own.table, Some(profile));
        checker.entries(&own.entries, Some(profile));
        for lease in profile.own_leases() {
            let child = home.profiles.child(profile, lease);
            checker.pinned(&lease.table, child);
            checker.entries(&lease.entries, child);
        }
    }
    for route in routes::judged(home) {
        checker.pinned(&route.table, home.profiles.find(&route.profile, route.standing.project));
    }
    for persona in home.personas.all.iter().filter(|persona| persona.is_read()) {
        let profile = persona.table.text("profile").and_then(|name| home.profiles.find(name.trim(), None));
        checker.pinned(&persona.table, profile);
    }
    checker.faults.into()
}

struct Checker<'a> {
    home: &'a Home,
    faults: Vec<Fault>,
}

impl Checker<'_> {
    /// The effort in `table`, which runs `profile` on the model that either of them pins.
    fn pinned(&mut self, table: &Table, profile: Option<&Profile>) {
        let Some(effort) = table.text("thinking_effort") else { return };
        let pinning =
            if table.get("model_alias").is_some() { Some(table) } else { profile.and_then(Profile::frontmatter) };
        let models = &self.home.config.models;
        if let Some(model) = pinning.and_then(pinned_model).and_then(|pin| models.index_of(&pin)) {
            self.effort(effort, &models.all[model], profile);
        }
    }

    fn entries(&mut self, entries: &[ModelEntry], profile: Option<&Profile>) {
        for entry in entries {
            if let (Some(effort), Some(model)) = (entry.table.text("thinking_effort"), entry.model) {
                self.effort(effort, &self.home.config.models.all[model], profile);
            }
        }
    }

    fn effort(&mut self, effort: &Text, model: &Model, profile: Option<&Profile>) {
        let word = effort.trim().to_lowercase();
        let is_open = model.unresolved_recipe.is_some()
            || profile.is_some_and(|profile| !profile.is_native() || profile.unresolved_recipe.is_some());
        if is_open || matches!(word.as_str(), "" | "on" | "off") {
            return;
        }
        // The layers from the highest. The first that has the list gives it.
        let of_recipes = [profile.and_then(|profile| profile.recipe.as_ref()), model.recipe.as_deref()];
        let [of_profile, of_model] = of_recipes.map(|recipe| recipe?.package.declaration.model.as_ref());
        let layers = [of_profile, table_at(&model.table, &["overrides"]), of_model, Some(&model.table)];
        let Some(table) =
            layers.into_iter().flatten().find(|table| table.get_in_either_case("support_efforts").is_some())
        else {
            return;
        };
        let listed: Vec<Text> = texts_at(table, &["support_efforts"]).cloned().collect();
        if !listed.is_empty() && listed.iter().all(|known| known.trim().to_lowercase() != word) {
            let near = nearest(&word, &listed);
            let cause = Unlisted { effort: effort.clone(), model: model.key.clone(), listed, near };
            self.faults.push(Fault::new(&rules::UNKNOWN_EFFORT, effort.span, cause));
        }
    }
}

#[derive(Debug)]
struct Unlisted {
    effort: Text,
    model: Text,
    listed: Vec<Text>,
    near: Option<Near>,
}

impl Cause for Unlisted {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let advice = did_you_mean(self.near.as_ref());
        Wording::new(say!(
            "The model {model} does not list the effort {effort}, so an agent that gets it fails to start.",
            model = code(&self.model),
            effort = code(&self.effort)
        ))
        .and(advice.unwrap_or_else(|| say!("Its efforts are {efforts}.", efforts = all_of(&self.listed))))
        .label(self.listed[0].span, say!("its efforts"))
        .fix(self.near.as_ref().map(|near| self.effort.replace_with(&near.name)))
    }
}
