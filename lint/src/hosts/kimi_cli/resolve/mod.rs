//! Builds the effective agent: its prompt, model, tools and skills.

mod prompt;
mod selection;
mod session;
mod tools;
mod values;

use promptls_schemas::kimi_cli::INSTRUCTIONS;

pub(super) use self::selection::{Definition, Names};
use self::session::Session;
pub(super) use self::tools::Withheld;
use super::check::{self, Scope};
use super::merged::MergedSpec;
use super::model::KimiCli;
use super::registry::Registry;
use super::template::RenderError;
use crate::agent::{Agent, Context};
use crate::explain::{Answer, RenderOptions};
use crate::wording::code;
use crate::{Fault, Host, Position, Workspace, rules, say, shape};

/// The most refusals that one agent lists.
const REFUSALS_SHOWN: usize = 5;

/// One agent in one context. `render`, `explain` and hover all read it.
pub struct Resolver<'a> {
    pub workspace: &'a Workspace,
    pub host: &'a KimiCli,
    pub options: &'a RenderOptions,
    pub definition: Definition<'a>,
    pub is_subagent: bool,
    session: Session<'a>,
    registry: Option<&'a Registry>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        workspace: &'a Workspace,
        host: &'a KimiCli,
        definition: Definition<'a>,
        options: &'a RenderOptions,
    ) -> Answer<Resolver<'a>> {
        let context = &options.context;
        if context.caller.is_some() || context.persona.is_some() {
            return Err(say!("Kimi CLI has no callers or personas to choose from."));
        }
        let registry = Registry::of(&workspace.settings).as_ref().ok().and_then(Option::as_ref);
        let is_subagent = context.position.map_or(definition.is_subagent(), |position| position == Position::Sub);
        let session = Session::new(workspace, options, registry);
        let resolver = Resolver { workspace, host, options, definition, is_subagent, session, registry };
        resolver.refuse_unknown_model()?;
        Ok(resolver)
    }

    pub fn agent(&self, name: String) -> Answer<Agent> {
        let model = self.model();
        let context = Context {
            agent: Some(name.clone()),
            agent_file: self.definition.spec().map(|spec| spec.file().place.path.to_path_buf()),
            model: model.text.as_ref().map(|alias| alias.text()),
            position: Some(if self.is_subagent { Position::Sub } else { Position::Main }),
            ..Context::default()
        };
        let mut agent = Agent::new(Host::KimiCli, name, context);
        agent.definition = self.definition.spec().map(|spec| spec.file().spec().head);
        agent.tools = self.tools().sent;
        agent.notes = self.notes();
        agent.settings.push(model);

        let mut errors = self.errors();
        match self.prompt() {
            Some(Ok(prompt)) => agent.prompt = prompt,
            Some(Err(failure)) => errors.extend(self.template_errors(failure)?),
            None => {}
        }
        agent.skills = self.skills();
        agent.refusals = self.sentences(&errors);
        Ok(agent)
    }

    pub fn sentences(&self, errors: &[Fault]) -> Vec<String> {
        errors.iter().take(REFUSALS_SHOWN).map(|error| check::located(self.workspace, error)).collect()
    }

    fn scope(&self, agents: Vec<MergedSpec<'a>>) -> Scope<'a> {
        Scope::of(self.workspace, self.host, agents)
    }

    /// What stops the host before it can read this agent's settings.
    pub fn loading_errors(&self) -> Vec<Fault> {
        let mut faults: Vec<Fault> =
            self.host.configs.own.iter().flat_map(|config| check::config_faults(config)).collect();
        faults.extend(self.scope(Vec::from_iter(self.definition.spec())).loading_faults());
        faults.retain(Fault::is_error);
        faults
    }

    /// What stops the host, apart from what the template holds.
    fn errors(&self) -> Vec<Fault> {
        let mut faults = self.loading_errors();
        if let Some(spec) = self.definition.spec() {
            faults.extend(self.scope(vec![spec]).setting_faults().faults);
            let subagents = spec.subagents().filter_map(|(_, subagent)| subagent);
            faults.extend(self.scope(subagents.filter(|other| other.index != spec.index).collect()).loading_faults());
        }
        let in_folders = self.session.catalog().skills.iter().filter(|skill| !skill.is_flat);
        let instructions = self.session.instructions().iter().map(|share| share.kept.span.file);
        for file in in_folders.filter(|skill| !skill.is_text).map(|skill| skill.file).chain(instructions) {
            faults.extend_from_slice(&shape::syntax_verdict(&self.workspace.document(file), &INSTRUCTIONS).faults);
        }
        faults.retain(Fault::is_error);
        faults
    }

    /// Why the host fails to render the template too. If it may not, there is no answer.
    fn template_errors(&self, failure: RenderError) -> Answer<Vec<Fault>> {
        let mut errors = self.scope(Vec::from_iter(self.definition.spec())).template_faults();
        errors.retain(Fault::is_error);
        errors.sort_by_key(|error| error.span);
        if let Some(excess) = errors.iter().find(|error| error.rule == &rules::LIMIT_EXCEEDED) {
            return Err(check::located(self.workspace, excess));
        }
        if errors.is_empty() && self.loading_errors().is_empty() {
            return Err(failure.sentence());
        }
        Ok(errors)
    }

    fn notes(&self) -> Vec<String> {
        let settings = &self.workspace.settings;
        let mut notes = Vec::from_iter(Registry::of(settings).as_ref().err().cloned());
        if self.options.slot.as_deref() == Some(Agent::TOOLS_SLOT)
            && let Some(home) = settings.home(Host::KimiCli)
        {
            for source in ["mcp.json", "plugins"].iter().filter_map(|name| self.workspace.find(&home.join(name))) {
                notes.push(say!("Tools from {path} are not listed.", path = code(settings.show(&source.path))));
            }
        }
        notes
    }
}
