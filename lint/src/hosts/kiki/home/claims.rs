//! Tells the inventory which files a home has, and which of them names which.

use promptls_schemas::kiki::{CONFIG, OVERRIDE_FILE, PERSONA, PROMPT_TEXT, RECIPE, ROUTE, SPACE};

use super::Home;
use crate::FileId;
use crate::hosts::Inventory;
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::recipe::Package;

/// A file of plain prompt text.
pub struct TextFile {
    pub file: FileId,
    pub named_by: FileId,
}

/// The files of the models' cognition and of the Recipes' slots.
pub fn texts<'a>(config: &'a Config, packages: impl Iterator<Item = &'a Package>) -> impl Iterator<Item = TextFile> {
    let cognition = config.models.cognition_files.iter();
    let cognition =
        cognition.filter_map(|(path, file)| Some(TextFile { file: *file.as_ref().ok()?, named_by: path.file }));
    let slots = packages
        .flat_map(|package| package.own_files.texts.iter().map(|&file| TextFile { file, named_by: package.file }));
    cognition.chain(slots)
}

impl Home {
    pub fn text_files(&self) -> impl Iterator<Item = TextFile> {
        texts(&self.config, self.packages.values().map(|package| &**package))
    }
}

pub fn add_all(home: &Home, inventory: &mut Inventory) {
    add_configuration(home, inventory);
    add_recipes(home, inventory);
    add_profiles(home, inventory);
    for listed in home.layers().flat_map(Layer::listed) {
        if let Some(file) = &listed.file {
            inventory.add(file.id, &OVERRIDE_FILE);
            inventory.refer(listed.path.span.file, file.id);
        }
    }
    for file in home.unlisted.iter().chain(&home.homeless) {
        inventory.add(file.id, &OVERRIDE_FILE);
    }
    for text in home.text_files() {
        inventory.add(text.file, &PROMPT_TEXT);
        inventory.refer(text.named_by, text.file);
    }
    for persona in &home.personas.all {
        inventory.add(persona.file, &PERSONA);
        if let Some(examples) = persona.examples {
            inventory.add(examples, &PROMPT_TEXT);
            inventory.refer(persona.file, examples);
        }
    }
    for other in &home.other_files {
        inventory.add(other.file, other.kind);
    }
    for unread in &home.unread {
        unread.claim(inventory);
    }
}

fn add_configuration(home: &Home, inventory: &mut Inventory) {
    if let Some(file) = home.space.file {
        inventory.add(file, &SPACE);
    }
    for &file in &home.config.files {
        inventory.add(file, &CONFIG);
        if let Some(base) = home.folders.inherited_config.filter(|base| *base != file) {
            inventory.refer(file, base);
        }
    }
}

fn add_recipes(home: &Home, inventory: &mut Inventory) {
    for package in home.packages.values().filter(|package| !package.is_installed) {
        inventory.add(package.file, &RECIPE);
        if let Some(parent) = package.parent().filter(|parent| !parent.is_installed) {
            inventory.refer(package.file, parent.file);
        }
    }
    let of_models = home.config.models.all.iter().filter_map(|model| model.recipe.as_deref());
    let of_profiles = home.profiles.judged().filter_map(|(profile, _)| profile.recipe.as_ref());
    for recipe in of_models.chain(of_profiles).filter(|recipe| !recipe.package.is_installed) {
        inventory.refer(recipe.written.span.file, recipe.package.file);
    }
}

fn add_profiles(home: &Home, inventory: &mut Inventory) {
    let profiles = &home.profiles;
    for (profile, own) in profiles.judged() {
        let Some(definition) = &profile.definition else { continue };
        inventory.add(own.file, definition.kind);
        if let Some(config) = definition.root.and_then(|root| profiles.roots[root].named_by) {
            inventory.refer(config, own.file);
        }
        for child in profile.own_leases().filter_map(|lease| profiles.all()[lease.child?].own()) {
            inventory.refer(own.file, child.file);
        }
    }
    for other in profiles.non_profiles.iter().filter(|other| other.is_judged) {
        inventory.add(other.file, other.kind);
        if let Some(named_by) = other.named_by {
            inventory.refer(named_by, other.file);
        }
    }
    for route in profiles.routes.iter().filter(|route| route.standing.is_judged) {
        inventory.add(route.file, &ROUTE);
        if let Some(config) = route.named_by {
            inventory.refer(config, route.file);
        }
    }
}
