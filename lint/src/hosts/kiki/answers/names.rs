//! What the names in Kiki's files refer to, and what could be written in their place.

use std::path::PathBuf;

use promptls_schemas::kiki::config::is_identifier;
use promptls_schemas::kiki::recipe::ID;
use promptls_schemas::kiki::vocabulary::{TOOLS, VARIABLES};
use promptls_schemas::kiki::{RECIPE, SKILLS};
use promptls_schemas::shape::Meaning;

use crate::explain::{Explanation, Link};
use crate::hosts::family::{agent_files, body, skills, tools};
use crate::hosts::kiki::config::is_reserved;
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::profile::Profile;
use crate::hosts::kiki::recipe::{BoundRecipe, Declaration};
use crate::hosts::kiki::registry::Field;
use crate::hosts::kiki::registry::Registry;
use crate::hosts::{Candidate, Referent};
use crate::mention::Mention;
use crate::wording::{code, count};
use crate::{FileId, Workspace, paths, syntax};

pub fn resolve(workspace: &Workspace, home: &Home, mention: &Mention) -> Option<Referent> {
    let (file, name) = (mention.name.span.file, mention.name.trim());
    let at = |definition, description: String| Some(Referent { definition, description, value: None });
    match mention.meaning {
        Meaning::Variable => variable(workspace, home, mention),
        Meaning::Tool => tools::describe(&TOOLS, name),
        Meaning::Skill => home.skills.referent(workspace, file, name),
        Meaning::Model => home
            .config
            .models
            .resolve(name)
            .and_then(|(model, span)| at(Some(span), describe_model(&home.config.models.all[model]))),
        Meaning::Agent => {
            let own = home.profiles.in_file(file);
            let leased = own.and_then(|own| {
                own.leases
                    .iter()
                    .find(|lease| lease.name.value == name && lease.child.is_some())
                    .map(|lease| home.profiles.leased(own, lease))
            });
            let profile = own
                .filter(|_| mention.declares)
                .or(leased)
                .or_else(|| home.profiles.find(name, project_of(workspace, home, Some(file))))?;
            at(profile.span(), describe_profile(profile))
        }
        Meaning::Recipe => {
            let package = bound(home, mention)
                .map(|bound| bound.package.file)
                .or_else(|| home.packages.get(&file)?.chain.get(1).copied())?;
            let (package, document) = (home.packages.get(&package)?, workspace.document(package));
            let name = syntax::parse(&document, RECIPE.syntax)
                .table()
                .text("name")
                .filter(|_| !package.is_installed)
                .map(code);
            let title = name.map_or("An installed Recipe".to_owned(), |name| format!("The Recipe {name}"));
            at(
                Some(document.span(0..0)),
                format!("{title}, with {}.", count(package.declaration.options.len(), "option")),
            )
        }
        Meaning::RecipeOption => {
            // A child that redefines an option still means its ancestor's, so the first declaration stands for both.
            let package = bound(home, mention).map(|bound| &bound.package).or(home.packages.get(&file))?;
            let first =
                package.chain.iter().rev().find_map(|ancestor| home.packages.get(ancestor)?.declaration.option(name));
            let option = package.declaration.option(name)?;
            at(Some(first.unwrap_or(option).id.span), describe_option(&option.name, option.default))
        }
        Meaning::Section => {
            let target = patch_target(workspace, mention)?;
            at(Some(declaration(home, mention)?.heading(&target, name)?), format!("A heading in {}.", code(target)))
        }
        Meaning::Path => {
            let path = workspace.settings.expand(&base_folder(workspace, home, mention)?, &name.replace('\\', "/"))?;
            let place = workspace.find(&path)?;
            let definition = place.is_file().then(|| workspace.read(&place).span(0..0));
            at(definition, format!("Resolves to {}.", code(workspace.settings.show(&path))))
        }
        _ => None,
    }
}

