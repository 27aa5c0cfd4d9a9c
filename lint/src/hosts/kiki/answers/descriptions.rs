//! What hover and completion say of a model, a provider, a profile, a Recipe and an option.

use promptls_schemas::kiki::RECIPE;

use crate::hosts::family::agent_files;
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::profile::Profile;
use crate::hosts::kiki::recipe::{Package, RecipeOption};
use crate::hosts::kiki::resolve::Binding;
use crate::wording::code;
use crate::{say, say_count, syntax};

pub fn describe_model(model: &Model) -> String {
    let key = code(&model.key);
    match (model.table.text("model").map(code), model.table.text("provider").map(code)) {
        (Some(id), Some(provider)) => say!("The model {key}: {id} at {provider}.", key, id, provider),
        (Some(id), None) => say!("The model {key}: {id}.", key, id),
        (None, Some(provider)) => say!("The model {key} at {provider}.", key, provider),
        (None, None) => say!("The model {key}.", key),
    }
}

pub fn describe_provider(plain: Binding, name: &str) -> String {
    match plain.section("providers").and_then(|providers| providers.table(name)?.text("type")) {
        Some(kind) => say!("A provider of the type {kind}.", kind = code(kind)),
        None => say!("A provider."),
    }
}

pub fn describe_profile(profile: &Profile) -> String {
    match profile.frontmatter() {
        Some(keys) => agent_files::describe(profile.standing.scope, keys),
        None => say!("A built-in profile."),
    }
}

pub fn describe_recipe(plain: Binding, package: &Package) -> String {
    let options = package.declaration.options.len();
    if package.is_installed {
        return say_count!(
            options,
            "An installed Recipe, with {count} option.",
            "An installed Recipe, with {count} options."
        );
    }
    let manifest = syntax::parse(&plain.workspace.document(package.file), RECIPE.syntax).table();
    let name = code(manifest.text("name").map_or("", |name| name));
    say_count!(
        options,
        "The Recipe {name}, with {count} option.",
        "The Recipe {name}, with {count} options.",
        name = &name
    )
}

pub fn describe_option(option: &RecipeOption) -> String {
    let name = code(&option.name);
    if option.default {
        say!("The option {name}, on by default.", name)
    } else {
        say!("The option {name}, off by default.", name)
    }
}
