//! What `explain`, `render` and editors ask of this host.

use std::path::PathBuf;
use std::sync::Arc;

use promptls_schemas::kimi_cli::template::{ROLE_ADDITIONAL, VARIABLES, WORK_DIR};
use promptls_schemas::kimi_cli::{AGENT, tools};
use promptls_schemas::shape::Meaning;
use promptls_schemas::{Body, FileKind};

use super::graph::Agent;
use super::skills::SkillFile;
use super::template::{self, RenderError, Template};
use super::{KimiCli, config, explain, paths, session};
use crate::explain::{Answer, Context, Explanation, Question, RenderOptions, marked_placeholder};
use crate::finding::Tag;
use crate::hosts::{Candidate, Choices, HostModel, Referent};
use crate::mention::{self, Mention};
use crate::syntax::{Entry, Text};
use crate::wording::code;
use crate::workspace::Place;
use crate::{Document, FileId, Finding, Severity, Workspace, rules};

impl HostModel for KimiCli {
    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        let file = question.context.agent_file.as_ref().and_then(|path| workspace.read_path(path));
        let file = file.ok_or("Name the Kimi CLI spec to answer for with `--agent-file`.")?;
        let agent = self.agent_for(file.id, &question.context).ok_or(NO_SPEC)?;
        let Some(name) = &question.name else {
            let written = agent.chain().flat_map(|file| file.spec().argument_entries());
            let size: usize = written.filter_map(|entry| entry.value.as_text()).map(|text| text.len()).sum();
            if size > crate::limits::PROMPT_BYTES {
                return Err(crate::say!("The arguments are too large to show together. Name the one to explain."));
            }
            let keys = explain::settings().filter(|key| agent.setting(key).is_some());
            let keys = keys.map(|key| self.explain_key(workspace, agent, key));
            let variables =
                agent.arguments().into_iter().filter_map(|(name, _)| self.explain_variable(workspace, agent, name));
            return Ok(keys.chain(variables).collect());
        };
        Ok(vec![self.explain_name(workspace, agent, name)?])
    }

    fn render(&self, workspace: &Workspace, file: &Place, options: &RenderOptions) -> Answer<Option<String>> {
        let document = workspace.read(file);
        let by_path = self.graph.agents_in(document.id).find(|agent| agent.file().place.path == file.path);
        let Some(agent) = by_path.or_else(|| self.agent_for(document.id, &options.context)) else {
            return self
                .skill(document.id)
                .map(|_| Some(super::python::strip(&document.text).to_owned()))
                .ok_or(NO_SPEC.into());
        };
        if let Some(blocker) = explain::blockers(workspace, agent).into_iter().next() {
            return Err(blocker);
        }
        if agent.has_default_prompt() {
            let role = agent.argument(ROLE_ADDITIONAL).flatten().map(|role| role.to_string()).unwrap_or_default();
            let [start, rest] =
                ["the start of the built-in prompt", "the rest of the built-in prompt"].map(marked_placeholder);
            return Ok(Some(format!("{start}\n\n{role}\n\n{rest}")));
        }
        let prompt = self.prompts.of(agent).ok_or("The spec has no template that exists; `check` says more.")?;
        let verdict = self.prompts.verdicts[agent.index].as_ref();
        let stop = verdict.filter(|verdict| verdict.is_stopped).and_then(|verdict| verdict.findings.last()).cloned();
        let own_error = || template::check_template(&prompt.files[0]).into_iter().find(Finding::is_error);
        if let Some(error) = own_error().or(stop) {
            return Err(explain::located(workspace, &error));
        }
        let settings = &workspace.settings;
        let folder =
            options.variable(WORK_DIR).map_or(settings.working_dir.clone(), |given| settings.working_dir.join(given));
        let is_used = |name: &&str| prompt.uses(name) || prompt.is_opaque();
        let value =
            |name| options.variable(name).map_or_else(|| session::value(workspace, name, &folder), str::to_owned);
        let mut variables: Vec<_> =
            options.variables.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
        variables
            .extend(VARIABLES.iter().map(|variable| variable.name).filter(is_used).map(|name| (name, value(name))));
        template::render(workspace, &prompt.top, &variables, &agent.arguments()).map(Some).map_err(|error| {
            let undefined = self.prompts.verdicts[agent.index].iter().flat_map(|verdict| &verdict.undefined).next();
            match (error, undefined) {
                (RenderError::Limit(excess), _) => format!("The template {excess}, so promptls stopped rendering it."),
                (RenderError::Failed(cause), Some(found)) if cause.starts_with("undefined") => {
                    format!(
                        "The template cannot be rendered: {} is not defined. `check` shows where.",
                        code(&found.name)
                    )
                }
                (RenderError::Failed(cause), _) => format!("promptls cannot render this template ({}).", code(cause)),
            }
        })
    }

    fn mentions(&self, document: &Document, kind: &FileKind) -> Vec<Mention> {
        if kind.body != Body::Jinja {
            return mention::collect(document, kind);
        }
        let template = Template::of(document);
        let mention = |meaning, name: &Text| {
            let declares = meaning == Meaning::Variable && template.locals.get(&**name) == Some(&name.span);
            Mention { meaning, name: name.clone(), declares, path: Vec::new(), value: None }
        };
        let variables =
            template.names.iter().filter(|name| !name.is_empty()).map(|name| mention(Meaning::Variable, name));
        variables.chain(template.loads.iter().map(|name| mention(Meaning::Path, name))).collect()
    }

    fn explain_mention(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Option<Explanation> {
        let (file, name) = (mention.name.span.file, &*mention.name);
        match mention.meaning {
            Meaning::Skill => self.skill(file).map(|(catalog, skill)| explain::skill(catalog, skill)),
            Meaning::Setting => {
                Some(self.explain_key(workspace, self.agent_for(file, context)?, AGENT.key(name)?.name))
            }
            Meaning::Variable if !mention.declares || mention.is_key() => {
                let chosen = self.agent_for(file, context).into_iter();
                let mut explanation =
                    chosen.chain(self.users(file)).find_map(|agent| self.explain_variable(workspace, agent, name))?;
                let others = self.users(file).filter(|agent| !agent.file().is_only_base).count().saturating_sub(1);
                if others > 0 {
                    let specs = crate::wording::count(others, "other spec");
                    explanation.notes.push(format!("This file also serves {specs}; choose an agent to see its value."));
                }
                Some(explanation)
            }
            _ => None,
        }
    }

    fn referent(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent> {
        let (file, name) = (mention.name.span.file, &*mention.name);
        let referent = |definition, description: String| Some(Referent { definition, description, value: None });
        match mention.meaning {
            Meaning::Variable => self.resolve_variable(workspace, file, name),
            Meaning::Path if name == "default" && mention.keys().next_back() == Some("extend") => {
                let description =
                    "Kimi CLI's built-in agent: its prompt, 17 tools, and the subagents `coder`, `explore` and `plan`.";
                referent(None, description.to_owned())
            }
            Meaning::Path => {
                let find = if mention.path.is_empty() { template::locate } else { paths::find };
                let target = workspace.read(&find(workspace, &self.base_folder(workspace, mention)?, name)?);
                referent(Some(target.span(0..0)), code(workspace.settings.show(&target.path)))
            }
            Meaning::Tool => referent(None, tools::find(name)?.doc.to_owned()),
            Meaning::Model => {
                let model = self.models().iter().find(|model| *model.key == *name)?;
                referent(Some(model.key.span), describe_model(model))
            }
            Meaning::Agent => {
                referent(Some(mention.name.span), "A subagent type, as the `Agent` tool names it.".to_owned())
            }
            Meaning::Skill => {
                referent(Some(mention.name.span), code(&SkillFile::of(&workspace.document(file)).description))
            }
            _ => None,
        }
    }

    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate> {
        let file = mention.name.span.file;
        let built_in = |path: &str| Candidate::new(path, tools::find(path).map_or("A custom tool.", |tool| tool.doc));
        match (mention.meaning, mention.keys().next_back()) {
            (Meaning::Variable, _) => self.variable_candidates(workspace, file),
            (Meaning::Path, Some("extend")) => vec![Candidate::new("default", "Kimi CLI's built-in agent.")],
            (Meaning::Tool, Some("exclude_tools"))
                if let Some(agent) = self.graph.agents_in(file).find(|agent| !agent.tools().is_empty()) =>
            {
                agent.tools().iter().map(|tool| built_in(&tool.path)).collect()
            }
            (Meaning::Tool, _) => tools::offered().iter().map(|tool| built_in(&tool.path())).collect(),
            (Meaning::Model, _) => {
                self.models().iter().map(|model| Candidate::new(&*model.key, describe_model(model))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn base_folder(&self, workspace: &Workspace, mention: &Mention) -> Option<PathBuf> {
        let file = mention.name.span.file;
        let spec = self.graph.agents_in(file).map(|agent| &agent.file().place);
        match spec.chain(self.prompts.with_file(file).map(|prompt| &prompt.top)).next() {
            Some(place) => Some(place.parent().to_owned()),
            None => Some(workspace.document(file).path.parent()?.to_owned()),
        }
    }

    fn refuse_name(&self, workspace: &Workspace, mention: &Mention, name: &str) -> Option<String> {
        match mention.meaning {
            Meaning::Variable => self
                .refuse_variable_name(mention.name.span.file, &mention.name, name)
                .or_else(|| self.refuse_partial_rename(workspace, mention.name.span.file, &mention.name)),
            _ => Some("Only template arguments can be renamed here.".to_owned()),
        }
    }

    fn choices(&self) -> Choices {
        Choices { agents: self.graph.runnable().map(|agent| agent.label().to_owned()).collect(), models: Vec::new() }
    }

    /// In a base: what the chosen agent replaces or, with none chosen, what all of them do.
    fn shadowed(&self, _: &Workspace, document: &Arc<Document>, context: &Context) -> Vec<Finding> {
        let Some(own) = self.graph.agents_in(document.id).next() else { return Vec::new() };
        let chosen = self.chosen(document.id, context);
        let runnable = || self.users(document.id).filter(|agent| !agent.file().is_only_base).collect();
        let agents: Vec<Agent> = chosen.map_or_else(runnable, |agent| vec![agent]);
        let spec = own.file().spec();
        let keys = explain::settings().filter_map(|key| spec.setting(key)).map(|entry| (entry, false));
        let hint = |(entry, is_argument): (&Entry, bool)| {
            let mut winners = agents.iter().map(|agent| {
                let winner = if is_argument {
                    agent.argument_layers(&entry.key).next()
                } else {
                    agent.setting(AGENT.key(&entry.key)?.name)
                };
                winner.filter(|(file, _)| file.document.id != document.id)
            });
            let (file, winner) = winners.next().flatten().filter(|_| winners.all(|winner| winner.is_some()))?;
            let by = format!("shadowed by {}", code(file.place.name()));
            let finding = Finding::new(&rules::SHADOWED_VALUE, entry.span(), format!("{} is {by}.", code(&entry.key)));
            Some(Finding { severity: Severity::Hint, ..finding }.label(winner.span(), by).tag(Tag::Unused))
        };
        keys.chain(spec.argument_entries().iter().map(|entry| (entry, true))).filter_map(hint).collect()
    }
}

const NO_SPEC: &str = "No Kimi CLI spec uses this file.";

impl KimiCli {
    /// The agent that the context names, if it is made from `file`.
    fn chosen(&self, file: FileId, context: &Context) -> Option<Agent<'_>> {
        let is_named = |agent: &Agent| context.agent.as_deref() == Some(agent.label());
        let is_given = |agent: &Agent| context.agent_file.as_deref() == Some(&*agent.file().place.path);
        self.users(file).find(is_named).or_else(|| self.users(file).find(is_given))
    }

    /// The agent to answer for: the chosen one, else the spec itself, else the first that renders the template.
    fn agent_for(&self, file: FileId, context: &Context) -> Option<Agent<'_>> {
        let rank =
            |agent: &Agent| (agent.file().document.id != file, agent.file().is_only_base, agent.file().is_subagent);
        self.chosen(file, context).or_else(|| self.users(file).min_by_key(rank))
    }

    fn skill(&self, file: FileId) -> Option<(&super::skills::Catalog, &super::skills::Skill)> {
        let mut all = self.catalogs.iter().flat_map(|catalog| catalog.skills.iter().map(move |skill| (catalog, skill)));
        all.find(|(_, skill)| skill.document.id == file)
    }

    fn models(&self) -> &[Entry] {
        self.config.as_deref().and_then(config::models).unwrap_or_default()
    }
}

fn describe_model(model: &Entry) -> String {
    let name = model.value.as_table().and_then(|keys| keys.text("model"));
    name.map_or("A model of `config.toml`.".to_owned(), |name| format!("The model {}.", code(name)))
}
