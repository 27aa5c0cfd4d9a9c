//! What becomes of each of a home's files.

use promptls_schemas::FileKind;
use promptls_schemas::kiki::{CONFIG, OVERRIDE_FILE, PROMPT_TEXT, SPACE};
use rustc_hash::FxHashSet;

use super::Home;
use crate::hosts::family::names::taken_by;
use crate::hosts::kiki::form::manifest;
use crate::hosts::kiki::persona::{Persona, PersonaFate};
use crate::hosts::kiki::profile::{Fate, Profile, Route, RouteFate};
use crate::hosts::{FileStatus, FileUse};
use crate::{FileId, Workspace, say, shape};

impl Home {
    /// A profile or skill that every project sees is judged in the working project.
    pub fn file_uses(&self, workspace: &Workspace) -> Vec<FileUse> {
        let project = self.layout.working_project(workspace);
        let by_verdict = |file: FileId, kind: &'static FileKind| match shape::verdict(&workspace.document(file), kind) {
            verdict if verdict.refuses_file() => dropped(file),
            _ => loaded(file),
        };
        let mut uses: Vec<FileUse> = self.unread.iter().map(|unread| unread.file_use(workspace)).collect();
        uses.extend(self.space.file.map(|file| by_verdict(file, &SPACE)));
        uses.extend(self.config.files.iter().map(|&file| by_verdict(file, &CONFIG)));
        uses.extend(self.override_files.iter().map(|&file| by_verdict(file, &OVERRIDE_FILE)));
        uses.extend(
            self.unlisted.iter().chain(&self.homeless).map(|file| unread(file.id, say!("No `files` list names it."))),
        );

        let in_use = self.packages_in_use();
        for package in self.packages.values().filter(|package| !package.is_installed) {
            if !in_use.contains(&package.file) {
                let files = [&package.file].into_iter().chain(&package.own_files.texts);
                uses.extend(files.map(|&file| unread(file, say!("No model or profile names this Recipe."))));
            } else if manifest::is_accepted(&workspace.document(package.file)) && package.own_files.dead_ends.is_empty()
            {
                uses.push(loaded(package.file));
            } else {
                uses.push(dropped(package.file));
            }
        }
        uses.extend(self.text_files().map(|text| by_verdict(text.file, &PROMPT_TEXT)));

        uses.extend(
            self.profiles.judged().map(|(profile, own)| self.profile_use(workspace, profile, own.file, project)),
        );
        uses.extend(self.profiles.non_profiles.iter().filter(|other| other.is_judged).map(|other| {
            with_reason(other.file, FileStatus::Dropped, say!("It has no frontmatter that defines a profile."))
        }));
        let routes = self.profiles.routes.iter().filter(|route| route.standing.is_judged);
        uses.extend(routes.map(|route| self.route_use(workspace, route, project)));
        for persona in &self.personas.all {
            uses.extend(
                [Some(persona.file), persona.examples].into_iter().flatten().map(|file| persona_use(persona, file)),
            );
        }
        uses.extend(self.other_files.iter().map(|other| by_verdict(other.file, other.kind)));
        uses.extend(self.skills.files(workspace, project));

        let mut seen = FxHashSet::default();
        uses.retain(|file_use| seen.insert(file_use.file));
        uses
    }

    /// The manifests of the Recipes that a model or a profile names, and of their ancestors.
    fn packages_in_use(&self) -> FxHashSet<FileId> {
        let of_models = self.config.models.all.iter().filter_map(|model| model.recipe.as_deref());
        let of_profiles = self.profiles.all().iter().filter_map(|profile| profile.recipe.as_ref());
        of_models.chain(of_profiles).flat_map(|recipe| recipe.package.chain.iter().copied()).collect()
    }

    fn profile_use(&self, workspace: &Workspace, profile: &Profile, file: FileId, project: Option<usize>) -> FileUse {
        let holder = self.profiles.roster.holder(&profile.name, profile.standing.project.or(project));
        match profile.fate {
            Fate::Offered => match holder {
                // A profile that another inherits from is still in use.
                Some(holder) if holder.stack.iter().all(|layer| layer.file != file) => match holder.span() {
                    Some(winner) => with_reason(file, FileStatus::Shadowed, taken_by(workspace, &profile.name, winner)),
                    None => loaded(file),
                },
                _ => loaded(file),
            },
            Fate::LosesName(winner) => {
                with_reason(file, FileStatus::Shadowed, taken_by(workspace, &profile.name, winner))
            }
            Fate::LeaseOnly => FileUse { file, status: FileStatus::Loaded, reason: profile.why_passed_over() },
            Fate::Refused | Fate::HasNoBase | Fate::Disabled => {
                FileUse { file, status: FileStatus::Dropped, reason: profile.why_passed_over() }
            }
        }
    }

    fn route_use(&self, workspace: &Workspace, route: &Route, project: Option<usize>) -> FileUse {
        let shadowed = |winner| with_reason(route.file, FileStatus::Shadowed, taken_by(workspace, &route.id, winner));
        match route.fate {
            _ if !self.config.reads_routes() => unread(route.file, say!("Routes are switched off.")),
            RouteFate::Misplaced => unread(route.file, say!("It does not lie at `.routes/<profile>/<route>.md`.")),
            RouteFate::Refused => dropped(route.file),
            RouteFate::LosesId(winner) => shadowed(winner),
            RouteFate::Loaded => match self.profiles.route(&route.id, route.standing.project.or(project)) {
                Some(holder) if holder.file != route.file => shadowed(holder.table.span),
                _ => loaded(route.file),
            },
        }
    }
}

fn persona_use(persona: &Persona, file: FileId) -> FileUse {
    match persona.fate {
        PersonaFate::Loaded => loaded(file),
        PersonaFate::Refused | PersonaFate::TooLarge { .. } => {
            with_reason(file, FileStatus::Dropped, say!("The persona has errors."))
        }
        PersonaFate::NotAnId => unread(file, say!("Its folder's name is not a persona's id.")),
        PersonaFate::WithoutFolder => unread(file, say!("A persona needs a folder of its own.")),
        PersonaFate::OutsideHome => unread(file, say!("Kiki reads personas only from its home.")),
    }
}

fn loaded(file: FileId) -> FileUse {
    FileUse { file, status: FileStatus::Loaded, reason: None }
}

fn dropped(file: FileId) -> FileUse {
    with_reason(file, FileStatus::Dropped, say!("It has errors."))
}

fn unread(file: FileId, reason: String) -> FileUse {
    with_reason(file, FileStatus::Unread, reason)
}

fn with_reason(file: FileId, status: FileStatus, reason: String) -> FileUse {
    FileUse { file, status, reason: Some(reason) }
}
