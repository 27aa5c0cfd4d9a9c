//! Which files are Kiki's by their content or by request, since their names prove nothing.

use std::path::Path;

use promptls_schemas::Syntax;
use promptls_schemas::kiki::recipe::HEADER_KEYS;

use super::config::space;
use super::overrides::OverrideFile;
use crate::hosts::family::layout::{FoundHome, Layout, nearby_configs};
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{self, Node, Table};
use crate::targets::Targets;
use crate::wording::nearest;
use crate::workspace::{Place, parallel_map};
use crate::{Document, Host, Workspace, paths};

/// A file that is Kiki's even if nothing refers to it.
pub enum Loose {
    Recipe(Place),
    Overrides(Place),
    /// Named by the user. It may turn out to lie where Kiki looks anyway.
    Markdown(Place),
    /// It is a Recipe only if something names it.
    Unproven(Place),
}

/// The folders around the targets that are homes, and the bases of those that are spaces.
pub fn homes(workspace: &Workspace, targets: &Targets) -> Vec<FoundHome> {
    let table = |folder: &Path, name: &str, test: fn(&Document) -> bool| {
        workspace.read_path(&folder.join(name)).is_some_and(|file| test(&file))
    };
    let is_home = |config: &Place| {
        let folder = config.parent();
        paths::name(folder) == Host::Kiki.folder()
            || workspace.sniff(config, has_kiki_keys)
            || table(folder, "config.local.toml", has_kiki_keys)
            || table(folder, "home.toml", is_space)
    };
    let requested = targets.requested(Host::Kiki).filter(|file| file.name() == "config.toml").cloned();
    let configs = nearby_configs(workspace, Host::Kiki, targets).into_iter().filter(is_home).chain(requested);
    let mut folders: Vec<_> = configs.map(|config| config.parent().to_owned()).collect();
    let lacks_config = |folder: &std::path::PathBuf| {
        workspace.find_folder(folder).is_some()
            && (table(folder, "config.local.toml", |_| true) || table(folder, "home.toml", is_space))
    };
    folders.extend(targets.sites.iter().map(|site| site.folder.join(Host::Kiki.folder())).filter(lacks_config));
    let spaces = folders.iter().cloned().chain(workspace.settings.home(Host::Kiki));
    let bases: Vec<_> = spaces.filter_map(|folder| space::base_of(workspace, &folder)).collect();

    let found = |folder: std::path::PathBuf| {
        let is_self_contained = table(&folder, "config.toml", |config| root(config).get("models").is_some());
        FoundHome { folder, is_self_contained }
    };
    folders.into_iter().chain(bases).map(found).collect()
}

/// For each layout, the loose files that lie in its home. The first also gets those that lie in none.
pub fn loose_files(workspace: &Workspace, targets: &Targets, layouts: &[Layout]) -> Vec<Vec<Loose>> {
    let mut manifests_above: Vec<Place> = Vec::new();
    for file in targets.given_files().filter(|file| paths::has_extension(file.name(), "md")) {
        manifests_above
            .extend(file.path.ancestors().skip(1).find_map(|folder| workspace.find(&folder.join("recipe.toml"))));
    }
    let is_toml = |file: &&Place| file.path.as_os_str().as_encoded_bytes().ends_with(b".toml");
    let candidates: Vec<&Place> = targets.files.iter().filter(is_toml).chain(&manifests_above).collect();
    let by_content = parallel_map(&candidates, |file| by_content(workspace, file)).into_iter().flatten();
    let by_request = targets.requested(Host::Kiki).filter_map(|file| by_request(workspace, file));

    let mut loose: Vec<Vec<Loose>> = layouts.iter().map(|_| Vec::new()).collect();
    for file in by_content.chain(by_request) {
        let (Loose::Recipe(place) | Loose::Overrides(place) | Loose::Markdown(place) | Loose::Unproven(place)) = &file;
        let holds = |layout: &Layout| {
            layout.home.as_ref().is_some_and(|home| place.real.starts_with(workspace.real_path(home)))
        };
        let home = if layouts.len() == 1 { 0 } else { layouts.iter().rposition(holds).unwrap_or(0) };
        loose[home].push(file);
    }
    loose
}

