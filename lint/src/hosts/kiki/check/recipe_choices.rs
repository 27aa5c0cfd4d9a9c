//! `recipe_options`: choices that reach no Recipe, that no Recipe declares, or that make one fail.

use promptls_schemas::kiki::recipe::ID;
use rustc_hash::{FxHashMap, FxHashSet};

use super::recipe_patches::{Problem, Trigger};
use super::unknown_options::UnknownOption;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::profile::{ModelEntry, Profile};
use crate::hosts::kiki::recipe::{BoundRecipe, Choices, Declaration, Outlines};
use crate::syntax::{Entry, Table, Text};
use crate::{Fault, FileId, Severity, Span, Workspace, limits, phrase, rules, say};

/// How many of the models' Recipes a profile's choices are tried on.
const MOST_RECIPES_TRIED: usize = 64;

pub fn check(_: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut checker = Checker { home, outlines: FxHashMap::default(), faults: Vec::new() };
    for model in excerpt.models() {
        if let Some(options) = model.table.entry_in_either_case("recipe_options") {
            let recipes = model.recipe.iter().map(|recipe| Reached { recipe, below: Vec::new() }).collect();
            let is_known = !model.table.damaged && (model.recipe.is_some() || !has_recipe_key(&model.table));
            checker.options(options, &Reach { recipes, is_known }, Owner::Model);
        }
    }
    let mut any_model = None;
    for (profile, own) in excerpt.profiles.iter().filter(|(profile, _)| profile.is_native()) {
        if let Some(options) = own.table.entry("recipe_options") {
            if has_recipe_key(&own.table) {
                let recipes = profile.recipe.iter().map(|recipe| Reached { recipe, below: Vec::new() }).collect();
                checker.options(options, &Reach { recipes, is_known: profile.recipe.is_some() }, Owner::Profile);
            } else if !own.table.damaged {
                checker.options(options, any_model.get_or_insert_with(|| Reach::of_any_model(home)), Owner::Profile);
            }
        }
        checker.entries(&own.entries, Some(profile));
    }
    for (profile, _) in &excerpt.profiles {
        for lease in profile.own_leases() {
            checker.entries(&lease.entries, home.profiles.child(profile, lease));
        }
    }
    checker.faults.into()
}

fn has_recipe_key(table: &Table) -> bool {
    table.get("recipe").is_some()
}

/// The Recipes that one `recipe_options` applies to.
struct Reach<'a> {
    recipes: Vec<Reached<'a>>,
    /// No other Recipe can be among them.
    is_known: bool,
}

struct Reached<'a> {
    recipe: &'a BoundRecipe,
    /// The choices that it gets from lower layers, from the lowest.
    below: Vec<&'a Table>,
}

