//! What the names in Kiki's files refer to.

use std::path::PathBuf;

use promptls_schemas::kiki::vocabulary::{REQUEST_PARAMETERS, TOOLS, VARIABLES};
use promptls_schemas::kiki::{RECIPE, SKILLS};
use promptls_schemas::shape::Meaning;

use super::descriptions::{describe_model, describe_option, describe_profile, describe_provider, describe_recipe};
use super::{context, cursor};
use crate::hosts::Referent;
use crate::hosts::family::{skills, tools, variables};
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::profile::Profile;
use crate::hosts::kiki::recipe::Package;
use crate::hosts::kiki::registry::Field;
use crate::hosts::kiki::resolve::Binding;
use crate::locale::translate;
use crate::mention::Mention;
use crate::syntax::Text;
use crate::wording::code;
use crate::{FileId, Span, paths, say, syntax};

pub fn referent(plain: Binding, mention: &Mention) -> Option<Referent> {
    let (workspace, home) = (plain.workspace, plain.home);
    let (file, name) = (mention.name.span.file, mention.name.trim());
    let at = |definition, description: String| Some(Referent { definition, description, ..Referent::default() });
    match mention.meaning {
        Meaning::Variable => variable(plain, mention),
        Meaning::Tool => tools::describe(&TOOLS, name),
        Meaning::Skill => home.skills.referent(workspace, file, name),
        Meaning::Model if is_vendors_model(plain, mention) => None,
        Meaning::Model => {
            let (model, definition) = home.config.models.resolve(name)?;
            at(Some(definition), describe_model(&home.config.models.all[model]))
        }
        Meaning::Provider => {
            at(Some(plain.section("providers")?.entry(name)?.key.span), describe_provider(plain, name))
        }
        Meaning::Agent => match profile_at(plain, mention) {
            Some(profile) => at(definition_of(profile), describe_profile(profile)),
            None => {
                let route = home.profiles.route(name, project_of(plain, file))?;
                at(
                    Some(Span::new(route.file, 0..0)),
                    say!("A route of the profile {name}.", name = code(&route.profile)),
                )
            }
        },
        Meaning::Persona => {
            let persona = home.personas.find(name)?;
            at(Some(Span::new(persona.file, 0..0)), say!("A persona. Its id is the name of its folder."))
        }
        Meaning::Recipe => recipe(plain, mention),
        Meaning::RecipeOption => {
            let packages = packages_at(plain, mention);
            let (package, option) =
                packages.into_iter().find_map(|package| Some((package, package.declaration.option(name)?)))?;
            // A child that redefines an option still means its ancestor's, so the first declaration stands for both.
            let first =
                package.chain.iter().rev().find_map(|ancestor| home.packages.get(ancestor)?.declaration.option(name));
            at(Some(first.unwrap_or(option).id.span), describe_option(option))
        }
        Meaning::Section => {
            let target = patch_target(plain, mention)?;
            let heading = home.packages.get(&file)?.declaration.heading(&target, name)?;
            at(Some(heading), say!("A heading in {slot}.", slot = code(target)))
        }
        Meaning::RequestParameter => {
            let (_, description) = REQUEST_PARAMETERS.iter().find(|(known, _)| *known == name)?;
            at(None, translate(description).to_owned())
        }
        Meaning::Path => {
            let path = workspace.settings.expand(&base_folder(plain, mention)?, &name.replace('\\', "/"))?;
            let place = workspace.find(&path)?;
            let definition = if place.is_file() { Some(workspace.read(&place).span(0..0)) } else { None };
            at(definition, say!("Resolves to {path}.", path = code(workspace.settings.show(&path))))
        }
        _ => None,
    }
}

/// No file writes a persona's id, which is its folder's name. Its `name` key stands for the id, to rename it by.
pub fn persona_mention(home: &Home, file: FileId) -> Option<Mention> {
    let persona = home.personas.in_file(file)?;
    let name = Text::at(persona.table.entry("name")?.key.span, &persona.id);
    Some(Mention { meaning: Meaning::Persona, name, declares: true, path: Vec::new(), value: None })
}

pub fn base_folder(plain: Binding, mention: &Mention) -> Option<PathBuf> {
    let (home, document) = (plain.home, plain.workspace.document(mention.name.span.file));
    let own_folder = document.path.parent()?;
    let keys: Vec<&str> = mention.keys().collect();
    match keys.as_slice() {
        ["hooks", "files"] => {
            let root = &syntax::parse(&document, RECIPE.syntax).root;
            let hook = mention.nodes(root).nth(2).and_then(|hook| hook.as_table()?.text("root"));
            Some(paths::join(own_folder, hook.map_or("", |root| root)))
        }
        _ if home.packages.contains_key(&document.id) => Some(own_folder.to_owned()),
        ["recipe"] => Some(home.profiles.in_file(document.id)?.place()?.parent().to_owned()),
        [.., "source"] => Some(own_folder.to_owned()),
        [key] if key.starts_with("extra") => Some(home.layout.projects[plain.project()?].project.clone()),
        _ => home.layout.home.clone(),
    }
}

/// An external executor's profile names the vendor's models, even where a configured one has the same name.
fn is_vendors_model(plain: Binding, mention: &Mention) -> bool {
    let is_about_children = mention.keys().any(|key| matches!(key, "allowed_subagents" | "spawn_constraints"));
    let profile = plain.home.profiles.in_file(mention.name.span.file);
    !is_about_children && profile.is_some_and(|profile| !plain.of_profile(profile).is_native())
}

