//! Why a name cannot be changed to another.

use promptls_schemas::kiki::config::is_identifier;
use promptls_schemas::kiki::profile::{BUILT_IN_PROFILES, NAME};
use promptls_schemas::kiki::vocabulary::VARIABLES;
use promptls_schemas::kiki::{persona, recipe};
use promptls_schemas::shape::{Meaning, Pattern};

use super::referents;
use crate::hosts::kiki::resolve::Binding;
use crate::hosts::kiki::variables::is_reserved;
use crate::locale::translate;
use crate::mention::Mention;
use crate::say;
use crate::syntax::{Node, Table};
use crate::wording::code;

pub fn refusal(plain: Binding, mention: &Mention, name: &str) -> Option<String> {
    match mention.meaning {
        Meaning::Variable => variable(plain, name),
        Meaning::Model => model(plain, mention.name.trim(), name),
        Meaning::Provider => provider(plain, mention.name.trim(), name),
        Meaning::Agent => misfit(name, &NAME).or_else(|| profile(plain, mention, name)),
        Meaning::RecipeOption => misfit(name, &recipe::ID).or_else(|| option(plain, mention, name)),
        Meaning::Persona if plain.home.personas.find(name).is_some() => {
            Some(say!("{name} is already a persona.", name = code(name)))
        }
        Meaning::Persona => misfit(name, &persona::ID),
        _ => Some(say!("Only variables, models, providers, profiles, personas and Recipe options can be renamed.")),
    }
}

fn misfit(name: &str, pattern: &Pattern) -> Option<String> {
    if (pattern.test)(name) {
        return None;
    }
    Some(say!("{name} must be {expected}.", name = code(name), expected = translate(pattern.expected)))
}

fn variable(plain: Binding, name: &str) -> Option<String> {
    if !is_identifier(name) {
        return Some(say!("{name} is not a variable name: use ASCII letters, digits and `_`.", name = code(name)));
    }
    if is_reserved(name) || VARIABLES.describe(name).is_some() {
        return Some(say!("{name} is a built-in variable.", name = code(name)));
    }
    plain.home.config.variable(name).map(|_| say!("{name} is already a variable.", name = code(name)))
}

fn model(plain: Binding, old_name: &str, name: &str) -> Option<String> {
    if name.trim() != name || name.is_empty() || name.contains(',') || matches!(name, "inherit" | "*") {
        return Some(say!("{name} cannot be a model's alias.", name = code(name)));
    }
    if plain.home.config.models.resolve(name).is_some() {
        return Some(say!("{name} already names a model.", name = code(name)));
    }
    let rules = plain.section("model_switch")?.items("rules").iter().filter_map(Node::as_table);
    let lists = rules.flat_map(|rule| ["from_models", "to_models"].map(|key| rule.get_in_either_case(key))).flatten();
    let mut patterns =
        lists.flat_map(Node::one_or_many).filter_map(Node::as_text).filter(|pattern| pattern.contains(['*', '?']));
    let pattern = patterns.find(|pattern| matches_pattern(pattern, old_name) != matches_pattern(pattern, name))?;
    Some(say!(
        "The pattern {pattern} in `[[model_switch.rules]]` matches only one of the two names. Change it first.",
        pattern = code(pattern)
    ))
}

/// `*` stands for any text, and `?` for one character.
fn matches_pattern(pattern: &str, name: &str) -> bool {
    let name: Vec<char> = name.chars().collect();
    // For each length, whether the pattern so far matches that much of the name.
    let mut matched = vec![false; name.len() + 1];
    matched[0] = true;
    for symbol in pattern.chars() {
        let before = std::mem::replace(&mut matched, vec![false; name.len() + 1]);
        for length in 0..=name.len() {
            matched[length] = match symbol {
                '*' => before[length] || (length > 0 && matched[length - 1]),
                _ => length > 0 && before[length - 1] && (symbol == '?' || symbol == name[length - 1]),
            };
        }
    }
    matched[name.len()]
}

fn provider(plain: Binding, old_name: &str, name: &str) -> Option<String> {
    let has_credentials =
        |name: &str| plain.home.config.credential_providers.iter().any(|provider| provider.value == name);
    if name.is_empty() || name.trim() != name {
        return Some(say!("{name} cannot be a provider's name.", name = code(name)));
    }
    if plain.home.config.providers().any(|provider| provider.value == name) {
        return Some(say!("{name} is already a provider.", name = code(name)));
    }
    if has_credentials(old_name) {
        return Some(say!(
            "Kiki keeps credentials under the name {name}, and promptls does not change those.",
            name = code(old_name)
        ));
    }
    None
}

fn profile(plain: Binding, mention: &Mention, name: &str) -> Option<String> {
    let profiles = &plain.home.profiles;
    let Some(profile) = referents::profile_at(plain, mention) else {
        return Some(say!("A route has its id from its folder and its file. Move the file, and change `id` to match."));
    };
    let old_name = code(&profile.name);
    if BUILT_IN_PROFILES.contains(&profile.name.as_str()) {
        return Some(say!(
            "Kiki has a profile of its own named {name}, which would take this one's place.",
            name = old_name
        ));
    }
    if profiles.roster.named(name).next().is_some() {
        return Some(say!("{name} is already a profile.", name = code(name)));
    }
    if profiles.roster.named(&profile.name).count() > 1 {
        return Some(say!(
            "More than one file defines {name}, so a rename would change which of them is used.",
            name = old_name
        ));
    }
    if profiles.routes.iter().any(|route| route.profile == profile.name) {
        return Some(say!("{name} has routes, whose folder and ids hold its name. Move those first.", name = old_name));
    }
    None
}

fn option(plain: Binding, mention: &Mention, name: &str) -> Option<String> {
    let packages = &plain.home.packages;
    let manifest = referents::referent(plain, mention)?.definition?.file;
    if packages.get(&manifest)?.is_installed {
        return Some(say!("This option belongs to an installed Recipe, which only Kiki may change."));
    }
    let (heirs, others): (Vec<_>, Vec<_>) = packages.values().partition(|package| package.chain.contains(&manifest));
    if heirs.iter().any(|package| package.declaration.option(name).is_some()) {
        return Some(say!("{name} is already an option of this Recipe.", name = code(name)));
    }
    // A profile's choice can reach several Recipes, and would then mean this one's option or the other's.
    let old_name = mention.name.trim();
    let is_declared_twice = others.iter().any(|package| package.declaration.option(old_name).is_some());
    if is_declared_twice && has_travelling_choice(plain, old_name) {
        return Some(say!(
            "Another Recipe has an option {name} too, and a profile's choice can reach both.",
            name = code(old_name)
        ));
    }
    None
}

/// Whether a profile chooses `id` other than for its own Recipe alone.
fn has_travelling_choice(plain: Binding, id: &str) -> bool {
    let chooses = |keys: &Table| keys.table("recipe_options").is_some_and(|choices| choices.entry(id).is_some());
    plain.home.profiles.all().iter().any(|profile| {
        let own = profile.stack.iter().flat_map(|layer| &layer.entries);
        let mut entries = own.chain(profile.leases.iter().flat_map(|lease| &lease.entries));
        profile.frontmatter().is_some_and(|keys| keys.get("recipe").is_none() && chooses(keys))
            || entries.any(|entry| chooses(&entry.table))
    })
}
