//! Turns a context, or the place of the cursor, into a binding.

use super::super::Kiki;
use crate::explain::{Answer, Context};
use crate::hosts::kiki::binding::Binding;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::profile::{ModelEntry, Profile};
use crate::hosts::kiki::registry::Registry;
use crate::mention::Mention;
use crate::wording::{code, nearest, suggestion};
use crate::{FileId, Position, Span, Workspace};

impl Kiki {
    /// The binding that a command line asks for. A name that does not exist is an error.
    pub(super) fn binding<'a>(&'a self, workspace: &'a Workspace, context: &'a Context) -> Answer<Binding<'a>> {
        let file = context.agent_file.as_ref().and_then(|path| workspace.read_path(path)).map(|document| document.id);
        let home = file.map_or(self.working_home(), |file| self.home_of(file));
        let name = context.agent.as_deref().unwrap_or("agent");
        let profile = match file {
            Some(file) => home.profiles.in_file(file).ok_or("That file is not a profile that Kiki loads.")?,
            None => home.profiles.find(name, home.layout.working_project(workspace)).ok_or_else(|| {
                format!("No profile is named {}.{}", code(name), suggestion(nearest(name, home.profiles.names()), ""))
            })?,
        };
        let binding = with_settings(workspace, home, profile, context);
        match &context.model {
            Some(name) if binding.model.is_none() && binding.is_native() && home.config.is_complete => Err(format!(
                "No model in config.toml answers to {}.{}",
                code(name),
                suggestion(nearest(name, home.config.models.names()), "")
            )),
            _ => Ok(binding),
        }
    }
}

fn with_settings<'a>(
    workspace: &'a Workspace,
    home: &'a Home,
    profile: &'a Profile,
    context: &'a Context,
) -> Binding<'a> {
    let binding = Binding::new(home, Registry::of(&workspace.settings), profile, context.position.unwrap_or_default());
    let pinned = profile
        .frontmatter()
        .and_then(|keys| keys.text("model_alias"))
        .map(|alias| alias.trim())
        .filter(|alias| *alias != "inherit");
    let model_name = context.model.as_deref().or(pinned).or(home.config.default_model().map(|name| &**name));
    let model = model_name.and_then(|name| home.config.models.index_of(name));
    Binding { model, model_name, executor: context.executor.as_deref().unwrap_or(binding.executor), ..binding }
}

/// The binding that an editor's settings ask for, in `profile` if the file implies one. Stale names are passed over.
pub fn in_editor<'a>(
    workspace: &'a Workspace,
    home: &'a Home,
    profile: Option<&'a Profile>,
    context: &'a Context,
) -> Binding<'a> {
    let named = |name: &str| home.profiles.find(name, home.layout.working_project(workspace));
    let profile = profile
        .or_else(|| named(context.agent.as_deref()?))
        .or_else(|| named("agent"))
        .unwrap_or(&home.profiles.all()[0]);
    let is_main = profile.frontmatter().and_then(|keys| keys.bool("main")).unwrap_or(profile.name == "agent");
    let position = context.position.unwrap_or(if is_main { Position::Main } else { Position::Sub });
    Binding { position, ..with_settings(workspace, home, profile, context) }
}

/// The binding closest to the settings in which the line at `mention` takes part.
pub fn at_mention<'a>(
    workspace: &'a Workspace,
    home: &'a Home,
    mention: &Mention,
    context: &'a Context,
) -> Binding<'a> {
    let span = mention.name.span;
    let keys: Vec<&str> = mention.keys().collect();
    let mut binding = match (home.profiles.in_file(span.file), keys.as_slice()) {
        (Some(profile), _) => in_profile(in_editor(workspace, home, Some(profile), context), span),
        (None, ["models", alias, ..]) if home.config.files.contains(&span.file) => {
            in_editor(workspace, home, None, context).on_model(home.config.models.index_of(alias))
        }
        (None, _) => loading(workspace, home, span.file, context),
    };
    let is_branch = |(index, _): &(usize, &&str)| *index != 1 || keys[0] != "models";
    let branch = keys.iter().enumerate().filter(is_branch).find_map(|(_, key)| Position::from_id(key));
    let only_in =
        binding.registry.get(&mention.name).and_then(|field| field.position).filter(|_| context.position.is_none());
    binding.position = branch.or(only_in).unwrap_or(binding.position);
    let takes_part = |position: Position| {
        binding
            .layers()
            .filter_map(|(_, layer)| layer.part(position))
            .any(|part| part.sources().any(|(_, value)| value.key == span))
    };
    let elsewhere = [binding.position, Position::Sub, Position::Main, Position::Independent]
        .into_iter()
        .find(|&position| takes_part(position));
    Binding { position: elsewhere.unwrap_or(binding.position), ..binding }
}

/// Narrows a profile's binding to the entry or lease that `span` lies in.
fn in_profile(binding: Binding, span: Span) -> Binding {
    let holds = |entry: &&ModelEntry| entry.table.span.contains(span);
    let caller = binding.profile;
    if let Some(entry) = caller.stack.last().and_then(|own| own.entries.iter().find(holds)) {
        return binding.for_entry(entry);
    }
    let Some((lease, entry)) = caller.leases.iter().find_map(|lease| Some((lease, lease.entries.iter().find(holds)?)))
    else {
        return binding;
    };
    let child =
        Binding::new(binding.home, binding.registry, binding.home.profiles.leased(caller, lease), Position::Sub);
    Binding { lease: Some((caller, lease)), ..child.for_entry(entry) }
}

/// The settings' binding if it loads `file`, an override file or a manifest; otherwise the first one that does.
pub fn loading<'a>(workspace: &'a Workspace, home: &'a Home, file: FileId, context: &'a Context) -> Binding<'a> {
    let chosen = in_editor(workspace, home, None, context);
    let lists = |layer: &Layer| {
        layer
            .parts()
            .flat_map(|part| &part.files)
            .any(|listed| listed.file.as_ref().is_some_and(|listed| listed.id == file))
    };
    let loads = |binding: &Binding| {
        let mut recipes = [binding.model_recipe(), binding.profile_recipe()].into_iter().flatten();
        recipes.any(|recipe| recipe.package.chain.contains(&file)) || binding.layers().any(|(_, layer)| lists(layer))
    };
    if !home.override_files.contains(&file) && !home.packages.contains_key(&file) {
        return chosen;
    }
    let on_models = (0..home.config.models.all.len()).map(|model| chosen.on_model(Some(model)));
    let in_profiles = home.profiles.all().iter().flat_map(|profile| {
        let own = in_editor(workspace, home, Some(profile), context);
        let entries = profile
            .stack
            .last()
            .into_iter()
            .flat_map(|own| &own.entries)
            .chain(profile.leases.iter().flat_map(|lease| &lease.entries));
        [own].into_iter().chain(entries.map(move |entry| in_profile(own, entry.alias.span)))
    });
    [chosen].into_iter().chain(on_models).chain(in_profiles).find(loads).unwrap_or(chosen)
}
