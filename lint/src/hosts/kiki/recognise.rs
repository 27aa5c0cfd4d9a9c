//! Which files are Kiki's by their content or by request, since their names prove nothing.

use std::path::{Path, PathBuf};

use promptls_schemas::Syntax;
use promptls_schemas::kiki::overrides::FIELD_GROUPS;
use promptls_schemas::kiki::profile::DISTINCTIVE_KEYS;
use promptls_schemas::kiki::recipe::{HEADER_KEYS, PROMPTS};

use super::config::space;
use super::keys::entries_in;
use crate::hosts::family::layout::{FoundHome, Layout, nearby_configs};
use crate::suggest::nearest;
use crate::syntax::{self, Entry, Table, js_trim};
use crate::targets::Targets;
use crate::workspace::{Place, parallel_map};
use crate::{Document, Host, Workspace, paths};

/// A file that is Kiki's even if nothing refers to it.
pub struct Loose {
    pub place: Place,
    pub kind: LooseKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LooseKind {
    Recipe,
    Overrides,
    /// Named by the user. It may turn out to lie where Kiki looks anyway.
    Markdown,
    /// It is a Recipe only if something names it.
    Unproven,
}

/// The folders around the targets that are homes, and the bases of those that are spaces.
pub fn homes(workspace: &Workspace, targets: &Targets) -> Vec<FoundHome> {
    let holds = |folder: &Path, name: &str, test: fn(&Document) -> bool| {
        workspace.read_path(&folder.join(name)).is_some_and(|file| test(&file))
    };
    let mut folders: Vec<PathBuf> = Vec::new();
    for config in nearby_configs(workspace, Host::Kiki, targets) {
        let folder = config.parent();
        if paths::name(folder) == Host::Kiki.folder()
            || workspace.sniff(&config, is_kikis_config)
            || holds(folder, "config.local.toml", is_kikis_config)
            || holds(folder, "home.toml", is_space)
        {
            folders.push(folder.to_owned());
        }
    }
    let requested = targets.requested(Host::Kiki).filter(|file| file.has_name("config.toml"));
    folders.extend(requested.map(|config| config.parent().to_owned()));
    for folder in targets.sites.iter().map(|site| site.folder.join(Host::Kiki.folder())) {
        if workspace.find_folder(&folder).is_some()
            && (holds(&folder, "config.local.toml", |_| true) || holds(&folder, "home.toml", is_space))
        {
            folders.push(folder);
        }
    }
    folders.extend(homes_by_system_file(workspace, targets));
    let spaces = folders.iter().cloned().chain(workspace.settings.home(Host::Kiki));
    let bases: Vec<PathBuf> = spaces.filter_map(|folder| space::base_of(workspace, &folder)).collect();

    let found = |folder: PathBuf| {
        let is_self_contained = holds(&folder, "config.toml", |config| root(config).get("models").is_some());
        FoundHome { folder, is_self_contained }
    };
    folders.into_iter().chain(bases).map(found).collect()
}

/// The folders among and above the targets whose SYSTEM.md has keys that only Kiki has.
fn homes_by_system_file(workspace: &Workspace, targets: &Targets) -> Vec<PathBuf> {
    const NAME: &str = "SYSTEM.md";
    let mut above: Vec<&Path> = targets.given.iter().flat_map(|place| place.path.ancestors().skip(1)).collect();
    above.sort_unstable();
    above.dedup();
    let mut files: Vec<Place> = targets.files.iter().filter(|file| file.has_name(NAME)).cloned().collect();
    files.extend(above.into_iter().filter_map(|folder| workspace.find(&folder.join(NAME))));

    let has_user_home = workspace.settings.home(Host::Kiki).is_some_and(|home| workspace.find_folder(&home).is_some());
    let mut folders = Vec::new();
    for file in files {
        // In another host's folder it is that host's, and in a project's `.kiki` it is misplaced.
        let owner = Host::ALL.into_iter().find(|host| host.folder() == paths::name(file.parent()));
        let is_in_project = || has_user_home || workspace.find(&file.parent().join("config.toml")).is_some();
        let is_taken = owner.is_some_and(|host| host != Host::Kiki || is_in_project());
        if !is_taken && file.is_file() && workspace.sniff(&file, is_kikis_system_file) {
            folders.push(file.parent().to_owned());
        }
    }
    folders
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
    let kinds = parallel_map(&candidates, |file| by_content(workspace, file));
    let requested = targets.requested(Host::Kiki).map(|file| (file, by_request(workspace, file)));

    let homes: Vec<Option<PathBuf>> =
        layouts.iter().map(|layout| Some(workspace.real_path(layout.home.as_ref()?))).collect();
    let mut loose: Vec<Vec<Loose>> = layouts.iter().map(|_| Vec::new()).collect();
    for (place, kind) in candidates.into_iter().zip(kinds).chain(requested) {
        let Some(kind) = kind else { continue };
        let home = homes.iter().rposition(|home| home.as_ref().is_some_and(|home| paths::is_within(&place.real, home)));
        loose[home.unwrap_or(0)].push(Loose { place: place.clone(), kind });
    }
    loose
}

pub fn by_content(workspace: &Workspace, file: &Place) -> Option<LooseKind> {
    if !workspace.sniff(file, |document| ["schema_version", "prompts"].iter().any(|word| document.text.contains(word)))
    {
        return None;
    }
    let document = workspace.read(file);
    let root = root(&document);
    let headers = HEADER_KEYS.iter().filter(|key| root.entry(key).is_some()).count();
    if headers < 3 {
        return is_override_file(&document, &root).then_some(LooseKind::Overrides);
    }
    let is_whole_manifest = file.has_name("recipe.toml") && (headers == HEADER_KEYS.len() || root.damaged);
    let has_recipe_key = entries_in(&root, "prompts").iter().any(|entry| PROMPTS.key(&entry.key).is_some());
    let may_have_lost_it = root.damaged && root.entry("schema_version").is_some() && document.text.contains("[prompts");
    Some(if is_whole_manifest || has_recipe_key || may_have_lost_it { LooseKind::Recipe } else { LooseKind::Unproven })
}

fn is_override_file(document: &Document, root: &Table) -> bool {
    if root.entry("schema_version").is_none() && !root.damaged {
        return false;
    }
    let is_an_id = |entry: &Entry| match entry.key.split_once('.') {
        Some((group, _)) => FIELD_GROUPS.contains(&group) || nearest(group, FIELD_GROUPS).is_some(),
        None => FIELD_GROUPS.contains(&&*entry.key) && entry.value.as_table().is_some(),
    };
    let has_fields = root.table("fields").is_some() || root.damaged && document.text.contains("[fields");
    let has_quoted_id = || FIELD_GROUPS.iter().any(|group| document.text.contains(&format!("\"{group}.")));
    entries_in(root, "fields").iter().any(is_an_id) || has_fields && has_quoted_id()
}

fn by_request(workspace: &Workspace, file: &Place) -> Option<LooseKind> {
    match file.name() {
        "config.toml" | "config.local.toml" | "home.toml" | "hooks.toml" | "promptls.toml" => None,
        name if paths::has_extension(name, "md") => Some(LooseKind::Markdown),
        name if !paths::has_extension(name, "toml") => None,
        _ if matches!(by_content(workspace, file), Some(LooseKind::Recipe | LooseKind::Overrides)) => None,
        name if name == "recipe.toml" || root(&workspace.read(file)).entry("id").is_some() => Some(LooseKind::Recipe),
        _ => Some(LooseKind::Overrides),
    }
}

fn root(document: &Document) -> Table {
    syntax::parse(document, Syntax::Toml).table()
}

/// The ASCII of a file that was saved as UTF-16, which is enough to tell whose it is.
fn without_wide_encoding(document: &Document) -> String {
    document.text.replace(['\0', char::REPLACEMENT_CHARACTER], "")
}

fn is_kikis_config(config: &Document) -> bool {
    if syntax::is_text(config) {
        has_kiki_keys(config)
    } else {
        has_kiki_keys(&config.with_text(&without_wide_encoding(config)))
    }
}

fn has_kiki_keys(config: &Document) -> bool {
    if !["prompt", "cognition", "recipe"].iter().any(|word| config.text.contains(word)) {
        return false;
    }
    let root = root(config);
    let holds = |table: &Table, keys: &[&str]| keys.iter().any(|key| table.entry_in_either_case(key).is_some());
    let mut models = entries_in(&root, "models").iter().filter_map(|model| model.value.as_table());
    let broken_headers = ["[prompt.overr", "[prompt.variables", ".prompt_overrides"];
    root.table("prompt").is_some_and(|prompt| holds(prompt, &["overrides", "variables"]))
        || models.any(|model| holds(model, &["prompt_overrides", "cognition", "recipe"]))
        || root.damaged && broken_headers.iter().any(|header| config.text.contains(header))
}

/// It goes by lines, so that a syntax error or a forgotten opening `---` does not hide the keys.
fn is_kikis_system_file(document: &Document) -> bool {
    let has_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| DISTINCTIVE_KEYS.contains(&key));
    let text = without_wide_encoding(document);
    let mut lines = js_trim(&text).lines();
    match lines.next() {
        Some(first) if js_trim(first) == "---" => lines.take_while(|line| js_trim(line) != "---").any(has_key),
        first => first.is_some_and(has_key),
    }
}

fn is_space(document: &Document) -> bool {
    let root = root(document);
    root.entry("schema").is_some() && root.text("id").is_some_and(|id| id.starts_with("h-"))
}
