//! Kiki's answers to `explain`, `validate`, `render` and the editor.

mod audiences;
mod context;
mod field;
mod names;
mod render;
mod setting;

use std::path::PathBuf;
use std::sync::Arc;

use promptls_schemas::shape::Meaning;

use super::binding::Binding;
use super::home::Home;
use super::{Kiki, check, liveness, skeletons};
use crate::explain::{Answer, Context, Explanation, Question, RenderOptions};
use crate::hosts::kiki::registry::Registry;
use crate::hosts::{Candidate, Choices, FileUse, HostModel, Referent, Skeleton, Verdict};
use crate::mention::Mention;
use crate::targets::Targets;
use crate::wording::{code, count, nearest, suggestion};
use crate::workspace::Place;
use crate::{Document, FileId, Finding, Workspace};
use promptls_schemas::FileKind;

impl Kiki {
    /// The home that `file` is judged with.
    fn home_of(&self, file: FileId) -> &Home {
        let other = || self.homes.iter().find(|home| home.files.binary_search(&file).is_ok());
        (self.homes.len() > 1).then(other).flatten().unwrap_or(&self.homes[0])
    }

    /// The user's home; where there is none, one in or at the working directory.
    fn working_home(&self) -> &Home {
        self.homes.iter().find(|home| home.config.path.is_some()).unwrap_or(&self.homes[0])
    }

    /// Completes an answer with its context, and with the errors in the files that it rests on.
    fn situate(&self, workspace: &Workspace, binding: Binding, mut explanation: Explanation) -> Explanation {
        let model = binding.saved_model().map(|model| &*model.key).or(binding.model_name);
        let context = [
            ("agent", Some(binding.profile.name.as_str())),
            ("model", model),
            ("executor", Some(binding.executor)),
            ("position", Some(binding.position.id())),
        ];
        explanation.context = context.into_iter().filter_map(|(key, value)| Some((key, value?.to_owned()))).collect();

        let parts = binding.layers().filter_map(|(_, layer)| layer.part(binding.position));
        let listed = parts.flat_map(|part| &part.files).filter_map(|listed| Some(listed.file.as_ref()?.id));
        let recipes =
            [binding.model_recipe(), binding.profile_recipe()].into_iter().flatten().map(|recipe| recipe.package.file);
        let mut files: Vec<FileId> = binding
            .home
            .config
            .files
            .iter()
            .copied()
            .chain(binding.profile.span().map(|span| span.file))
            .chain(recipes)
            .chain(listed)
            .collect();
        let faults = self.check(workspace, &Targets::default()).faults;
        files.sort_unstable();
        files.dedup();
        for file in files {
            let in_file = || faults.iter().filter(|fault| fault.is_error() && fault.span.file == file);
            let Some(first) = in_file().map(|fault| fault.span).min() else { continue };
            let (errors, document) = (in_file().count(), workspace.document(file));
            let (path, line) = (code(workspace.settings.show(&document.path)), document.line_index(first.start()) + 1);
            explanation.blockers.push(format!(
                "{path} has {} (line {line}), so Kiki may not get as far as this.",
                count(errors, "error")
            ));
        }
        explanation
    }

    fn explain_name(&self, workspace: &Workspace, binding: Binding, name: &str) -> Option<Explanation> {
        match binding.registry.index_of(name) {
            Some(field) => Some(field::explain(binding, field)),
            None => setting::explain(binding, name).or_else(|| names::explain_variable(workspace, binding.home, name)),
        }
    }
}

impl HostModel for Kiki {
    fn check(&self, workspace: &Workspace, _: &Targets) -> Verdict {
        let mut verdict = check::all(workspace, &self.homes);
        verdict.extend(liveness::check(workspace, &self.homes));
        verdict
    }

    fn check_body(&self, workspace: &Workspace, document: &Document, kind: &'static FileKind) -> Verdict {
        check::body(workspace, self.home_of(document.id), document, kind)
    }

    fn body_facts(&self, document: &Document, kind: &'static FileKind) -> Option<u64> {
        check::body_facts(document, kind)
    }

    fn files(&self, workspace: &Workspace) -> Vec<FileUse> {
        self.homes.iter().flat_map(|home| home.file_uses(workspace)).collect()
    }

