//! What commands and editors ask of this host.

mod explain;
mod inventory;
mod mentions;
mod shadowed;
mod skills;
mod variables;

use std::path::PathBuf;

use promptls_schemas::FileKind;
use promptls_schemas::kimi_cli::{INSTRUCTIONS, SKILL, TEMPLATE};
use promptls_schemas::shape::Meaning;

use self::variables::Definitions;
use super::instructions::InstructionFile;
use super::model::KimiCli;
use super::resolve::{Names, Resolver};
use super::skills::SkillFile;
use super::{check, layers, python, skeletons};
use crate::agent::{Agent, Context, ContextSpace, Prompt};
use crate::explain::{Answer, Explanation, Question, RenderOptions};
use crate::fault::Verdict;
use crate::hosts::Focus;
use crate::hosts::{Candidate, Choices, FileUse, HostModel, Referent, Shadowed, Skeleton};
use crate::mention::Mention;
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Style, Text};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{Document, Fix, Workspace, say};

pub struct Answers {
    host: KimiCli,
    names: Names,
    definitions: Definitions,
}

impl Answers {
    pub fn new(workspace: &Workspace, host: KimiCli) -> Answers {
        Answers { names: Names::of(workspace, &host), host, definitions: Definitions::default() }
    }

    fn resolver<'a>(&'a self, workspace: &'a Workspace, options: &'a RenderOptions) -> Answer<Resolver<'a>> {
        Resolver::new(workspace, &self.host, self.names.select(workspace, &self.host, &options.context)?, options)
    }
}

impl HostModel for Answers {
    fn check(&self, workspace: &Workspace, targets: &Targets, _: &Focus) -> Verdict {
        check::all(workspace, &self.host, targets)
    }

    fn check_body(&self, workspace: &Workspace, document: &Document, kind: &'static FileKind) -> Verdict {
        check::in_body(workspace, &self.host, document, kind)
    }

    fn body_facts(&self, document: &Document, kind: &'static FileKind) -> Option<u64> {
        let host = &self.host;
        if document.fault.is_some() {
            return None;
        }
        if *kind == TEMPLATE {
            let is_self_contained =
                host.templates.with_file(document.id).all(|set| check::is_self_contained(host, set));
            return if is_self_contained { check::template_facts(document) } else { None };
        }
        let stands_alone = if *kind == SKILL {
            // A clash compares the two bodies.
            let is_contested =
                host.skills.listed(document.id).is_some_and(|(_, skill)| host.skills.is_contested(skill));
            !is_contested && !matches!(syntax::parse(document, SKILL.syntax).fences, Fences::Unclosed(_))
        } else {
            *kind == INSTRUCTIONS
                && matches!(host.instructions.get(&document.id), Some(InstructionFile::Read { is_alone: true, .. }))
        };
        stands_alone.then_some(0)
    }

    fn resolve(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Agent> {
        let resolver = self.resolver(workspace, options)?;
        resolver.agent(self.names.name(resolver.definition).to_owned())
    }

    fn render_part(&self, workspace: &Workspace, file: &Place, _: &RenderOptions) -> Option<Answer<Option<Prompt>>> {
        let document = workspace.read(file);
        if self.host.users(document.id).next().is_some() {
            return None;
        }
        if self.host.lone_templates.contains(&document.id)
            || self.host.strays.iter().any(|stray| stray.file == document.id)
        {
            return Some(Err(say!("No Kimi CLI spec uses this file.")));
        }
        self.host.skills.role(document.id)?;
        if !SkillFile::of(&document).is_loaded()
            && let Some(error) = check::skill_text_faults(&document).iter().find(|fault| fault.is_error())
        {
            return Some(Err(check::located(workspace, error)));
        }
        // `/skill:NAME` sends the whole file.
        let text =
            python::read_as_text(&Text::verbatim(&document, python::stripped_range(&document.text), Style::Block));
        let name = self.host.skills.listed(document.id).map_or(file.name(), |(_, skill)| &skill.name);
        Some(Ok(Some(Prompt::written(text, layers::SKILL.named(name)).in_part("body"))))
    }

    fn contexts(&self, workspace: &Workspace) -> ContextSpace {
        self.context_space(workspace)
    }

    fn files(&self, workspace: &Workspace) -> Vec<FileUse> {
        self.file_uses(workspace)
    }

    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        let options = RenderOptions { context: question.context.clone(), ..RenderOptions::default() };
        let explainer = self.explainer(self.resolver(workspace, &options)?);
        match &question.name {
            Some(name) => Ok(vec![explainer.name(name)?]),
            None => explainer.all(),
        }
    }

    fn mentions(&self, document: &Document, kind: &FileKind) -> Vec<Mention> {
        mentions::collect(document, kind)
    }

    fn explain_mention(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Option<Explanation> {
        self.explain_at(workspace, mention, context)
    }

    fn referent(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent> {
        self.referent_of(workspace, mention)
    }

    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate> {
        self.candidates_for(workspace, mention)
    }

    fn base_folder(&self, workspace: &Workspace, mention: &Mention) -> Option<PathBuf> {
        let file = mention.name.span.file;
        let as_spec = self.host.graph.specs_in(file).map(|spec| &spec.file().place);
        match as_spec.chain(self.host.templates.with_file(file).map(|set| &set.top)).next() {
            Some(place) => Some(place.parent().to_owned()),
            None => Some(workspace.document(file).path.parent()?.to_owned()),
        }
    }

    fn refuse_name(&self, workspace: &Workspace, mention: &Mention, name: &str) -> Option<String> {
        let file = mention.name.span.file;
        match mention.meaning {
            Meaning::Variable => self.refuse_variable_name(workspace, file, &mention.name, name),
            Meaning::Provider | Meaning::Agent if name.trim().is_empty() => Some(say!("A name cannot be empty.")),
            Meaning::Provider | Meaning::Agent => {
                let is_taken = self.siblings(workspace, mention).iter().any(|entry| entry.key.value == name);
                is_taken.then(|| say!("{name} is already in use.", name = crate::wording::code(name)))
            }
            _ => Some(say!("Specs in any project may name this model, so they cannot all be found.")),
        }
    }

    fn refactorings(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Vec<Fix> {
        Vec::from_iter(self.override_in_chosen(workspace, mention, context))
    }

    fn skeletons(&self) -> &'static [Skeleton] {
        skeletons::SKELETONS
    }

    fn choices(&self) -> Choices {
        let agents = self.names.agents(&self.host);
        let models = self.host.configs.models().unwrap_or_default();
        Choices {
            agents: agents.into_iter().map(|agent| self.names.name(agent).to_owned()).collect(),
            models: models.iter().map(|model| model.key.to_string()).collect(),
        }
    }

    fn shadowed_values(&self, _: &Workspace, document: &Document, context: &Context) -> Vec<Shadowed> {
        self.shadowed_in(document, context)
    }
}