pub fn candidates(workspace: &Workspace, home: &Home, mention: &Mention) -> Vec<Candidate> {
    let file = mention.name.span.file;
    match mention.meaning {
        Meaning::Model if mention.declares && mention.keys().count() > 2 => Vec::new(),
        Meaning::Model => {
            let models = &home.config.models;
            let named = models
                .names()
                .filter_map(|name| Some(Candidate::new(name, describe_model(&models.all[models.index_of(name)?]))));
            let inherit = (mention.keys().next_back() == Some("model_alias"))
                .then(|| Candidate::new("inherit", "The caller's model."));
            named.chain(inherit).collect()
        }
        _ if mention.declares => Vec::new(),
        Meaning::FieldId => {
            let offered = Registry::of(&workspace.settings)
                .fields()
                .iter()
                .filter(|field| field.replacement.is_none() && field.overridable);
            offered
                .map(|field| Candidate {
                    placeholders: field.required.clone(),
                    ..Candidate::new(field.id.as_str(), sentence(&field.summary))
                })
                .collect()
        }
        Meaning::Variable => {
            let custom =
                home.config.variable_names().map(|name| Candidate::new(name, "Defined in `[prompt.variables]`."));
            match field_at(workspace, mention) {
                Some(field) => {
                    let own = field
                        .variables
                        .iter()
                        .map(|name| Candidate::new(name, VARIABLES.describe(name).unwrap_or_default()));
                    own.chain(custom.filter(|_| !home.packages.contains_key(&file))).collect()
                }
                None if is_skill(workspace, home, mention) => skills::skill_variable_candidates(&SKILLS),
                None => body::variable_candidates(&VARIABLES).chain(custom).collect(),
            }
        }
        Meaning::Tool => tools::candidates(&TOOLS, &workspace.settings),
        Meaning::Agent => {
            let project = project_of(workspace, home, Some(file));
            let is_holder = |profile: &&Profile| {
                home.profiles.find(&profile.name, project).is_some_and(|holder| std::ptr::eq(holder, *profile))
            };
            home.profiles
                .all()
                .iter()
                .filter(is_holder)
                .map(|profile| Candidate::new(profile.name.as_str(), describe_profile(profile)))
                .collect()
        }
        Meaning::Recipe if !home.packages.contains_key(&file) => {
            vec![Candidate::new("off", "No Recipe on this layer.")]
        }
        Meaning::RecipeOption => {
            let options = declaration(home, mention).into_iter().flat_map(|declaration| &declaration.options);
            options.map(|option| Candidate::new(&*option.id, describe_option(&option.name, option.default))).collect()
        }
        Meaning::Section => {
            let target = patch_target(workspace, mention).unwrap_or("common.system".to_owned());
            let titles = declaration(home, mention).map(|declaration| declaration.titles(&target)).unwrap_or_default();
            titles.into_iter().map(|title| Candidate::new(title, format!("A heading in {}.", code(&target)))).collect()
        }
        _ => Vec::new(),
    }
}

pub fn base_folder(workspace: &Workspace, home: &Home, mention: &Mention) -> Option<PathBuf> {
    let document = workspace.document(mention.name.span.file);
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
        [key] if key.starts_with("extra") => {
            Some(home.layout.projects[home.layout.working_project(workspace)?].project.clone())
        }
        _ => home.layout.home.clone(),
    }
}

pub fn refuse_name(workspace: &Workspace, home: &Home, mention: &Mention, name: &str) -> Option<String> {
    let fault = match mention.meaning {
        Meaning::Variable if !is_identifier(name) => "is not a variable name: use ASCII letters, digits and `_`",
        Meaning::Variable if is_reserved(name) || VARIABLES.describe(name).is_some() => "is a built-in variable",
        Meaning::Variable if home.config.variable(name).is_some() => "is already a variable",
        Meaning::Model
            if name.trim() != name || name.is_empty() || name.contains(',') || matches!(name, "inherit" | "*") =>
        {
            "cannot be a model's alias"
        }
        Meaning::Model if home.config.models.resolve(name).is_some() => "already names a model",
        Meaning::RecipeOption if !(ID.test)(name) => return Some(format!("{} must be {}.", code(name), ID.expected)),
        Meaning::RecipeOption => {
            let definition = resolve(workspace, home, mention)?.definition?.file;
            let mut heirs = home.packages.values().filter(|package| package.chain.contains(&definition));
            match heirs.any(|package| package.declaration.option(name).is_some()) {
                _ if home.packages.get(&definition)?.is_installed => {
                    return Some("This option belongs to an installed Recipe, which only Kiki may change.".to_owned());
                }
                true => "is already an option of this Recipe",
                false => return None,
            }
        }
        Meaning::Variable | Meaning::Model => return None,
        _ => return Some("Only variables, model aliases and Recipe options can be renamed.".to_owned()),
    };
    Some(format!("{} {fault}.", code(name)))
}

pub fn explain_agent(
    workspace: &Workspace,
    home: &Home,
    name: &str,
    asked_from: Option<FileId>,
) -> Option<Explanation> {
    home.profiles.roster.explain(workspace, name, project_of(workspace, home, asked_from), "names a profile".to_owned())
}