/// The profile that the name at `mention` stands for.
pub fn profile_at<'a>(plain: Binding<'a>, mention: &Mention) -> Option<&'a Profile> {
    let (profiles, file, name) = (&plain.home.profiles, mention.name.span.file, mention.name.trim());
    if let Some(own) = profiles.in_file(file) {
        if mention.declares {
            return Some(own);
        }
        if let Some(lease) = own.leases.iter().find(|lease| lease.name.value == name && lease.child.is_some()) {
            return Some(profiles.leased(own, lease));
        }
    }
    profiles.find(name, project_of(plain, file))
}

/// The value of `name`, or the start of a file that gives the profile its name.
fn definition_of(profile: &Profile) -> Option<Span> {
    let name = profile.span()?;
    let is_written = profile.frontmatter()?.text("name").is_some_and(|written| written.span == name);
    Some(if is_written { name } else { Span::new(name.file, 0..0) })
}

fn recipe(plain: Binding, mention: &Mention) -> Option<Referent> {
    let packages = &plain.home.packages;
    let package: &Package = match packages.get(&mention.name.span.file) {
        Some(child) => packages.get(child.chain.get(1)?)?,
        None => {
            let mut layers = owner_at(plain, mention)?.recipes();
            &layers.find(|layer| layer.reference.span == mention.name.span)?.recipe?.package
        }
    };
    Some(Referent {
        definition: Some(Span::new(package.file, 0..0)),
        description: describe_recipe(plain, package),
        ..Referent::default()
    })
}

fn variable(plain: Binding, mention: &Mention) -> Option<Referent> {
    let name = &*mention.name;
    let is_built_in = match field_at(plain, mention) {
        _ if mention.declares => false,
        Some(field) => field.variables.iter().any(|allowed| allowed == name),
        None if is_in_skill(plain, mention) => return skills::describe_skill_variable(&SKILLS, name),
        None => true,
    };
    if is_built_in && let Some(built_in) = variables::describe(&VARIABLES, name) {
        return Some(built_in);
    }
    // A Recipe sees no custom variable.
    if plain.home.packages.contains_key(&mention.name.span.file) {
        return None;
    }
    let entry = plain.home.config.variable(name)?;
    Some(Referent {
        definition: Some(entry.key.span),
        description: say!("A variable from `[prompt.variables]`."),
        value: entry.value.as_text().map(|text| text.to_string()),
    })
}

/// The field whose value holds `mention`.
pub fn field_at<'a>(plain: Binding<'a>, mention: &Mention) -> Option<&'a Field> {
    plain.registry.get(mention.keys().next_back()?)
}

pub fn is_in_skill(plain: Binding, mention: &Mention) -> bool {
    let (profiles, file) = (&plain.home.profiles, mention.name.span.file);
    mention.path.is_empty() && profiles.in_file(file).is_none() && profiles.route_in_file(file).is_none()
}

pub fn project_of(plain: Binding, file: FileId) -> Option<usize> {
    let own = plain.home.profiles.in_file(file).and_then(|profile| profile.standing.project);
    own.or_else(|| plain.project())
}

/// The model, or the agent on its model, whose table holds `mention`.
pub fn owner_at<'a>(plain: Binding<'a>, mention: &Mention) -> Option<Binding<'a>> {
    let (home, span) = (plain.home, mention.name.span);
    if home.config.files.contains(&span.file) {
        let model = &home.config.models.all[home.config.models.index_of(mention.keys().nth(1)?)?];
        return Some(plain.on_model(Some(&model.key)));
    }
    let agent = context::defined_in(plain, span.file, &Default::default()).ok()??;
    Some(cursor::narrowed(agent.at(agent.usual_position()).on_chosen_model(None), span, None))
}

/// The Recipes that a choice of options at `mention` can reach, the nearest first.
pub fn packages_at<'a>(plain: Binding<'a>, mention: &Mention) -> Vec<&'a Package> {
    if let Some(own) = plain.home.packages.get(&mention.name.span.file) {
        return vec![own];
    }
    let Some(owner) = owner_at(plain, mention) else { return Vec::new() };
    let is_entry = mention.keys().any(|key| key == "model_profiles");
    let is_profile = !is_entry && plain.home.profiles.in_file(mention.name.span.file).is_some();
    let names_recipe = owner.profile.frontmatter().is_some_and(|keys| keys.get("recipe").is_some());
    let mut recipes: Vec<_> = owner.profile_recipe().into_iter().collect();
    if !(is_profile && names_recipe) {
        recipes.extend(owner.model_recipe());
    }
    // A profile with no Recipe of its own gives its choices to whichever model it runs on.
    if is_profile && !names_recipe {
        recipes.extend(plain.home.config.models.all.iter().filter_map(|model| model.recipe.as_deref()));
    }
    recipes.into_iter().map(|recipe| &*recipe.package).collect()
}

/// The `slot` beside the `section` at `mention`.
pub fn patch_target(plain: Binding, mention: &Mention) -> Option<String> {
    let document = plain.workspace.document(mention.name.span.file);
    let root = &syntax::parse(&document, RECIPE.syntax).root;
    mention.nodes(root).filter_map(|node| node.as_table()?.text("slot")).last().map(|slot| slot.to_string())
}