fn by_content(workspace: &Workspace, file: &Place) -> Option<Loose> {
    if !workspace.sniff(file, |document| ["schema_version", "prompts"].iter().any(|word| document.text.contains(word)))
    {
        return None;
    }
    let document = workspace.read(file);
    let is_named_recipe = file.name() == "recipe.toml";
    let root = root(&document);
    let headers = HEADER_KEYS.iter().filter(|key| root.entry(key).is_some()).count();
    let has_table =
        |name: &str| root.table(name).is_some() || root.damaged && document.text.contains(&format!("[{name}"));
    if headers >= 3 && (has_table("prompts") || is_named_recipe && (headers == 4 || root.damaged)) {
        return Some(Loose::Recipe(file.clone()));
    }
    if headers >= 3 {
        return Some(Loose::Unproven(file.clone()));
    }
    let is_an_id = |entry: &syntax::Entry| {
        let (prefix, groups) = (entry.key.split('.').next().unwrap_or_default(), ["system", "tool", "delegation"]);
        let is_dotted = entry.key.contains('.') || entry.value.as_table().is_some();
        is_dotted && (groups.contains(&prefix) || entry.key.contains('.') && nearest(prefix, groups).is_some())
    };
    let has_ids = root.table("fields").is_some_and(|fields| fields.entries.iter().any(is_an_id))
        || has_table("fields")
            && ["\"system.", "\"tool.", "\"delegation."].iter().any(|start| document.text.contains(start));
    (has_ids && (root.entry("schema_version").is_some() || root.damaged)).then(|| {
        // This is the parallel part of the run, so the file's own checks are made here.
        OverrideFile::of(&document, Registry::of(&workspace.settings));
        Loose::Overrides(file.clone())
    })
}

fn by_request(workspace: &Workspace, file: &Place) -> Option<Loose> {
    match file.name() {
        "config.toml" | "config.local.toml" | "home.toml" | "promptls.toml" => None,
        name if paths::has_extension(name, "md") => Some(Loose::Markdown(file.clone())),
        name if !paths::has_extension(name, "toml") => None,
        _ if matches!(by_content(workspace, file), Some(Loose::Recipe(_) | Loose::Overrides(_))) => None,
        name if name == "recipe.toml" || root(&workspace.read(file)).entry("id").is_some() => {
            Some(Loose::Recipe(file.clone()))
        }
        _ => Some(Loose::Overrides(file.clone())),
    }
}

fn root(document: &Document) -> Table {
    syntax::parse(document, Syntax::Toml).table()
}

fn has_kiki_keys(config: &Document) -> bool {
    if !["prompt", "cognition", "recipe"].iter().any(|word| config.text.contains(word)) {
        return false;
    }
    let root = root(config);
    let holds = |table: &Table, keys: &[&str]| keys.iter().any(|key| table.entry_in_either_case(key).is_some());
    let mut models = root
        .table("models")
        .into_iter()
        .flat_map(|models| models.entries.iter())
        .filter_map(|model| model.value.as_table());
    root.table("prompt").is_some_and(|prompt| holds(prompt, &["overrides", "variables"]))
        || models.any(|model| holds(model, &["prompt_overrides", "cognition", "recipe"]))
        || root.damaged
            && ["[prompt.overr", "[prompt.variables", ".prompt_overrides"]
                .iter()
                .any(|header| config.text.contains(header))
}

fn is_space(document: &Document) -> bool {
    let root = root(document);
    root.entry("schema").is_some() && root.get("id").and_then(Node::as_text).is_some_and(|id| id.starts_with("h-"))
}