/// A custom variable has a chain too, since each configuration file can define it.
pub fn explain_variable(workspace: &Workspace, home: &Home, name: &str) -> Option<Explanation> {
    let definitions = home.config.files.iter().filter_map(|&file| {
        let document = workspace.document(file);
        let config = syntax::parse(&document, promptls_schemas::Syntax::Toml).table();
        let entry = config.table("prompt")?.table("variables")?.entry(name)?;
        let value = entry.value.as_text().map(|text| text.to_string());
        Some(Link {
            surface: "global",
            label: "`[prompt.variables]`".to_owned(),
            status: crate::explain::Status::Shadowed,
            span: Some(entry.key.span),
            value,
            ..Link::default()
        })
    });
    let mut chain: Vec<Link> = definitions.collect();
    let winner = chain.last_mut()?;
    winner.status = crate::explain::Status::Effective;
    Some(Explanation {
        name: name.to_owned(),
        summary: "fills a placeholder in overrides and profile bodies".to_owned(),
        value: winner.value.clone(),
        chain,
        ..Explanation::default()
    })
}

fn variable(workspace: &Workspace, home: &Home, mention: &Mention) -> Option<Referent> {
    let name = &*mention.name;
    let built_in = match field_at(workspace, mention) {
        _ if mention.declares => None,
        Some(field) => {
            body::describe_variable(&VARIABLES, name).filter(|_| field.variables.iter().any(|allowed| allowed == name))
        }
        None if is_skill(workspace, home, mention) => return skills::describe_skill_variable(&SKILLS, name),
        None => body::describe_variable(&VARIABLES, name),
    };
    built_in.or_else(|| {
        let entry = home.config.variable(name).filter(|_| !home.packages.contains_key(&mention.name.span.file))?;
        let value = entry.value.as_text().map(|text| text.to_string());
        Some(Referent {
            definition: Some(entry.key.span),
            description: "A variable from `[prompt.variables]`.".to_owned(),
            value,
        })
    })
}

/// The field whose value holds `mention`.
fn field_at<'a>(workspace: &'a Workspace, mention: &Mention) -> Option<&'a Field> {
    Registry::of(&workspace.settings).get(mention.keys().next_back()?)
}

fn is_skill(workspace: &Workspace, home: &Home, mention: &Mention) -> bool {
    let file = mention.name.span.file;
    mention.path.is_empty()
        && home.profiles.in_file(file).is_none()
        && !workspace.document(file).path.iter().any(|name| name == ".routes")
}

fn project_of(workspace: &Workspace, home: &Home, file: Option<FileId>) -> Option<usize> {
    file.and_then(|file| home.profiles.in_file(file)?.standing.project)
        .or_else(|| home.layout.working_project(workspace))
}

/// The Recipe of the model or profile that `mention` lies in.
fn bound<'a>(home: &'a Home, mention: &Mention) -> Option<&'a BoundRecipe> {
    let file = mention.name.span.file;
    let model = || home.config.models.index_of(mention.keys().nth(1).filter(|_| home.config.files.contains(&file))?);
    home.profiles
        .in_file(file)
        .map_or_else(|| home.config.models.all[model()?].recipe.as_deref(), |profile| profile.recipe.as_ref())
}

fn declaration<'a>(home: &'a Home, mention: &Mention) -> Option<&'a Declaration> {
    Some(&bound(home, mention).map(|bound| &bound.package).or(home.packages.get(&mention.name.span.file))?.declaration)
}

/// The `slot` beside the `section` at `mention`.
fn patch_target(workspace: &Workspace, mention: &Mention) -> Option<String> {
    let document = workspace.document(mention.name.span.file);
    let root = &syntax::parse(&document, RECIPE.syntax).root;
    mention.nodes(root).filter_map(|node| node.as_table()?.text("slot")).last().map(|slot| slot.to_string())
}

fn describe_model(model: &Model) -> String {
    let part = |words: &str, key: &str| {
        model.table.text(key).map(|text| format!("{words} {}", code(text))).unwrap_or_default()
    };
    format!("The model {}{}{}.", code(&model.key), part(":", "model"), part(" at", "provider"))
}

fn describe_profile(profile: &Profile) -> String {
    profile
        .frontmatter()
        .map_or("A built-in profile.".to_owned(), |keys| agent_files::describe(profile.standing.scope, keys))
}

fn describe_option(name: &str, default: bool) -> String {
    format!("The option {}, {} by default.", code(name), if default { "on" } else { "off" })
}

fn sentence(summary: &str) -> String {
    let mut letters = summary.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
