//! `${skills}`: the list of skills that the model is told of.

use std::path::{Path, PathBuf};

use promptls_schemas::kimi_code::SKILLS;
use rustc_hash::FxHashMap;

use super::order::NameOrder;
use super::{Session, layers};
use crate::agent::{Capability, LayerKind, Prompt, Source, Status};
use crate::hosts::family::layout::{Root, SHARED_FOLDER};
use crate::hosts::family::roster::Contender;
use crate::hosts::family::scope::{Scope, Standing};
use crate::hosts::family::skills::{Skill, SkillCatalog, start_within};
use crate::hosts::kimi_code::HOST;
use crate::hosts::kimi_code::home::SkillListing;
use crate::hosts::session::project_root;
use crate::{Workspace, paths};

/// In the order in which they are listed. Each beats those after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Project,
    User,
    Extra,
    BuiltIn,
}

/// A skill that is switched on.
struct Entry {
    group: Group,
    /// The real root of its project.
    project: Option<PathBuf>,
    /// `None` for a skill that keeps its name and is not listed.
    listed: Option<Capability>,
}

struct Lister<'a> {
    session: &'a Session<'a>,
    /// By name in lower case. Only skills of different projects can share one.
    entries: FxHashMap<String, Vec<Entry>>,
    roots: Vec<PathBuf>,
}

pub fn listing<'a>(session: &Session<'a>) -> &'a SkillListing {
    let listings = &session.home.listings;
    listings[session.project.unwrap_or(listings.len() - 1)].get_or_init(|| {
        let mut lister = Lister { session, entries: FxHashMap::default(), roots: Vec::new() };
        lister.add_all();
        lister.finish()
    })
}

