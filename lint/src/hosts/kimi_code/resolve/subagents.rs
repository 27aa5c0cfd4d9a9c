//! The list of subagents that ends the description of the `Agent` tool.

use arcstr::Substr;
use promptls_schemas::kimi_code::{DEFAULT_SUBAGENTS, MAIN_AGENT, built_in_agent};
use rustc_hash::FxHashSet;

use super::layers::own_layer;
use super::offer::{Offer, allowed};
use super::order::NameOrder;
use crate::Position;
use crate::agent::Prompt;
use crate::hosts::family::roster::Contender;
use crate::hosts::kimi_code::agents::Definition;
use crate::syntax::Text;

pub fn listing(offer: &Offer, caller: &Definition, position: Position) -> Prompt {
    let mut agents = offer.session.agents();
    retain_allowed(&mut agents, caller, position);
    // The built-in names keep their places. The others follow by scope, from the highest, and then by name.
    let order = NameOrder::of(&offer.session.workspace.settings);
    let first_custom = agents.partition_point(|agent| built_in_agent(agent.name()).is_some());
    agents[first_custom..]
        .sort_by(|left, right| left.rank().cmp(&right.rank()).then_with(|| order.compare(left.name(), right.name())));
    Prompt::join(agents.into_iter().map(|agent| entry(offer, agent)), "\n")
}

fn retain_allowed(agents: &mut Vec<&Definition>, caller: &Definition, position: Position) {
    let declared = caller.list("subagents");
    if declared.as_ref().is_some_and(|names| *names == ["*"]) {
        return;
    }
    let is_default = caller.name() == MAIN_AGENT;
    let gains_custom = position == Position::Main && (is_default || declared.is_none());
    // An agent that names no subagents gets none that could start further ones.
    let only_leaves = declared.is_none() && !is_default;
    let named: FxHashSet<Substr> = match declared {
        Some(names) => names.into_iter().collect(),
        None => DEFAULT_SUBAGENTS.into_iter().map(Substr::from).collect(),
    };
    agents.retain(|agent| {
        let is_custom = agent.as_file().is_some() && agent.name() != MAIN_AGENT;
        (named.contains(agent.name()) || (gains_custom && is_custom)) && !(only_leaves && agent.can_delegate())
    });
}

fn entry(offer: &Offer, agent: &Definition) -> Prompt {
    let registry = offer.session.registry;
    let details = match agent.as_file().filter(|file| !file.is_system()) {
        Some(file) => {
            let texts = ["description", "whenToUse"].into_iter().filter_map(|key| file.frontmatter.text(key));
            Prompt::join(texts.map(Text::trimmed).map(|text| Prompt::written(text, own_layer(agent))), " ")
        }
        None => {
            registry.texts.agents.get(agent.name()).map(|texts| registry.prompt(&texts.description)).unwrap_or_default()
        }
    };
    let tools = tool_names(offer, agent);
    let tools = if tools.is_empty() { "none".to_owned() } else { tools.join(", ") };
    let pieces =
        [Prompt::framing(format!("- {}: ", agent.name())), details, Prompt::framing(format!("\n  Tools: {tools}"))];
    Prompt::join(pieces, "").in_part(format!("subagent {}", agent.name()))
}

/// The agent's own list, with its patterns, unless it has none or `[tools]` takes something from it.
fn tool_names(offer: &Offer, agent: &Definition) -> Vec<String> {
    let sent = offer.names(agent);
    match agent.tools() {
        Some(mut own) if sent.len() == allowed(agent, &offer.available).len() => {
            let disallowed = agent.disallowed_tools();
            own.retain(|name| {
                sent.contains(&name.as_str()) || (name.starts_with("mcp__") && !disallowed.contains(name))
            });
            own.iter().map(Substr::to_string).collect()
        }
        _ => sent.into_iter().map(str::to_owned).collect(),
    }
}
