//! Which value an agent gets for a key or a variable, and from which layer.

use promptls_schemas::kimi_cli::template::{ROLE_ADDITIONAL, VARIABLES, find_variable};
use promptls_schemas::kimi_cli::{AGENT, DEFAULT_SUBAGENTS, tools};

use super::graph::{Agent, Origin, SpecFile, strings};
use super::skills::{Catalog, Skill, SkillFile};
use super::{KimiCli, session};
use crate::explain::{Answer, Explanation, Link, Status};
use crate::syntax::{Entry, Node};
use crate::wording::{code, listing, nearest, suggestion};
use crate::{Finding, Workspace};

const TOOL_KEYS: [&str; 3] = ["tools", "allowed_tools", "exclude_tools"];

/// The keys that have layers.
pub fn settings() -> impl Iterator<Item = &'static str> + Clone {
    AGENT.keys().filter(|key| key.setting && key.name != "system_prompt_args").map(|key| key.name)
}

impl KimiCli {
    /// `name` is a key, a variable, `${variable}` or `system_prompt_args.variable`.
    pub(super) fn explain_name(&self, workspace: &Workspace, agent: Agent, name: &str) -> Answer<Explanation> {
        let bare = name.strip_prefix("agent.").unwrap_or(name);
        if let Some(key) = AGENT.key(bare).filter(|key| key.setting) {
            return Ok(self.explain_key(workspace, agent, key.name));
        }
        let braced = name.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let variable = braced.or(bare.strip_prefix("system_prompt_args.")).unwrap_or(name).trim();
        self.explain_variable(workspace, agent, variable).ok_or_else(|| {
            let arguments = agent.arguments().into_iter().map(|(name, _)| name);
            let mut known: Vec<&str> = settings().chain(VARIABLES.iter().map(|variable| variable.name)).collect();
            known.extend(arguments);
            let advice =
                suggestion(nearest(variable, known.iter().copied()), &format!("It has {}.", listing(&known, "and")));
            format!(
                "{} has no key or variable {}.{advice}",
                code(workspace.settings.show(&agent.file().place.path)),
                code(variable)
            )
        })
    }

    pub(super) fn explain_variable(&self, workspace: &Workspace, agent: Agent, name: &str) -> Option<Explanation> {
        let built_in = find_variable(name);
        let own = match built_in {
            Some(_) => Some(session::value(workspace, name, &workspace.settings.working_dir)),
            None => (name == ROLE_ADDITIONAL && agent.extends_default()).then(String::new),
        };
        let mut explanation = layered(workspace, agent, name, own, agent.argument_layers(name));
        explanation.chain.first()?;
        explanation.summary =
            built_in.map_or("is an argument of the prompt template", |variable| variable.doc).to_owned();
        let is_read = match self.prompts.of(agent) {
            Some(prompt) => prompt.uses(name) || prompt.is_opaque(),
            None => !agent.has_default_prompt() || built_in.is_some() || name == ROLE_ADDITIONAL,
        };
        if !is_read {
            explanation.status = Status::Inactive;
            explanation.reason =
                Some(format!("The template does not use it. Write {} there.", crate::wording::placeholder(name)));
        }
        Some(explanation)
    }

    pub(super) fn explain_key(&self, workspace: &Workspace, agent: Agent, key: &'static str) -> Explanation {
        let own = agent.extends_default().then(|| match key {
            "name" => Some(String::new()),
            "system_prompt_path" => Some(crate::explain::marked_placeholder("the built-in template")),
            "system_prompt_args" => Some(ROLE_ADDITIONAL.to_owned()),
            "tools" => Some(tools::defaults().iter().map(tools::Tool::path).collect::<Vec<_>>().join("\n")),
            "subagents" => Some(DEFAULT_SUBAGENTS.join("\n")),
            _ => None,
        });
        let mut explanation = layered(workspace, agent, key, own.flatten(), agent.layers(key));
        let doc = AGENT.key(key).map_or("", |key| key.doc);
        explanation.summary = doc[..1].to_lowercase() + doc[1..].trim_end_matches('.');
        let is_unset = explanation.chain.is_empty();
        let mut set_aside =
            |status, reason: &str| (explanation.status, explanation.reason) = (status, Some(reason.to_owned()));
        match key {
            "system_prompt_args" => {
                explanation.chain.iter_mut().for_each(|link| link.status = Status::Effective);
                explanation.value =
                    Some(agent.arguments().iter().map(|(name, _)| *name).collect::<Vec<_>>().join("\n"));
            }
            _ if is_unset => set_aside(Status::Inactive, "No layer sets it."),
            "model" | "when_to_use" if !agent.file().is_subagent => {
                set_aside(
                    Status::Inactive,
                    "It is read only for a subagent. List this spec under another's `subagents`.",
                );
            }
            _ => {}
        }
        if TOOL_KEYS.contains(&key) {
            describe_tools(agent, key, &mut explanation);
        }
        explanation
    }
}

