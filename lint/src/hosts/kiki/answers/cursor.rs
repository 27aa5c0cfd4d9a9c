//! What the place of the cursor implies: the subject, and the context in which its line takes part.

use promptls_schemas::shape::Meaning;

use super::context;
use crate::explain::{Answer, Context};
use crate::hosts::kiki::profile::ModelEntry;
use crate::hosts::kiki::resolve::{Binding, Subject};
use crate::mention::Mention;
use crate::{FileId, Position, Span};

pub fn subject_at(plain: Binding, mention: &Mention) -> Option<Subject> {
    let keys: Vec<&str> = mention.keys().collect();
    match (mention.meaning, keys.as_slice()) {
        (Meaning::FieldId, _) => plain.registry.index_of(&mention.name).map(Subject::Field),
        (Meaning::Setting, [.., source, "custom", "steering"] | [.., "steering_sources", source, "mode"]) => {
            Subject::named(&format!("steering_sources.{source}"))
        }
        (Meaning::Setting, [.., "custom", _]) => None,
        (Meaning::Setting, [.., "model_alias"]) => Subject::named("model"),
        (Meaning::Setting, [.., "disallowedTools"]) => Subject::named("tools"),
        (Meaning::Setting, [.., key]) => Subject::of_key(key),
        _ => None,
    }
}

/// The binding for a whole file: the agent that it defines, or one that reads it.
pub fn binding_for_file<'a>(plain: Binding<'a>, file: FileId, settings: &'a Context) -> Answer<Binding<'a>> {
    if let Some(agent) = context::defined_in(plain, file, settings)? {
        return context::complete(agent, settings);
    }
    let chosen = context::complete(context::named(plain, settings)?, settings)?;
    let home = plain.home;
    if !home.override_files.contains(&file) && !home.packages.contains_key(&file) {
        return Ok(chosen);
    }
    let on_models = home.config.models.all.iter().map(|model| chosen.on_model(Some(&model.key)));
    let in_profiles =
        home.profiles.all().iter().filter_map(|profile| context::complete(plain.of_profile(profile), settings).ok());
    let in_profiles = in_profiles.flat_map(|own| {
        let lent = own.profile.leases.iter().map(move |lease| own.leased(lease));
        let for_models = [own]
            .into_iter()
            .chain(lent)
            .flat_map(|agent| agent.particular_models().map(move |name| agent.on_model(Some(name))));
        [own].into_iter().chain(for_models)
    });
    Ok([chosen].into_iter().chain(on_models).chain(in_profiles).find(|binding| reads(*binding, file)).unwrap_or(chosen))
}

fn reads(binding: Binding, file: FileId) -> bool {
    let parts = binding.field_layers().filter_map(|layer| layer.overrides).flat_map(|overrides| overrides.parts());
    let mut listed = parts.flat_map(|part| &part.files).filter_map(|listed| listed.file.as_ref());
    let mut recipes = binding.recipes().filter_map(|layer| layer.recipe);
    listed.any(|listed| listed.id == file) || recipes.any(|recipe| recipe.package.chain.contains(&file))
}

/// The binding closest to the editor's settings in which the line at `mention` takes part.
pub fn binding_at<'a>(
    plain: Binding<'a>,
    mention: &Mention,
    subject: Subject,
    settings: &'a Context,
) -> Answer<Binding<'a>> {
    let span = mention.name.span;
    let keys: Vec<&str> = mention.keys().collect();
    let (mut binding, own_keys) = match keys.as_slice() {
        ["models", alias, below @ ..] if plain.home.config.files.contains(&span.file) => {
            let models = &plain.home.config.models;
            let agent = context::named(plain, settings)?;
            let agent = agent.at(settings.position.unwrap_or_else(|| agent.usual_position()));
            (agent.on_model(models.index_of(alias).map(|index| &*models.all[index].key)), below)
        }
        all => (narrowed(binding_for_file(plain, span.file, settings)?, span, settings.model.as_deref()), all),
    };
    let branch = own_keys.iter().find_map(|key| Position::from_id(key));
    let only_position = match subject {
        Subject::Field(field) if settings.position.is_none() => plain.registry.fields()[field].position,
        _ => None,
    };
    // The model that nothing chose follows the position.
    let follows_position = settings.model.is_none() && binding.model == binding.on_chosen_model(None).model;
    let implies_model = keys.first() == Some(&"models") || keys.contains(&"model_profiles");
    let preferred = branch.or(only_position).unwrap_or(binding.position);
    if binding.caller.is_some() {
        return Ok(binding);
    }
    let takes_part = |binding: &Binding| binding.chain(subject).offers.iter().any(|offer| offer.key == span);
    let mut tried = Vec::new();
    for position in [preferred, Position::Sub, Position::Main, Position::Independent] {
        binding.position = position;
        if follows_position && !implies_model {
            tried.push(binding.on_chosen_model(None));
        }
        tried.push(binding);
    }
    Ok(tried.iter().copied().find(takes_part).unwrap_or(tried[0]))
}

/// Narrows a profile's binding to the entry or the lease that `span` lies in.
pub fn narrowed<'a>(binding: Binding<'a>, span: Span, model: Option<&'a str>) -> Binding<'a> {
    let entry_at = |entries: &'a [ModelEntry]| entries.iter().find(|entry| entry.table.span.contains(span));
    if let Some(entry) = binding.profile.stack.last().and_then(|own| entry_at(&own.entries)) {
        return binding.on_model(Some(&entry.alias));
    }
    let Some(lease) = binding.profile.leases.iter().find(|lease| lease.table.span.contains(span)) else {
        return binding;
    };
    let model = entry_at(&lease.entries).map(|entry| &*entry.alias).or(model);
    binding.leased(lease).on_chosen_model(model)
}