impl Lister<'_> {
    /// From the lowest priority to the highest.
    fn add_all(&mut self) {
        let Session { workspace, home, .. } = *self.session;
        self.add_built_in();
        for (record, plugin) in home.installed.active() {
            self.add_scope(&plugin.skills, Scope::Plugin, Some(&record.id), None);
        }
        let added = self.session.added_folders().into_iter().map(|folder| project_root(workspace, &folder));
        let projects: Vec<PathBuf> = [self.session.root()].into_iter().chain(added).collect();

        // A relative extra folder is looked for in each project.
        let mut extra = Vec::new();
        for project in &projects {
            extra.extend(
                home.config.extra_skill_dirs.iter().filter_map(|written| workspace.settings.expand(project, written)),
            );
        }
        self.add_scope(&self.catalog(&extra, Scope::Extra), Scope::Extra, None, None);
        self.add_scope(&home.skills, Scope::User, None, None);

        for project in projects {
            // A home that a repository holds has the user's scope.
            if !home.layout.is_primary && home.layout.user_site.as_ref().is_some_and(|site| site.folder == project) {
                continue;
            }
            let folders = [HOST.folder(), SHARED_FOLDER].map(|name| project.join(name).join("skills"));
            let catalog = self.catalog(&folders, Scope::Project);
            self.add_scope(&catalog, Scope::Project, None, Some(&workspace.real_path(&project)));
        }
    }

    /// The skills in those of `folders` that exist.
    fn catalog(&self, folders: &[PathBuf], scope: Scope) -> SkillCatalog {
        let mut roots = Vec::new();
        for folder in folders.iter().filter_map(|folder| self.session.workspace.find_folder(folder)) {
            roots.push(Root { folder, standing: Standing::everywhere(scope), named_by: None });
        }
        SkillCatalog::unchecked(roots, &SKILLS).with_switches(self.session.home.config.switches.clone())
    }

    fn add_built_in(&mut self) {
        let registry = self.session.registry;
        for (name, description) in &registry.texts.skills {
            if self.session.home.config.hides_built_in_skill(name) {
                continue;
            }
            let source =
                Source { layer: LayerKind::BUILT_IN.layer(), status: Status::Effective, span: None, value: None };
            let listed = Capability {
                name: name.as_str().into(),
                description: registry.prompt(description),
                chain: vec![source],
            };
            self.add(name, Entry { group: Group::BuiltIn, project: None, listed: Some(listed) });
        }
    }

    fn add_scope(&mut self, catalog: &SkillCatalog, scope: Scope, prefix: Option<&str>, project: Option<&Path>) {
        for root in catalog.roots().iter().filter(|root| root.standing.scope == scope) {
            let folder = if root.folder.is_folder() { &root.folder.real } else { root.folder.parent() };
            if self.roots.iter().all(|known| known != folder) {
                self.roots.push(folder.to_path_buf());
            }
        }
        let group = match scope {
            Scope::Project => Group::Project,
            Scope::User => Group::User,
            _ => Group::Extra,
        };
        for skill in catalog.skills(self.session.workspace).all() {
            if skill.standing.scope == scope && skill.passed_over().is_none() {
                let name = with_prefix(&skill.name.text, prefix);
                let listed = skill.is_listed().then(|| capability(self.session.workspace, skill, &name));
                self.add(&name, Entry { group, project: project.map(Path::to_owned), listed });
            }
        }
    }

    /// Within a group the first keeps a name, and it takes that name from the groups added before.
    fn add(&mut self, name: &str, entry: Entry) {
        let rivals = self.entries.entry(name.to_lowercase()).or_default();
        rivals.retain(|rival| rival.group == entry.group);
        if rivals.iter().all(|rival| rival.project != entry.project) {
            rivals.push(entry);
        }
    }

    fn finish(self) -> SkillListing {
        let order = NameOrder::of(&self.session.workspace.settings);
        let mut listed = Vec::new();
        for entry in self.entries.into_values().flatten() {
            if let Some(skill) = entry.listed {
                listed.push((entry.group, skill, entry.project));
            }
        }
        listed.sort_by(|left, right| left.0.cmp(&right.0).then_with(|| order.compare(&left.1.name, &right.1.name)));
        if listed.is_empty() {
            return SkillListing { text: Prompt::default(), skills: Vec::new() };
        }

        let registry = self.session.registry;
        let mut text = registry.prompt(&registry.texts.skills_heading);
        let mut last_group = None;
        for (group, skill, project) in &listed {
            if last_group.replace(*group) != Some(*group) {
                text.append(Prompt::framing(format!("\n### {}", group.heading())));
            }
            let mut entry = Prompt::framing(format!("\n- {}: ", skill.name));
            entry.append(skill.description.clone());
            if let Some(project) = project {
                entry.append(Prompt::framing(format!("\n  Workspace: {}", paths::with_slashes(project))));
            }
            text.append(entry.in_part(format!("skill {}", skill.name)));
        }
        if !self.roots.is_empty() {
            let roots: String = self.roots.iter().map(|root| format!("\n- `{}`", paths::with_slashes(root))).collect();
            text.append(Prompt::framing(format!("\n### Skill roots{roots}")));
        }
        SkillListing { text: text.in_part("skills"), skills: listed.into_iter().map(|(_, skill, _)| skill).collect() }
    }
}

impl Group {
    fn heading(self) -> &'static str {
        match self {
            Group::Project => "Project",
            Group::User => "User",
            Group::Extra => "Extra",
            Group::BuiltIn => "Built-in",
        }
    }
}

pub fn capability(workspace: &Workspace, skill: &Skill, name: &str) -> Capability {
    let layer = layers::SKILL.named(name);
    let mut description = shortened(skill.summary(workspace, layer.clone()));
    if let Some(when) = skill.when_to_use().filter(|when| !when.is_empty()) {
        description.append(Prompt::framing("\n  When to use: "));
        description.append(Prompt::written(when.clone(), layer.clone()));
    }
    let source = Source { layer, status: Status::Effective, span: Some(skill.name.span), value: None };
    Capability { name: name.into(), description, chain: vec![source] }
}

pub fn with_prefix(name: &str, plugin: Option<&str>) -> String {
    let Some(id) = plugin else { return name.to_owned() };
    let prefix = format!("{id}:");
    format!("{prefix}{}", name.strip_prefix(&prefix).unwrap_or(name))
}

fn shortened(description: Prompt) -> Prompt {
    const ELLIPSIS: &str = "...";
    let text = description.text();
    match SKILLS.listed_characters {
        Some(most) if text.encode_utf16().count() > most => {
            let kept = start_within(&text, most - ELLIPSIS.len());
            Prompt::join([description.slice(0..kept.len()), Prompt::framing(ELLIPSIS)], "")
        }
        _ => description,
    }
}