/// The value of `tools` is the list that is really loaded.
fn describe_tools(agent: Agent, key: &str, explanation: &mut Explanation) {
    let (excluded, loaded): (Vec<_>, Vec<_>) = agent.tools().into_iter().partition(|tool| tool.is_excluded);
    let allowed = agent.tool_list().filter(|(_, entry)| &*entry.key == "allowed_tools");
    if key == "tools" {
        explanation.value = Some(loaded.iter().map(|tool| &*tool.path).collect::<Vec<_>>().join("\n"));
        if let Some((file, entry)) = allowed {
            explanation.chain.iter_mut().for_each(|link| link.status = Status::Shadowed);
            let reason = Some("`allowed_tools` replaces `tools`".to_owned());
            explanation.chain.push(Link { reason, status: Status::Effective, ..link(agent, file, entry) });
        }
    } else if loaded.is_empty() {
        explanation.notes.push("The agent loads no tool.".to_owned());
    } else {
        explanation
            .notes
            .push(format!("The agent loads {}.", listing(loaded.iter().map(|tool| tools::class(&tool.path)), "and")));
    }
    if !excluded.is_empty() {
        let names = excluded.iter().map(|tool| tools::class(&tool.path));
        explanation.notes.push(format!("`exclude_tools` takes out {}.", listing(names, "and")));
    }
}

/// `own` is the host's value, and `layers` run from the winner down.
fn layered<'a>(
    workspace: &Workspace,
    agent: Agent,
    name: &str,
    own: Option<String>,
    layers: impl DoubleEndedIterator<Item = (&'a SpecFile, &'a Entry)>,
) -> Explanation {
    let built_in = |value| Link {
        surface: "default",
        label: "built-in".to_owned(),
        status: Status::Shadowed,
        value,
        ..Link::default()
    };
    let written = layers.rev().map(|(file, entry)| link(agent, file, entry));
    let mut chain: Vec<Link> = own.is_some().then(|| built_in(own.clone())).into_iter().chain(written).collect();
    let winner = chain.last_mut().map(|winner| {
        winner.status = Status::Effective;
        winner.span.and(winner.value.clone())
    });
    let context = vec![("spec", workspace.settings.show(&agent.file().place.path))];
    let blockers = blockers(workspace, agent);
    Explanation {
        name: name.to_owned(),
        context,
        value: winner.flatten(),
        default: own,
        chain,
        blockers,
        ..Explanation::default()
    }
}

fn link(agent: Agent, file: &SpecFile, entry: &Entry) -> Link {
    let lines = |items: Vec<&str>| items.join("\n");
    let value = match &entry.value {
        Node::Text(text) => text.to_string(),
        Node::List(..) => lines(strings(entry).map(|item| &**item).collect()),
        Node::Table(table) => lines(table.entries.iter().map(|entry| &*entry.key).collect()),
        other => file.document.slice(other.span()).to_owned(),
    };
    let (surface, label) = match std::ptr::eq(file, agent.file()) {
        true => ("spec", format!("spec {}", code(file.place.name()))),
        false => ("base", format!("base {}", code(file.place.name()))),
    };
    Link { surface, label, status: Status::Shadowed, span: Some(entry.span()), value: Some(value), ..Link::default() }
}

/// Why the host cannot resolve this spec, a sentence each.
pub fn blockers(workspace: &Workspace, agent: Agent) -> Vec<String> {
    let show = |file: &SpecFile| code(workspace.settings.show(&file.place.path));
    let first_error =
        |file: &SpecFile| Some(located(workspace, file.spec().findings.iter().find(|found| found.is_error())?));
    let mut blockers: Vec<String> = agent.chain().filter_map(first_error).collect();
    if blockers.is_empty() && !matches!(agent.file().origin, Origin::Nothing | Origin::Default) {
        blockers.extend(
            agent.chain().next_back().map(|last| format!("The `extend` of {} cannot be followed.", show(last))),
        );
    }
    blockers
}

/// A finding as one sentence that starts with its place.
pub fn located(workspace: &Workspace, finding: &Finding) -> String {
    let document = workspace.document(finding.span.file);
    let (path, line) = (workspace.settings.show(&document.path), document.line_index(finding.span.start()) + 1);
    format!("{}: {}", code(format!("{path}:{line}")), finding.message)
}

/// Which of the skills that share a name the host keeps.
pub fn skill(catalog: &Catalog, skill: &Skill) -> Explanation {
    let link = |other: &Skill| Link {
        surface: "skill",
        label: format!("{} skill", catalog.roots[other.root].scope.title().to_lowercase()),
        status: Status::Shadowed,
        span: Some(other.span()),
        value: Some(SkillFile::of(&other.document).description.clone()),
        ..Link::default()
    };
    let mut chain: Vec<Link> = catalog.named(&skill.name).rev().map(link).collect();
    chain.last_mut().into_iter().for_each(|winner| winner.status = Status::Effective);
    let (status, reason) = match catalog.named(&skill.name).next() {
        Some(winner) if winner.document.id == skill.document.id => (Status::Effective, None),
        Some(_) => (Status::Shadowed, Some("Another skill has this name. Rename one of them.")),
        None => (Status::Inactive, Some("Kimi CLI does not load this file.")),
    };
    let (name, summary) = (skill.name.clone(), "names a Kimi CLI skill".to_owned());
    let value = chain.last().and_then(|winner| winner.value.clone());
    Explanation { name, summary, status, reason: reason.map(str::to_owned), value, chain, ..Explanation::default() }
}
