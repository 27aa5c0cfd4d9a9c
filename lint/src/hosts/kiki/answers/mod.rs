//! Kiki's answers to the commands and the editor. All of them read the resolver.

mod audiences;
mod candidates;
mod context;
mod cursor;
mod descriptions;
mod explain;
mod explanation;
mod override_here;
mod passed_over;
mod referents;
mod renaming;
mod render;
mod shadowed;

use std::path::PathBuf;

use promptls_schemas::FileKind;
use promptls_schemas::kiki::PROFILE;

use super::checked::Checks;
use super::home::Home;
use super::lookup::Lookup;
use super::resolve::Binding;
use super::{Kiki, check, skeletons};
use crate::agent::{Agent, ContextSpace, Listed, Prompt};
use crate::explain::{Answer, Context, Explanation, Question, RenderOptions};
use crate::hosts::{Candidate, Choices, FileStatus, FileUse, Focus, HostModel, Referent, Shadowed, Skeleton, Verdict};
use crate::mention::{self, Mention};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{Document, FileId, Fix, Host, Workspace};

impl Kiki {
    /// The home that `file` is judged with.
    fn home_of(&self, file: FileId) -> &Home {
        let [first, others @ ..] = self.homes.as_slice() else { unreachable!("the user's home is always there") };
        if others.is_empty() {
            return first;
        }
        self.homes.iter().find(|home| home.files.binary_search(&file).is_ok()).unwrap_or(first)
    }

    /// The user's home. Where there is none, it is the first that `check` finds from the working directory.
    fn working_home(&self) -> &Home {
        self.homes.iter().find(|home| home.config.path.is_some()).unwrap_or(&self.homes[0])
    }

    fn is_in_use(&self) -> bool {
        let home = self.working_home();
        home.layout.home.is_some() || !home.files.is_empty()
    }

    fn plain_at<'a>(&'a self, workspace: &'a Workspace, mention: &Mention) -> Binding<'a> {
        Binding::plain(workspace, self.home_of(mention.name.span.file))
    }
}

impl HostModel for Kiki {
    fn check(&self, workspace: &Workspace, _: &Targets, focus: &Focus) -> Verdict {
        self.checked(workspace, focus).verdict.clone()
    }

    fn reread(&mut self, workspace: &Workspace, targets: &Targets, file: FileId, kind: &'static FileKind) -> bool {
        self.checks = Checks::default();
        let reread = |home: &mut Home| {
            home.profiles.reread(file, Lookup { workspace, targets, folders: &home.folders }, &home.config)
        };
        *kind == PROFILE && self.homes.iter_mut().all(reread)
    }

    fn check_body(&self, workspace: &Workspace, document: &Document, kind: &'static FileKind) -> Verdict {
        check::body(workspace, self.home_of(document.id), document, kind)
    }

    fn body_facts(&self, document: &Document, kind: &'static FileKind) -> Option<u64> {
        check::body_facts(&self.homes, document, kind)
    }

    fn resolve(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Agent> {
        self.agent(workspace, options)
    }

    fn render_part(
        &self,
        workspace: &Workspace,
        file: &Place,
        options: &RenderOptions,
    ) -> Option<Answer<Option<Prompt>>> {
        let file = workspace.read(file).id;
        Some(render::recipe(workspace, self.home_of(file).packages.get(&file)?, options))
    }

    fn part_refusals(&self, workspace: &Workspace, file: &Place, options: &RenderOptions) -> Vec<String> {
        let file = workspace.read(file).id;
        let package = self.home_of(file).packages.get(&file);
        package.map(|package| self.recipe_refusals(workspace, package, options)).unwrap_or_default()
    }

    fn contexts(&self, workspace: &Workspace) -> ContextSpace {
        self.space(workspace)
    }

    fn agents(&self, workspace: &Workspace) -> Vec<Listed> {
        self.listed(workspace)
    }

    fn files(&self, workspace: &Workspace) -> Vec<FileUse> {
        let mut uses: Vec<FileUse> = self.homes.iter().flat_map(|home| home.file_uses(workspace)).collect();
        if self.is_in_use() {
            for document in Binding::plain(workspace, self.working_home()).instruction_files() {
                uses.push(FileUse { file: document.id, status: FileStatus::Loaded, reason: None });
            }
        }
        uses
    }

    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        self.answer(workspace, question)
    }

    fn overview(&self, workspace: &Workspace, context: &Context) -> Answer<Vec<(&'static str, String)>> {
        let Binding { home, registry, .. } = self.binding(workspace, context)?;
        let path = home.config.path.clone().or_else(|| Some(workspace.settings.home(Host::Kiki)?.join("config.toml")));
        // These are the lines of `kiki prompt-fields validate`, which scripts read.
        Ok(vec![
            ("Config", path.unwrap_or_default().display().to_string()),
            ("Fields", registry.fields().len().to_string()),
            ("Models", home.config.models.all.len().to_string()),
            ("Profiles", distinct(profile_names(home)).len().to_string()),
            ("SYSTEM.md", if home.profiles.system().is_some() { "loaded" } else { "not found" }.to_owned()),
            ("External override files", home.override_files.len().to_string()),
        ])
    }

    fn mentions(&self, document: &Document, kind: &FileKind) -> Vec<Mention> {
        let mut mentions = mention::collect(document, kind);
        mentions.extend(referents::persona_mention(self.home_of(document.id), document.id));
        mentions
    }

    fn explain_mention(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Option<Explanation> {
        self.answer_at(self.plain_at(workspace, mention), mention, context)
    }

    fn referent(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent> {
        referents::referent(self.plain_at(workspace, mention), mention)
    }

    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate> {
        candidates::candidates(self.plain_at(workspace, mention), mention)
    }

    fn base_folder(&self, workspace: &Workspace, mention: &Mention) -> Option<PathBuf> {
        referents::base_folder(self.plain_at(workspace, mention), mention)
    }

    fn refuse_name(&self, workspace: &Workspace, mention: &Mention, name: &str) -> Option<String> {
        renaming::refusal(self.plain_at(workspace, mention), mention, name)
    }

    fn refactorings(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Vec<Fix> {
        override_here::actions(self.plain_at(workspace, mention), mention, context)
    }

    fn skeletons(&self) -> &'static [Skeleton] {
        skeletons::SKELETONS
    }

    fn choices(&self) -> Choices {
        let routes = self.homes.iter().flat_map(|home| &home.profiles.routes).filter(|route| route.loads());
        let agents = self.homes.iter().flat_map(profile_names).chain(routes.map(|route| route.id.as_str()));
        let models = self.homes.iter().flat_map(|home| &home.config.models.all).map(|model| &*model.key);
        Choices { agents: distinct(agents), models: distinct(models) }
    }

    fn shadowed_values(&self, workspace: &Workspace, document: &Document, context: &Context) -> Vec<Shadowed> {
        let plain = Binding::plain(workspace, self.home_of(document.id));
        shadowed::values(plain, document.id, context, &self.checked(workspace, &Focus::on([document.id])).dead)
    }
}

fn profile_names(home: &Home) -> impl Iterator<Item = &str> {
    home.profiles.all().iter().filter(|profile| profile.is_offered()).map(|profile| profile.name.as_str())
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: std::collections::BTreeSet<&str> = names.collect();
    names.into_iter().map(str::to_owned).collect()
}
