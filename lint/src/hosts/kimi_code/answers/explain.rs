//! `explain` and hover: who has a name, and where an agent's model and tools come from.

use promptls_schemas::kimi_code::{OTHER_BUILT_IN_SKILLS, PRODUCT_SKILLS};
use promptls_schemas::shape::Meaning;

use crate::agent::{Agent, Prompt, Source};
use crate::explain::{Answer, Context, Explanation, Link, PassedOver, Question, Status};
use crate::hosts::family::scope::Scope;
use crate::hosts::kimi_code::KimiCode;
use crate::hosts::kimi_code::agents::Definition;
use crate::hosts::kimi_code::resolve::{self, Offer, Session};
use crate::locale::paragraph;
use crate::mention::Mention;
use crate::suggest::{did_you_mean, nearest};
use crate::wording::code;
use crate::{FileId, Workspace, say};

pub fn answer(workspace: &Workspace, host: &KimiCode, question: &Question) -> Answer<Vec<Explanation>> {
    let (session, definition) = Session::select(workspace, host, &question.context)?;
    let Some(name) = &question.name else {
        let known = session.sets().flat_map(|set| set.roster(workspace).all());
        let mut names: Vec<&str> = known.map(Definition::name).collect();
        names.sort_unstable();
        names.dedup();
        return Ok(names.into_iter().filter_map(|name| agent_name(&session, name)).collect());
    };
    // An agent or a skill may itself be called `model` or `tools`. Naming an agent asks for the setting.
    let names_an_agent = question.context.agent.is_some() || question.context.agent_file.is_some();
    let by_name = || agent_name(&session, name).or_else(|| skill_name(&session, None, name));
    let found = match setting(&session, definition, name, &question.context)? {
        Some(setting) if names_an_agent => Some(setting),
        setting => by_name().or(setting),
    };
    found.map(|answer| vec![answer]).ok_or_else(|| {
        let names = session.agents().into_iter().map(Definition::name);
        let near = nearest(name, [Agent::MODEL, Agent::TOOLS_SLOT].into_iter().chain(names));
        let unknown = say!("Kimi Code has no agent or skill named {name}.", name = code(name));
        paragraph([unknown].into_iter().chain(did_you_mean(near.as_ref())))
    })
}

pub fn mention(workspace: &Workspace, host: &KimiCode, mention: &Mention, context: &Context) -> Option<Explanation> {
    let (file, name) = (mention.name.span.file, mention.name.trim());
    let session = Session::around(workspace, host, Some(file));
    match mention.meaning {
        Meaning::Agent => agent_name(&session, name),
        Meaning::Skill => skill_name(&session, Some(file), name),
        Meaning::Setting => {
            let definition = session.sets().find_map(|set| set.roster(workspace).in_file(file))?;
            // The editor's context may be chosen for another host.
            let context = Context { model: context.model.clone(), ..Context::default() };
            let tools = |context: &Context| setting(&session, definition, Agent::TOOLS_SLOT, context);
            tools(&context).or_else(|_| tools(&Context::default())).ok()?
        }
        _ => None,
    }
}

fn agent_name(session: &Session, name: &str) -> Option<Explanation> {
    let workspace = session.workspace;
    let mut answers = session.sets().map(|set| set.roster(workspace));
    answers.find_map(|roster| roster.explain(workspace, name, session.project, say!("names an agent")))
}

fn skill_name(session: &Session, file: Option<FileId>, name: &str) -> Option<Explanation> {
    let found = super::names::catalog_for(session, file, name);
    let written = found.and_then(|(catalog, name)| catalog.explain(session.workspace, file, name));
    let key = name.to_lowercase();
    if !PRODUCT_SKILLS.contains(&&*key) && !OTHER_BUILT_IN_SKILLS.contains(&&*key) {
        return written;
    }
    let unwritten = || Explanation {
        name: name.to_owned(),
        summary: say!("names a skill"),
        status: Status::Inactive,
        ..Explanation::default()
    };
    let mut answer = written.unwrap_or_else(unwritten);
    let mut built_in = Link { surface: Scope::BuiltIn.id(), label: Scope::BuiltIn.title(), ..Link::default() };
    if session.home.config.hides_built_in_skill(&key) {
        built_in.status = Status::Inactive;
        built_in.reason = Some(say!("config.toml switches it off."));
    } else if answer.status == Status::Effective {
        built_in.status = Status::Shadowed;
    } else {
        answer.status = Status::Effective;
    }
    answer.chain.insert(0, built_in);
    Some(answer)
}

fn setting(session: &Session, definition: &Definition, name: &str, asked: &Context) -> Answer<Option<Explanation>> {
    if name != Agent::MODEL && name != Agent::TOOLS_SLOT {
        return Ok(None);
    }
    let context = resolve::complete(session, definition, asked)?;
    let answer =
        if name == Agent::MODEL { model(session, definition, asked) } else { tools(session, definition, &context) };
    let context = vec![("agent", definition.name().to_owned())];
    Ok(Some(Explanation { name: name.to_owned(), context, ..answer }))
}

fn model(session: &Session, definition: &Definition, asked: &Context) -> Explanation {
    let value = resolve::model(session, asked.model.as_deref());
    let mut answer = Explanation {
        summary: say!("chooses the model that the agent runs on"),
        value: value.text.as_ref().map(Prompt::text),
        text: value.text,
        chain: value.chain.iter().map(|source| link(source, source.layer.label())).collect(),
        ..Explanation::default()
    };
    if answer.value.is_none() {
        answer.status = Status::Unknown;
        answer.reason =
            Some(say!("No config.toml here sets `default_model`, so the model is chosen as Kimi Code starts."));
    }
    for entry in ["model", "model_alias"].iter().filter_map(|key| definition.entry(key)) {
        let reason = say!("An agent file cannot set this; the agent runs as the session does.");
        answer.passed_over.push(PassedOver { span: entry.span(), reason });
    }
    answer
}

fn tools(session: &Session, definition: &Definition, context: &Context) -> Explanation {
    let offer = Offer::of(session, context.model.as_deref());
    let names = offer.names(definition).join(", ");
    let mut chain = vec![Link { surface: "default", label: say!("built-in default"), ..Link::default() }];
    for (source, entry) in resolve::tool_chain(session, definition) {
        chain.push(link(&source, say!("{layer}, {key}", layer = source.layer.label(), key = code(&entry.key))));
    }
    let mut answer = Explanation {
        summary: say!("lists the tools that the agent is sent"),
        text: Some(Prompt::run_time(names.as_str())),
        value: Some(names),
        chain,
        ..Explanation::default()
    };
    answer.notes.push(say!(
        "Each list narrows what the others leave. The tools of MCP servers are known only as Kimi Code runs."
    ));
    for entry in ["allowed-tools", "allowed_tools", "allowedTools"].iter().filter_map(|key| definition.entry(key)) {
        let reason = say!("Kimi Code ignores this key. Write `tools`.");
        answer.passed_over.push(PassedOver { span: entry.key.span, reason });
    }
    answer
}

fn link(source: &Source, label: String) -> Link {
    Link {
        surface: source.layer.kind.id,
        label,
        status: source.status,
        span: source.span,
        value: source.value.as_ref().map(ToString::to_string),
        ..Link::default()
    }
}
