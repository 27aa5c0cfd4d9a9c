//! The faults of a loaded home. Each module here is one family of them, and `form` has those of one file's text.

mod agents;
mod dead_ends;
mod efforts;
mod files;
mod incomplete_models;
mod leases;
mod models;
mod old_prompt_keys;
mod personas;
mod providers;
mod recipe_choices;
mod recipe_patches;
mod recipe_references;
mod recipes;
mod request_parameters;
mod routes;
mod space;
mod tools;
mod unknown_options;
mod unlisted;
mod variables;

use promptls_schemas::FileKind;
use promptls_schemas::kiki::vocabulary::VARIABLES;
use promptls_schemas::kiki::{COMMAND, FLAT_SKILL, PERSONA, PROFILE, ROUTE, SKILL, SYSTEM, persona};

use super::excerpt::Excerpt;
use super::form::literals::{self, Verbatim};
use super::form::templates::{Custom, Template};
use super::home::Home;
use super::overrides::Value;
use super::profile::RouteFate;
use super::registry::Registry;
use super::{form, profile};
use crate::hosts::Verdict;
use crate::hosts::family::{frontmatter, literal_placeholders};
use crate::{Document, Workspace, say, syntax};

/// The families whose faults all lie in the configuration.
const OF_CONFIG: &[fn(&Workspace, &Home) -> Verdict] =
    &[old_prompt_keys::check, incomplete_models::check, providers::check];

/// Those that cost too little to be narrowed.
const OF_HOME: &[fn(&Workspace, &Home) -> Verdict] = &[space::check, leases::check, routes::check, personas::check];

const OF_EXCERPT: &[fn(&Workspace, &Excerpt) -> Verdict] = &[
    files::check,
    dead_ends::check,
    variables::check,
    unlisted::check,
    models::check,
    efforts::check,
    request_parameters::check,
    tools::check,
    agents::check,
    recipes::check,
    recipe_patches::check,
    recipe_references::check,
    recipe_choices::check,
];

/// Every fault but those in prose and those that depend on which value wins.
pub fn all(workspace: &Workspace, excerpts: &[Excerpt]) -> Verdict {
    let mut verdict = Verdict::default();
    for excerpt in excerpts {
        for check in OF_EXCERPT {
            verdict.extend(check(workspace, excerpt));
        }
        for check in OF_HOME.iter().chain(if excerpt.has_config { OF_CONFIG } else { &[] }) {
            verdict.extend(check(workspace, excerpt.home));
        }
    }
    verdict
}

/// The faults in the prose of one file.
pub fn body(workspace: &Workspace, home: &Home, document: &Document, kind: &'static FileKind) -> Verdict {
    if [&SKILL, &FLAT_SKILL, &COMMAND].contains(&kind) {
        return home.skills.check_body(workspace, document, kind).into();
    }
    let is_read = match kind {
        _ if *kind == PROFILE || *kind == SYSTEM => home.profiles.in_file(document.id).is_some(),
        _ if *kind == ROUTE => {
            let route = home.profiles.route_in_file(document.id);
            home.config.reads_routes() && route.is_some_and(|route| route.fate != RouteFate::Misplaced)
        }
        _ => *kind == PERSONA && home.personas.in_file(document.id).is_none_or(|persona| persona.is_read()),
    };
    if !is_read {
        return Verdict::default();
    }
    let mut faults = Vec::new();
    if profile::body_facts(document, kind).is_refused {
        faults = form::bodies::refusals(document, kind);
    }
    if *kind == PERSONA {
        let body = &syntax::parse(document, kind.syntax).body;
        faults.extend(literals::in_verbatim_text(body, Verbatim::Persona, Some(&home.config.variables), |name| {
            variables::is_variable(home, name)
        }));
    } else {
        faults.extend(literal_placeholders::check_body(document, kind, &VARIABLES, &home.config.variables));
    }
    faults.into()
}

/// A fingerprint of all that loading and [`all`] read of a file's prose.
pub fn body_facts(homes: &[Home], document: &Document, kind: &'static FileKind) -> Option<u64> {
    if [&SKILL, &FLAT_SKILL, &COMMAND].contains(&kind) {
        return frontmatter::body_facts(document, kind, ());
    }
    // The faults of a file that lacks frontmatter rest on all of its text.
    if ![&PROFILE, &SYSTEM, &ROUTE, &PERSONA].contains(&kind) || frontmatter::is_absent(document, kind) {
        return None;
    }
    let is_too_large = *kind == PERSONA && document.text.len() > persona::FILE_BYTES;
    let body = profile::body_facts(document, kind);
    // Other files learn only whether it embeds the base prompt, and which declared variables it uses or misspells.
    let is_declared = |name: &str| {
        let mut configs = homes.iter().map(|home| &home.config);
        configs.any(|config| config.variable(name).is_some() || config.variables.nearest(name).is_some())
    };
    let variables: Vec<_> = body.variables.iter().filter(|name| *name == "base_prompt" || is_declared(name)).collect();
    frontmatter::body_facts(document, kind, (body.is_refused, variables, is_too_large))
}

/// The faults of one value's template. `wins` says that it wins in some context. A Recipe checks its own values.
pub fn field_value(workspace: &Workspace, home: &Home, value: &Value, wins: bool) -> Verdict {
    if home.packages.contains_key(&value.key.file) {
        return Verdict::default();
    }
    let field = &Registry::of(&workspace.settings).fields()[value.field];
    let custom = if home.config.is_complete { Custom::Known(&home.config.variables) } else { Custom::Unknown };
    let template = Template { field, key: value.key, text: &value.text, custom, always_loses: !wins };
    let found = template.check(&workspace.settings);
    let mut verdict = Verdict::from(found.faults);
    if found.is_partial {
        verdict.skip(value.key.file, no_home());
    }
    if !home.config.variables.all.is_empty() {
        verdict.faults.extend(literals::look_alikes(&value.text, |name| home.config.variable(name).is_some()));
    }
    verdict
}

/// Why a check that needs the home's configuration was skipped.
fn no_home() -> String {
    say!(
        "There is no Kiki home here, so what only it can answer was not checked: models, variables, override files and other profiles."
    )
}

/// Why a path outside the checked folders was not followed.
fn no_home_for_paths() -> String {
    say!("There is no Kiki home here, so paths outside the checked folders were not followed.")
}
