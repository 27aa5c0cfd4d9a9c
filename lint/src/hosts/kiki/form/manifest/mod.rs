//! All that the text of a Recipe's manifest shows by itself.

mod sources;
mod values;

use promptls_schemas::kiki::RECIPE;

use super::fields::Misfiled;
use super::templates::Template;
use super::{fields, paths};
use crate::hosts::kiki::keys::{entries_in, tables_in, with_branches};
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{self, Node, Table};
use crate::{Document, Fault, Settings, shape};

/// Whether Kiki's parser takes the manifest. It has no error that Kiki forgives.
pub fn is_accepted(document: &Document) -> bool {
    !faults(document).iter().any(Fault::is_error)
}

pub fn faults(document: &Document) -> &[Fault] {
    let faults: &Vec<Fault> = document.cached(|document| {
        let root = syntax::parse(document, RECIPE.syntax).table();
        let mut faults = shape::verdict(document, &RECIPE).faults.clone();
        faults.extend(values::check(document, &root));
        faults.extend(sources::check(&root));
        for content in root.table("prompts").into_iter().flat_map(with_branches) {
            faults.extend(check_fields(content, &document.settings));
        }
        for hook in tables_in(&root, "hooks") {
            let written = hook.text("root").into_iter().chain(hook.items("files").iter().filter_map(Node::as_text));
            faults.extend(written.filter_map(|path| paths::check(path, paths::package_flaw, RECIPE.refusal)));
        }
        faults
    });
    faults
}

/// Kiki checks every value of a Recipe, whether or not it wins.
fn check_fields(content: &Table, settings: &Settings) -> Vec<Fault> {
    let registry = Registry::of(settings);
    let mut faults = fields::check(content, registry, RECIPE.refusal);
    for entry in entries_in(content, "fields") {
        if let (Some(field), Some(text)) = (registry.get(&entry.key), entry.value.as_text()) {
            faults.extend(Template::in_recipe(field, entry.key.span, text).check(settings).faults);
        }
    }
    for Misfiled { field, key, text } in fields::misfiled(content, registry) {
        faults.extend(Template::in_recipe(&registry.fields()[field], key, text).check(settings).faults);
    }
    faults
}
