//! Turns the context that a user asks for into a binding. A name that does not exist is refused.

use promptls_schemas::kiki::vocabulary::NATIVE;

use crate::explain::{Answer, Context};
use crate::hosts::kiki::Kiki;
use crate::hosts::kiki::persona::Persona;
use crate::hosts::kiki::resolve::{Binding, Caller};
use crate::suggest::{did_you_mean, nearest};
use crate::syntax::js_trim;
use crate::wording::code;
use crate::{FileId, Position, Workspace, locale, say};

impl Kiki {
    pub(super) fn binding<'a>(&'a self, workspace: &'a Workspace, context: &'a Context) -> Answer<Binding<'a>> {
        let file = context.agent_file.as_ref().and_then(|path| workspace.read_path(path)).map(|document| document.id);
        let plain = Binding::plain(workspace, file.map_or_else(|| self.working_home(), |file| self.home_of(file)));
        let agent = match file {
            Some(file) => defined_in(plain, file, context)?.ok_or_else(|| {
                say!("Kiki makes a prompt only of a Recipe, or of a profile, a route, a persona or a SYSTEM.md that it loads.")
            })?,
            None => named(plain, context)?,
        };
        complete(agent, context)
    }
}

/// The agent that `file` defines, if it defines one.
pub fn defined_in<'a>(plain: Binding<'a>, file: FileId, context: &Context) -> Answer<Option<Binding<'a>>> {
    let home = plain.home;
    if let Some(profile) = home.profiles.in_file(file) {
        return Ok(Some(Binding { persona: persona(plain, context)?, ..plain.of_profile(profile) }));
    }
    if let Some(persona) = home.personas.in_file(file) {
        return Ok(Some(with_persona(plain, Some(persona), None)?));
    }
    let Some(route) = home.profiles.route_in_file(file) else { return Ok(None) };
    let agent = plain.of_route(route).ok_or_else(|| no_profile(plain, &route.profile))?;
    Ok(Some(Binding { persona: persona(plain, context)?, ..agent }))
}

/// The agent that the context names, else its persona's, else `agent`.
pub fn named<'a>(plain: Binding<'a>, context: &'a Context) -> Answer<Binding<'a>> {
    let persona = persona(plain, context)?;
    let engine = context.agent.as_deref();
    if let Some(executor) = engine.and_then(|name| name.strip_prefix("engine:"))
        && !matches!(executor, "" | NATIVE)
    {
        return Ok(Binding { engine, executor, ..plain });
    }
    // A lease can give a private profile a name that nothing else knows.
    if let (Some(name), Some(caller)) = (&context.agent, &context.caller)
        && let Some(caller) = plain.home.profiles.find(caller, plain.project())
        && let Some(lease) = caller.leases.iter().find(|lease| lease.child.is_some() && lease.name.value == *name)
    {
        return Ok(Binding { persona, ..plain.of_profile(caller).leased(lease) });
    }
    with_persona(plain, persona, context.agent.as_deref())
}

fn with_persona<'a>(plain: Binding<'a>, persona: Option<&'a Persona>, agent: Option<&str>) -> Answer<Binding<'a>> {
    let of_persona = persona.and_then(|persona| persona.table.text("profile")).map(|name| js_trim(name));
    let name = agent.or(of_persona).unwrap_or("agent");
    let profiles = &plain.home.profiles;
    let profile = profiles.find(name, plain.project()).map(|profile| plain.of_profile(profile));
    let agent = profile.or_else(|| plain.of_route(profiles.route(name, plain.project())?));
    Ok(Binding { persona, ..agent.ok_or_else(|| no_profile(plain, name))? })
}

/// `persona` on its own profile.
pub fn of_persona<'a>(plain: Binding<'a>, persona: &'a Persona) -> Option<Binding<'a>> {
    with_persona(plain, Some(persona), None).ok()
}

fn persona<'a>(plain: Binding<'a>, context: &Context) -> Answer<Option<&'a Persona>> {
    let Some(id) = &context.persona else { return Ok(None) };
    let personas = &plain.home.personas;
    let found = personas.find(id).ok_or_else(|| {
        with_suggestion(
            say!("No persona has the id {id}.", id = code(id)),
            id,
            personas.all.iter().map(|persona| persona.id.as_str()),
        )
    })?;
    Ok(Some(found))
}

/// Gives `agent` its caller, executor, position and model.
pub fn complete<'a>(mut agent: Binding<'a>, context: &'a Context) -> Answer<Binding<'a>> {
    if let Some(name) = &context.caller
        && agent.caller.is_none()
    {
        let profile = agent.home.profiles.find(name, agent.project()).ok_or_else(|| no_profile(agent, name))?;
        let is_on_agent = |lease: &&_| {
            agent.of_profile(profile).known_child(lease).is_some_and(|child| std::ptr::eq(child.profile, agent.profile))
        };
        agent.caller = Some(Caller { profile, lease: profile.leases.iter().find(is_on_agent) });
    }
    // A caller that cannot run starts no one, so its lease is never sent.
    let asked_caller = agent.caller.filter(|_| context.caller.is_some());
    if let Some(why) = asked_caller.and_then(|caller| agent.why_skipped(caller.profile)) {
        return Err(why);
    }
    agent.executor = context.executor.as_deref().unwrap_or(agent.executor);
    if agent.picks_executor() {
        agent.persona = None;
    }
    agent.position = context.position.unwrap_or_else(|| agent.usual_position());
    if agent.caller.is_some() && agent.position != Position::Sub {
        return Err(say!("Only an agent in position `sub` has a caller."));
    }
    let binding = agent.on_chosen_model(context.model.as_deref());
    let config = &binding.home.config;
    match &context.model {
        Some(name) if binding.model.is_none() && binding.is_native() && config.is_complete => Err(with_suggestion(
            say!("No model in config.toml answers to {name}.", name = code(name)),
            name,
            config.models.names(),
        )),
        _ => Ok(binding),
    }
}

fn no_profile(plain: Binding, name: &str) -> String {
    let profiles = &plain.home.profiles;
    let names = profiles.names().chain(profiles.routes.iter().map(|route| route.id.as_str()));
    with_suggestion(say!("No profile is named {name}.", name = code(name)), name, names)
}

pub fn with_suggestion<'a>(refusal: String, written: &str, known: impl Iterator<Item = &'a str>) -> String {
    locale::paragraph([refusal].into_iter().chain(did_you_mean(nearest(written, known).as_ref())))
}