impl<'a> Reach<'a> {
    /// A profile that names no Recipe gives its choices to that of whichever model it runs on.
    fn of_any_model(home: &'a Home) -> Reach<'a> {
        let mut reach = Reach { recipes: Vec::new(), is_known: home.config.is_complete && !home.config.table.damaged };
        let mut packages = FxHashSet::default();
        for model in &home.config.models.all {
            reach.is_known &= model.unresolved_recipe.is_none();
            if let Some(recipe) = model.recipe.as_deref()
                && (packages.insert(recipe.package.file) || reach.recipes.len() < MOST_RECIPES_TRIED)
            {
                reach.recipes.push(Reached { recipe, below: recipe.options.iter().collect() });
            }
        }
        reach
    }

    fn of_entry(model: &'a Model, profile: &'a Profile) -> Reach<'a> {
        let mut recipes = Vec::new();
        if let Some(recipe) = &profile.recipe {
            recipes.push(Reached { recipe, below: recipe.options.iter().collect() });
        }
        if let Some(recipe) = model.recipe.as_deref() {
            let steering = profile.frontmatter().filter(|keys| !has_recipe_key(keys));
            let below = recipe.options.iter().chain(steering.and_then(|keys| keys.table("recipe_options"))).collect();
            recipes.push(Reached { recipe, below });
        }
        let is_damaged = model.table.damaged || profile.frontmatter().is_some_and(|keys| keys.damaged);
        Reach {
            recipes,
            is_known: model.unresolved_recipe.is_none() && profile.unresolved_recipe.is_none() && !is_damaged,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Owner {
    Model,
    Profile,
    Entry,
}

struct Checker<'a> {
    home: &'a Home,
    /// By manifest, each with the patches that fail under the defaults.
    outlines: FxHashMap<FileId, (Outlines<'a>, FxHashSet<Span>)>,
    faults: Vec<Fault>,
}

impl<'a> Checker<'a> {
    fn entries(&mut self, entries: &'a [ModelEntry], profile: Option<&'a Profile>) {
        let Some(profile) = profile.filter(|profile| profile.is_native()) else { return };
        for entry in entries.iter().filter(|entry| entry.applies) {
            if let (Some(options), Some(model)) = (entry.table.entry("recipe_options"), entry.model) {
                self.options(options, &Reach::of_entry(&self.home.config.models.all[model], profile), Owner::Entry);
            }
        }
    }

    fn options(&mut self, entry: &Entry, reach: &Reach<'a>, owner: Owner) {
        let Some(options) = entry.value.as_table() else { return };
        let chosen = || Choices::written_in(options).filter(|(id, _)| (ID.test)(id)).take(limits::FINDINGS_SOUGHT);
        if reach.recipes.is_empty() {
            if reach.is_known && chosen().next().is_some() {
                self.faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, entry.key.span, NoRecipe(owner)));
            }
            return;
        }
        let declarations: Vec<&Declaration> =
            reach.recipes.iter().map(|reached| &reached.recipe.package.declaration).collect();
        if reach.is_known && declarations.iter().all(|declaration| declaration.is_complete) {
            for (id, _) in
                chosen().filter(|(id, _)| declarations.iter().all(|declaration| declaration.option(id).is_none()))
            {
                let cause = UnknownOption::new(id, &declarations, phrase!("Kiki ignores this choice"));
                self.faults.push(Fault::new(&rules::UNKNOWN_OPTION, id.span, cause).with_severity(Severity::Warning));
            }
        }
        for reached in reach.recipes.iter().take(MOST_RECIPES_TRIED) {
            self.patches(options, reached);
        }
    }

    /// Reports the patches that fail with `options` and not without them.
    fn patches(&mut self, options: &Table, reached: &Reached<'a>) {
        let package = &reached.recipe.package;
        let declaration = &package.declaration;
        if !declaration.is_complete {
            return;
        }
        let (outlines, failing) = self.outlines.entry(package.file).or_insert_with(|| {
            let outlines = Outlines::of(declaration);
            let misses = outlines.misses(&Choices::new(declaration, []), |_| false);
            (outlines, misses.into_iter().map(|miss| miss.section.span).collect())
        });
        if outlines.is_empty() {
            return;
        }
        let before = Choices::from_tables(declaration, reached.below.iter().copied());
        let changes = |(id, value): &(&Text, bool)| {
            declaration.option_index(id).is_some_and(|option| before.is_on(option) != *value)
        };
        let Some((first_change, _)) = Choices::written_in(options).find(changes) else { return };
        let after = Choices::from_tables(declaration, reached.below.iter().copied().chain([options]));
        let mut misses = outlines.misses(&after, |section| failing.contains(&section));
        if !misses.is_empty() && !reached.below.is_empty() {
            let earlier = outlines.misses(&before, |section| failing.contains(&section));
            misses.retain(|miss| earlier.iter().all(|known| known.section.span != miss.section.span));
        }
        for miss in misses {
            let choice = options.entry(&declaration.options[miss.option].id).map_or(first_change, |choice| &choice.key);
            self.faults.push(Problem::Section { miss, once: None }.moved_to(choice.span, Trigger::Choice));
        }
    }
}

#[derive(Debug)]
struct NoRecipe(Owner);

impl Cause for NoRecipe {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        Wording::new(match self.0 {
            Owner::Model => say!(
                "`recipe_options` applies only to a `recipe` beside it, and there is none. Name the Recipe here, or move the choices to where it is named."
            ),
            Owner::Profile => say!(
                "`recipe_options` applies to the profile's Recipe, or else to its model's, and neither it nor any model names one. Name the Recipe, or remove the choices."
            ),
            Owner::Entry => say!(
                "`recipe_options` applies to the Recipes of the profile and of this model, and neither names one. Name the Recipe, or remove the choices."
            ),
        })
        .fix(fixes::remove(workspace, span, "recipe_options"))
    }
}
