//! The effective agent: all that the model gets in one session.

mod contexts;
mod layers;
mod offer;
mod order;
mod preview;
mod prompt;
mod session;
mod skills;
mod subagents;
mod tools;

use promptls_schemas::kimi_code::DEFAULT_SUBAGENTS;

pub use self::contexts::{contexts, is_used};
pub use self::offer::Offer;
pub use self::session::Session;
pub use self::tools::tool_chain;
use super::agents::Definition;
use super::{HOST, KimiCode};
use crate::agent::{Agent, Context, LayerKind, Prompt, Source, Status, Value};
use crate::explain::Extent;
use crate::explain::{Answer, RenderOptions};
use crate::hosts::family::names::taken_by;
use crate::hosts::family::roster::Contender;
use crate::locale::{paragraph, translate};
use crate::suggest::{did_you_mean, nearest};
use crate::wording::code;
use crate::{FileId, Position, Workspace, say};

pub fn agent(workspace: &Workspace, host: &KimiCode, options: &RenderOptions) -> Answer<Agent> {
    let (session, definition) = Session::select(workspace, host, &options.context)?;
    let asked_file = options.context.agent_file.as_ref().and_then(|path| workspace.read_path(path));
    if asked_file.is_some_and(|file| definition.span().is_none_or(|span| span.file != file.id)) {
        return Err(say!("Kimi Code makes a prompt only of an agent file or of the SYSTEM.md in its home."));
    }
    let context = complete(&session, definition, &options.context)?;
    let offer = Offer::of(&session, context.model.as_deref());

    let mut agent = Agent::new(HOST, definition.name().to_owned(), context);
    agent.definition = definition.span();
    let has_skill_tool = offer.reaches(definition, "Skill");
    let composer = prompt::Composer::new(&session, options, has_skill_tool);
    agent.prompt = composer.prompt_of(definition);
    if options.extent == Extent::Whole && (has_skill_tool || composer.has_listed_skills()) {
        agent.skills = skills::listing(&session).skills.clone();
    }
    if options.previews_plugins {
        agent.slots.extend(preview::prompts(&session));
        agent.skills.extend(preview::listed_skills(&session).into_iter().filter(|_| has_skill_tool));
    }
    agent.tools = tools::capabilities(&offer, definition, agent.context.position.unwrap_or_default());
    agent.settings.push(model(&session, options.context.model.as_deref()));
    agent.refusals = refusals(&session, definition);
    agent.unknowns.extend(session.registry.fault.clone());
    agent.notes = notes(&session, definition, composer.has_used_built_in());
    Ok(agent)
}

/// `asked` with the defaults filled in. What it names must exist.
pub fn complete(session: &Session, definition: &Definition, asked: &Context) -> Answer<Context> {
    let config = &session.home.config;
    if let Some(model) = &asked.model
        && config.models().iter().all(|entry| entry.key.value != model.as_str())
    {
        let near = nearest(model, config.models().iter().map(|entry| &entry.key));
        let unknown = say!("Kimi Code has no model named {name}.", name = code(model));
        return Err(paragraph([unknown].into_iter().chain(did_you_mean(near.as_ref()))));
    }
    if let Some(caller) = &asked.caller {
        session.require(caller)?;
    }
    if asked.persona.is_some() {
        return Err(say!("Kimi Code has no personas."));
    }
    let is_delegated = asked.caller.is_some() || DEFAULT_SUBAGENTS.contains(&definition.name());
    Ok(Context {
        agent: Some(definition.name().to_owned()),
        model: asked.model.clone().or_else(|| config.default_model().map(|model| model.to_string())),
        position: asked.position.or(Some(if is_delegated { Position::Sub } else { Position::Main })),
        ..asked.clone()
    })
}

/// Every agent runs on the session's model.
pub fn model(session: &Session, asked: Option<&str>) -> Value {
    let mut value = Value { name: Agent::MODEL.into(), text: asked.map(Prompt::run_time), chain: Vec::new() };
    if let Some(default) = session.home.config.default_model() {
        let status = if asked.is_some() { Status::Shadowed } else { Status::Effective };
        let layer = layers::CONFIG.layer();
        value.text.get_or_insert_with(|| Prompt::written(default.clone(), layer.clone()));
        value.chain.push(Source { layer, status, span: Some(default.span), value: Some(default.value.clone()) });
    }
    if let Some(asked) = asked {
        let layer = LayerKind::RUN_TIME.layer();
        value.chain.push(Source { layer, status: Status::Effective, span: None, value: Some(asked.into()) });
    }
    value
}

fn refusals(session: &Session, definition: &Definition) -> Vec<String> {
    let workspace = session.workspace;
    let show = |file: FileId| code(workspace.settings.show(&workspace.document(file).path));
    let mut refusals = Vec::new();
    if let (Some(reason), Some(span)) = (definition.passed_over(), definition.span()) {
        let skipped = say!("Kimi Code skips {path}.", path = show(span.file));
        refusals.push(paragraph([&skipped, translate(reason)]));
    }
    if let Some(file) = session.home.config.file
        && session.home.config.is_refused
    {
        refusals.push(say!("Kimi Code cannot read {path}, and so has no model to run on.", path = show(file)));
    }
    if let Some(local) = session.local()
        && local.stops_start
    {
        refusals.push(say!("Kimi Code does not start here, because {path} has errors.", path = show(local.file)));
    }
    refusals
}

fn notes(session: &Session, definition: &Definition, has_built_in_text: bool) -> Vec<String> {
    let workspace = session.workspace;
    let mut notes = Vec::new();
    let holder = session.find(definition.name()).and_then(Contender::span);
    if let (Some(holder), None) = (holder, definition.passed_over())
        && Some(holder) != definition.span()
    {
        notes.push(taken_by(workspace, definition.name(), holder));
    }
    if session.source.is_some() {
        notes.push(say!("This agent's plugin is not installed here, so its skills and its prompt are left out."));
    }
    if has_built_in_text && session.home.config.takes_cloud_instructions() {
        notes.push(say!(
            "Kimi Code's server may replace the built-in instructions, unless `cloud_instructions` is `false`."
        ));
    }
    notes
}
