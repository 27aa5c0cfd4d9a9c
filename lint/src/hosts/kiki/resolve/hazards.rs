//! What stands between a binding and a running agent: why Kiki would refuse it, and what an answer cannot know.

use promptls_schemas::kiki::CONFIG;

use super::binding::Binding;
use super::chain::Gap;
use super::slots::cognition_paths;
use crate::hosts::kiki::check;
use crate::hosts::kiki::profile::{Fate, Profile};
use crate::hosts::kiki::recipe::SlotFailure;
use crate::wording::code;
use crate::{FileId, Position, Span, Workspace, locale, say, shape};

impl Gap {
    pub fn reason(self, workspace: &Workspace) -> String {
        let written = |span: Span| code(workspace.document(span.file).slice(span).trim_matches(['"', '\'']));
        match self {
            Gap::Config => say!("The configuration of the Kiki home was not read, and it could change this."),
            Gap::File(path) => {
                say!("The file {path} could not be read, and it could change this.", path = written(path))
            }
            Gap::Recipe(name) => say!(
                "The Recipe {name}, or a parent of it, could not be read in full, and it could change this.",
                name = written(name)
            ),
        }
    }
}

impl<'a> Binding<'a> {
    /// Why Kiki skips a file that defines this agent, or cannot start it on its model.
    pub(super) fn start_refusals(self, is_model_chosen: bool) -> Vec<String> {
        let mut refusals = Vec::from_iter(self.why_skipped(self.profile));
        if let Some(route) = self.route {
            if !self.home.config.reads_routes() {
                let path = self.shown_path(route.file);
                refusals.push(say!("Routes are switched off, so Kiki does not read {path}.", path));
            } else if !route.loads() {
                refusals.push(self.skips(route.file));
            }
        }
        if let Some(persona) = self.persona.filter(|persona| !persona.loads()) {
            refusals.push(self.skips(persona.file));
        }
        if !is_model_chosen && self.position == Position::Main && self.inherits_model() {
            refusals.push(say!("`model_alias: inherit` fails for a main agent, which has no caller."));
        }
        // A model that is only assumed is no reason to refuse.
        if let Some(name) = self.model_name
            && (is_model_chosen || self.own_model().is_some())
        {
            if self.is_native() && self.model.is_none() && self.home.config.is_complete {
                refusals.push(say!(
                    "No model in config.toml answers to {name}, so the agent fails to start.",
                    name = code(name)
                ));
            } else if self.is_model_denied() {
                refusals.push(say!(
                    "`[subagent] deny_models` denies the model {name} in this position.",
                    name = code(name)
                ));
            }
        }
        if self.home.config.recipes_off() && self.recipes().next().is_some() {
            refusals.push(say!("Recipes are switched off, so an agent that names one fails to start."));
        }
        refusals
    }

    /// Why no agent of `profile` can run.
    pub fn why_skipped(self, profile: &Profile) -> Option<String> {
        let why = profile.why_passed_over().filter(|_| profile.fate != Fate::LeaseOnly)?;
        let skipped = profile.span().map(|name| self.skips(name.file));
        Some(locale::paragraph(skipped.into_iter().chain([why])))
    }

    fn skips(self, file: FileId) -> String {
        say!("Kiki skips {path}.", path = self.shown_path(file))
    }

    fn shown_path(self, file: FileId) -> String {
        code(self.workspace.settings.show(&self.workspace.document(file).path))
    }

    /// The faults in the texts that win, which fail the start.
    pub fn text_refusals(self) -> Vec<String> {
        let mut faults = Vec::new();
        for (_, value) in self.effective_fields() {
            faults.extend(check::field_value(self.workspace, self.home, value, true).faults);
        }
        for slot in ["system", "steering", "anchor"] {
            if let Some(Err(SlotFailure::Sections(failed))) =
                self.slot_chain(slot).winner().map(|winner| self.slot_text(winner))
            {
                faults.extend(failed.into_iter().map(|miss| miss.fault()));
            }
        }
        faults.iter().filter(|fault| fault.is_error()).map(|fault| fault.finding(self.workspace).message).collect()
    }

    pub(super) fn unknowns(self) -> Vec<String> {
        let mut gaps: Vec<Gap> =
            self.config_gap().into_iter().chain(self.recipes().filter_map(|layer| layer.gap)).collect();
        for part in self.field_layers().filter_map(|layer| layer.overrides?.part(self.position)) {
            let unread = part.files.iter().filter(|listed| listed.file.is_none());
            gaps.extend(unread.map(|listed| Gap::File(listed.path.span)));
        }
        if let Some(cognition) = self.cognition() {
            let paths = ["overlay", "steering", "anchor"]
                .into_iter()
                .filter_map(|slot| cognition.get(slot))
                .flat_map(cognition_paths);
            gaps.extend(paths.filter(|path| self.home.cognition_file(path).is_none()).map(|path| Gap::File(path.span)));
        }
        gaps.into_iter().map(|gap| gap.reason(self.workspace)).collect()
    }

    /// What was assumed where the files do not decide.
    pub fn assumptions(self, is_model_chosen: bool) -> Vec<String> {
        let mut notes = Vec::new();
        if is_model_chosen || !self.is_native() {
            return notes;
        }
        if self.own_model().is_none() && self.model_name.is_some() {
            notes.push(say!("No file decides the model in this position, so this is the answer for `default_model`."));
        }
        let selections = [self.profile.frontmatter(), self.section("subagent")];
        let selection = selections.into_iter().flatten().find_map(|keys| keys.get("model_selection"));
        if self.position == Position::Sub && selection.is_some_and(|selection| selection.is_word("auto")) {
            notes.push(say!("With `model_selection` set to `auto`, Kiki may pick another model as it runs."));
        }
        notes
    }

    /// Says so if the profile's name starts another file here.
    pub(super) fn rival_note(self) -> Option<String> {
        let project = self.profile.standing.project.or_else(|| self.project());
        let holder = self.home.profiles.roster.holder(&self.profile.name, project)?;
        if !self.profile.is_offered() || std::ptr::eq(holder, self.profile) {
            return None;
        }
        let path = code(self.workspace.settings.show(&self.workspace.document(holder.span()?.file).path));
        Some(say!("The name {name} starts {path} here, which is in a higher scope.", name = code(&holder.name), path))
    }

    /// The files beside the configuration that Kiki reads to start this agent.
    pub fn files(self) -> Vec<FileId> {
        let mut files: Vec<FileId> = self.profile.stack.iter().map(|layer| layer.file).collect();
        files.extend(self.route.map(|route| route.file));
        files.extend(self.persona.map(|persona| persona.file));
        files.extend(self.recipes().filter_map(|layer| layer.recipe).flat_map(|recipe| &recipe.package.chain));
        for part in self.field_layers().filter_map(|layer| layer.overrides?.part(self.position)) {
            files.extend(part.files.iter().filter_map(|listed| Some(listed.file.as_ref()?.id)));
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    /// The configuration files from which Kiki drops what this agent needs: all of it, `[prompt]` or its model.
    pub fn dropped_config(self) -> Vec<FileId> {
        let is_dropped = |file: &FileId| {
            let document = self.workspace.document(*file);
            let verdict = shape::verdict(&document, &CONFIG);
            verdict.refuses_file()
                || verdict.refuses_key(&["prompt"])
                || self.model_key().is_some_and(|key| verdict.refuses_key(&["models", key]))
        };
        self.home.config.files.iter().copied().filter(is_dropped).collect()
    }
}