    fn skeletons(&self) -> &'static [Skeleton] {
        skeletons::SKELETONS
    }

    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        let binding = self.binding(workspace, &question.context)?;
        let fields = binding.registry.fields();
        let answers = match (&question.name, question.all_contexts) {
            (None, false) => (0..fields.len())
                .filter(|&field| binding.winner(field).is_some())
                .map(|field| field::explain(binding, field))
                .collect(),
            (None, true) => {
                return Ok((0..fields.len())
                    .flat_map(|field| audiences::explain(self, workspace, binding, field))
                    .filter(|answer| answer.chain.len() > 1)
                    .collect());
            }
            (Some(name), true) if let Some(field) = binding.registry.index_of(name) => {
                return Ok(audiences::explain(self, workspace, binding, field));
            }
            (Some(name), _) => {
                let answer = self
                    .explain_name(workspace, binding, name)
                    .or_else(|| names::explain_agent(workspace, binding.home, name, None));
                let known = fields
                    .iter()
                    .map(|field| field.id.as_str())
                    .chain(setting::NAMES.iter().map(|(name, _)| *name))
                    .chain(binding.home.config.variable_names());
                let advice = suggestion(nearest(name, known), "`promptls list` prints the fields.");
                match answer.ok_or_else(|| format!("{} is not a field in {}, nor a setting, slot or variable.{advice}", code(name), binding.registry.origin))? {
                    _ if question.all_contexts => return Err("`--all-contexts` takes a prompt field. For anything else, choose a context with `--agent` and `--model`.".to_owned()),
                    answer => vec![answer],
                }
            }
        };
        Ok(answers.into_iter().map(|answer| self.situate(workspace, binding, answer)).collect())
    }

    fn render(&self, workspace: &Workspace, file: &Place, options: &RenderOptions) -> Answer<Option<String>> {
        let document = workspace.read(file);
        render::render(workspace, self.home_of(document.id), &document, options)
    }

    fn overview(&self, workspace: &Workspace, context: &Context) -> Answer<Vec<(&'static str, String)>> {
        let Binding { home, registry, .. } = self.binding(workspace, context)?;
        let path =
            home.config.path.clone().or_else(|| Some(workspace.settings.home(crate::Host::Kiki)?.join("config.toml")));
        let has_system = home.profiles.all().iter().any(|profile| profile.is_system() && profile.is_offered());
        Ok(vec![
            ("Config", path.unwrap_or_default().display().to_string()),
            ("Fields", registry.fields().len().to_string()),
            ("Models", home.config.models.all.len().to_string()),
            ("Profiles", offered_names(home).len().to_string()),
            ("SYSTEM.md", if has_system { "loaded" } else { "not found" }.to_owned()),
            ("External override files", home.override_files.len().to_string()),
        ])
    }

    fn explain_mention(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Option<Explanation> {
        let (span, name) = (mention.name.span, &*mention.name);
        let home = self.home_of(span.file);
        let name = match mention.meaning {
            Meaning::Agent => return names::explain_agent(workspace, home, name.trim(), Some(span.file)),
            Meaning::Skill => return home.skills.explain(workspace, Some(span.file), name.trim()),
            Meaning::FieldId => Registry::of(&workspace.settings).get(name)?.id.to_string(),
            Meaning::Setting => setting::name_at(mention)?,
            _ => return None,
        };
        let binding = context::at_mention(workspace, home, mention, context);
        let mut explanation = self.explain_name(workspace, binding, &name)?;
        if explanation.chain.iter().all(|link| link.span != Some(span)) {
            explanation.notes.insert(
                0,
                "This line is not a source here: nothing in this context loads it, or another line replaces it first."
                    .to_owned(),
            );
        } else if let Some(field) = binding.registry.index_of(&name) {
            explanation.notes.splice(0..0, audiences::agents_won(workspace, binding, field, span));
        }
        Some(self.situate(workspace, binding, explanation))
    }

    fn referent(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent> {
        names::resolve(workspace, self.home_of(mention.name.span.file), mention)
    }

    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate> {
        names::candidates(workspace, self.home_of(mention.name.span.file), mention)
    }

    fn base_folder(&self, workspace: &Workspace, mention: &Mention) -> Option<PathBuf> {
        names::base_folder(workspace, self.home_of(mention.name.span.file), mention)
    }

    fn refuse_name(&self, workspace: &Workspace, mention: &Mention, name: &str) -> Option<String> {
        names::refuse_name(workspace, self.home_of(mention.name.span.file), mention, name)
    }

    fn choices(&self) -> Choices {
        let unique = |mut names: Vec<&str>| {
            names.sort_unstable();
            names.dedup();
            names.into_iter().map(str::to_owned).collect()
        };
        let models = self.homes.iter().flat_map(|home| &home.config.models.all).map(|model| &*model.key);
        Choices {
            agents: unique(self.homes.iter().flat_map(offered_names).collect()),
            models: unique(models.collect()),
        }
    }

    fn shadowed(&self, workspace: &Workspace, document: &Arc<Document>, context: &Context) -> Vec<Finding> {
        field::shadowed(workspace, self.home_of(document.id), document.id, context)
    }
}

fn offered_names(home: &Home) -> Vec<&str> {
    let mut names: Vec<&str> = home
        .profiles
        .all()
        .iter()
        .filter(|profile| profile.is_offered())
        .map(|profile| profile.name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}
