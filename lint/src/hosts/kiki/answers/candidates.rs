//! What could be written in place of a name in Kiki's files.

use promptls_schemas::kiki::SKILLS;
use promptls_schemas::kiki::vocabulary::{EFFORTS, REQUEST_PARAMETERS, TOOLS, VARIABLES};
use promptls_schemas::shape::Meaning;
use rustc_hash::FxHashSet;

use super::descriptions::{describe_model, describe_option, describe_profile, describe_provider, describe_recipe};
use super::referents;
use crate::hosts::Candidate;
use crate::hosts::family::{skills, tools, variables};
use crate::hosts::kiki::resolve::Binding;
use crate::locale::translate;
use crate::mention::Mention;
use crate::wording::code;
use crate::{paths, say};

pub fn candidates(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let mut found = match mention.meaning {
        // A header can go on with a model that is defined elsewhere, but an alias is always a new name.
        Meaning::Model if !mention.declares || mention.keys().count() <= 2 => models(plain, mention),
        _ if mention.declares => Vec::new(),
        Meaning::FieldId => fields(plain),
        Meaning::Variable => variables(plain, mention),
        Meaning::Tool => tools::candidates(&TOOLS, &plain.workspace.settings),
        Meaning::Skill => plain.home.skills.candidates(plain.workspace),
        Meaning::Agent => agents(plain, mention),
        Meaning::Persona => personas(plain),
        Meaning::Provider => providers(plain),
        Meaning::Recipe => recipes(plain, mention),
        Meaning::RecipeOption => {
            let options =
                referents::packages_at(plain, mention).into_iter().flat_map(|package| &package.declaration.options);
            options.map(|option| Candidate::new(&*option.id, describe_option(option))).collect()
        }
        Meaning::PatchTarget => patch_targets(plain, mention),
        Meaning::Section => sections(plain, mention),
        Meaning::Effort => efforts(plain, mention),
        Meaning::RequestParameter => {
            REQUEST_PARAMETERS.iter().map(|&(name, description)| Candidate::new(name, translate(description))).collect()
        }
        _ => Vec::new(),
    };
    let mut seen = FxHashSet::default();
    found.retain(|candidate| seen.insert(candidate.name.clone()));
    found
}

fn models(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let models = &plain.home.config.models;
    let named = models
        .names()
        .filter_map(|name| Some(Candidate::new(name, describe_model(&models.all[models.index_of(name)?]))));
    let mut found: Vec<Candidate> = named.collect();
    if mention.keys().next_back() == Some("model_alias")
        && plain.home.personas.in_file(mention.name.span.file).is_none()
    {
        found.push(Candidate::new("inherit", say!("The caller's model.")));
    }
    found
}

fn fields(plain: Binding) -> Vec<Candidate> {
    let offered = plain.registry.fields().iter().filter(|field| field.replacement.is_none() && field.overridable);
    let candidates = offered.map(|field| Candidate {
        placeholders: field.required.clone(),
        ..Candidate::new(
            field.id.as_str(),
            say!("{id} {does}.", id = code(&field.id), does = translate(&field.summary)),
        )
    });
    candidates.collect()
}

fn variables(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = variables::candidates(&VARIABLES).collect();
    match referents::field_at(plain, mention) {
        Some(field) => found.retain(|candidate| field.variables.contains(&candidate.name)),
        None if referents::is_in_skill(plain, mention) => return skills::skill_variable_candidates(&SKILLS),
        None => {}
    }
    if !plain.home.packages.contains_key(&mention.name.span.file) {
        let custom = plain.home.config.variable_names();
        found.extend(custom.map(|name| Candidate::new(name, say!("Defined in `[prompt.variables]`."))));
    }
    found
}

fn agents(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let profiles = &plain.home.profiles;
    if mention.keys().next_back() == Some("routes") {
        let describe = |profile: &str| say!("A route of the profile {name}.", name = code(profile));
        return profiles
            .routes
            .iter()
            .map(|route| Candidate::new(route.id.as_str(), describe(&route.profile)))
            .collect();
    }
    let project = referents::project_of(plain, mention.name.span.file);
    let holders = profiles.names().filter_map(|name| profiles.find(name, project));
    holders.map(|profile| Candidate::new(profile.name.as_str(), describe_profile(profile))).collect()
}

fn personas(plain: Binding) -> Vec<Candidate> {
    let loaded = plain.home.personas.all.iter().filter(|persona| persona.loads());
    let candidates = loaded.map(|persona| {
        let name = code(persona.table.text("name").map_or("", |name| name));
        Candidate::new(persona.id.as_str(), say!("The persona {name}.", name))
    });
    candidates.collect()
}

fn providers(plain: Binding) -> Vec<Candidate> {
    let names = plain.home.config.providers();
    names.map(|name| Candidate::new(&**name, describe_provider(plain, name))).collect()
}

/// Each Recipe that was found, by its path from here.
fn recipes(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let (file, mut found) = (mention.name.span.file, Vec::new());
    let base = referents::base_folder(plain, mention).map(|base| plain.workspace.real_path(&base));
    for package in
        plain.home.packages.values().filter(|package| !package.is_installed && !package.chain.contains(&file))
    {
        let manifest = plain.workspace.document(package.file).path.clone();
        let target =
            if paths::name(&manifest) == "recipe.toml" { manifest.parent().unwrap_or(&manifest) } else { &manifest };
        if let Some(base) = &base {
            found.push(Candidate::new(paths::relative(base, target, true), describe_recipe(plain, package)));
        }
    }
    found.sort_by(|left, right| left.name.cmp(&right.name));
    if !plain.home.packages.contains_key(&file) {
        found.push(Candidate::new("off", say!("No Recipe on this layer.")));
    }
    found
}

/// The slots that the Recipe declares, which are all that an option can edit.
fn patch_targets(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let Some(package) = plain.home.packages.get(&mention.name.span.file) else { return Vec::new() };
    let mut found = Vec::new();
    for (branch, content) in package.declaration.contents() {
        let slots = content.slots.iter().filter(|(_, slot)| slot.sources.is_some());
        found.extend(slots.map(|(name, _)| Candidate::new(format!("{branch}.{name}"), say!("A slot of this Recipe."))));
    }
    found
}

fn sections(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let Some(package) = plain.home.packages.get(&mention.name.span.file) else { return Vec::new() };
    let target = referents::patch_target(plain, mention).unwrap_or_else(|| "common.system".to_owned());
    let description = say!("A heading in {slot}.", slot = code(&target));
    package.declaration.titles(&target).into_iter().map(|title| Candidate::new(title, description.clone())).collect()
}

/// Those that the model lists, or else the usual words.
fn efforts(plain: Binding, mention: &Mention) -> Vec<Candidate> {
    let owner = referents::owner_at(plain, mention);
    let listed = owner.map(Binding::supported_efforts).unwrap_or_default();
    if listed.is_empty() {
        return EFFORTS
            .iter()
            .map(|&effort| Candidate::new(effort, say!("An effort that many models take.")))
            .collect();
    }
    listed.into_iter().map(|effort| Candidate::new(effort, say!("An effort that this model lists."))).collect()
}
