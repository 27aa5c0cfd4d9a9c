//! Which tools an agent is offered.

use arcstr::Substr;
use promptls_schemas::kiki::assembly::{
    BY_NAME_FOR_SUBAGENTS, GROUP_MEMBERS, MERGED_TOOLS, NEVER_FOR_SUBAGENTS, SHIPPED_TOOLS,
};
use promptls_schemas::kiki::vocabulary::TOOLS;
use rustc_hash::FxHashSet;

use super::binding::Binding;
use super::chain::{Chain, KeyPath, written_at};
use super::origin::Origin;
use super::tunings::Tuning;
use crate::syntax::Table;
use crate::{Position, Span};

/// The lists that decide on an agent's tools.
pub struct ToolPolicy {
    /// None allows every tool.
    allowed: Option<List>,
    /// `[tools] enabled`, if it is not empty.
    enabled: Option<List>,
    denied: Vec<List>,
    disabled_groups: Option<List>,
    /// `[subagent] allowed_tools`.
    for_subagents: Option<List>,
    is_subagent: bool,
}

struct List {
    /// A list that Kiki ships has none.
    key: Option<Span>,
    names: Vec<Substr>,
    /// The names of a list that Kiki ships, which every tool field of every model is held against.
    shipped: &'static [&'static str],
}

/// Why a tool is not offered.
pub struct Withheld {
    /// The list that withholds it, unless it is one of Kiki's own rules.
    pub key: Option<Span>,
}

impl<'a> Binding<'a> {
    /// Every list that bears on the tools. Those that are in force all win.
    pub(super) fn tools_chain(self) -> Chain<'a> {
        let mut chain = Chain { gap: self.config_gap(), ..Chain::default() };
        if !self.is_native() {
            return Chain::default();
        }
        let global = Some(Tuning { origin: Origin::Global, table: &self.home.config.table });
        let caller = self.caller.and_then(|caller| {
            Some(Tuning { origin: Origin::Lease(caller.profile), table: caller.profile.frontmatter()? })
        });
        let roles = [self.profile_tuning(), self.route_tuning(), self.lease_tuning()];
        let mut add = |table, key, tunings: &[Option<Tuning<'a>>]| {
            let mut lists = Chain::default();
            for tuning in tunings.iter().flatten() {
                if let Some(offer) = tuning.offer(KeyPath { table, key }) {
                    lists.replace(offer);
                }
            }
            chain.offers.extend(lists.offers);
        };
        add(Some("tools"), "enabled", &[global]);
        add(Some("tools"), "disabled", &[global]);
        if self.position == Position::Sub {
            add(Some("subagent"), "allowed_tools", &[global]);
        }
        add(None, "disabled-tool-groups", &[self.profile_tuning()]);
        add(None, "tools", &roles);
        add(None, "disallowedTools", &roles);
        add(Some("spawn_constraints"), "disallowed_tools", &[caller]);
        chain
    }

    pub(super) fn tool_policy(self) -> ToolPolicy {
        let mut policy = ToolPolicy {
            allowed: self.shipped_tools(),
            enabled: None,
            denied: Vec::new(),
            disabled_groups: None,
            for_subagents: None,
            is_subagent: self.position == Position::Sub,
        };
        for offer in self.tools_chain().winners() {
            let (Some(path), Some(value)) = (offer.path, offer.node()) else { continue };
            let names = value.comma_list().into_iter().map(|name| name.value).collect();
            let list = List { key: Some(offer.key), names, shipped: &[] };
            match path.key {
                "tools" => policy.allowed = Some(list),
                "enabled" if list.names.is_empty() => {}
                "enabled" => policy.enabled = Some(list),
                "allowed_tools" => policy.for_subagents = Some(list),
                "disabled-tool-groups" => policy.disabled_groups = Some(list),
                _ => policy.denied.push(list),
            }
        }
        policy
    }

    /// A built-in profile has its own list, and a SYSTEM.md that has none takes that of the built-in `agent`.
    fn shipped_tools(self) -> Option<List> {
        if self.profile.frontmatter().is_some() && !self.profile.is_system() {
            return None;
        }
        let (_, names) = SHIPPED_TOOLS.iter().find(|(name, _)| self.profile.name == *name)?;
        Some(List { key: None, names: Vec::new(), shipped: names })
    }

    /// The names of the tools. A pattern or a name from outside Kiki is given as it is written.
    pub fn tools(self) -> Vec<Substr> {
        if !self.is_native() {
            return Vec::new();
        }
        let policy = self.tool_policy();
        let listed = policy.allowed.iter().flat_map(List::all).filter(|name| *name != "*");
        let mut names: Vec<Substr> = listed.map(|name| merged_name(&name)).collect();
        if policy.allowed.as_ref().is_none_or(|list| list.has("*")) {
            names.extend(TOOLS.all().map(|(name, _)| Substr::from(name)));
        }
        let mut seen = FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()) && policy.judge(name).is_ok());
        names
    }

    /// The denied names and patterns from outside Kiki, which [`Binding::tools`] cannot show.
    pub(super) fn denied_foreign_tools(self) -> Vec<Substr> {
        let denied = self.tool_policy().denied.into_iter().flat_map(|list| list.names);
        denied.filter(|name| name.contains("__")).collect()
    }
}

impl ToolPolicy {
    pub fn judge(&self, tool: &str) -> Result<(), Withheld> {
        for list in self.allowed.iter().chain(&self.enabled) {
            if !list.has("*") && !list.allows(tool) {
                return Err(Withheld { key: list.key });
            }
        }
        if let Some(list) = self.denied.iter().find(|list| list.denies(tool)) {
            return Err(Withheld { key: list.key });
        }
        let is_named = self.allowed.as_ref().is_some_and(|list| list.allows(tool));
        if let Some(groups) = &self.disabled_groups
            && !is_named
            && GROUP_MEMBERS.iter().any(|(group, members)| members.contains(&tool) && groups.has(group))
        {
            return Err(Withheld { key: groups.key });
        }
        let is_opted_in = is_named || self.for_subagents.as_ref().is_some_and(|list| list.allows(tool));
        let is_for_main_agents =
            NEVER_FOR_SUBAGENTS.contains(&tool) || (BY_NAME_FOR_SUBAGENTS.contains(&tool) && !is_opted_in);
        if self.is_subagent && is_for_main_agents { Err(Withheld { key: None }) } else { Ok(()) }
    }
}

impl List {
    fn all(&self) -> impl Iterator<Item = Substr> {
        self.names.iter().cloned().chain(self.shipped.iter().map(|&name| name.into()))
    }

    fn has(&self, name: &str) -> bool {
        self.shipped.contains(&name) || self.names.iter().any(|listed| *listed == name)
    }

    /// Whether it has the tool, or a pattern that ends in `*` and covers it.
    fn covers(&self, tool: &str) -> bool {
        let is_prefix = |listed: &Substr| {
            listed.strip_suffix('*').is_some_and(|prefix| prefix.contains("__") && tool.starts_with(prefix))
        };
        self.has(tool) || self.names.iter().any(is_prefix)
    }

    /// One old name is enough to allow a merged tool.
    fn allows(&self, tool: &str) -> bool {
        self.covers(tool) || old_names(tool).iter().any(|name| self.has(name))
    }

    /// It takes all the old names to deny a merged tool.
    fn denies(&self, tool: &str) -> bool {
        let old = old_names(tool);
        self.covers(tool) || (!old.is_empty() && old.iter().all(|name| self.has(name)))
    }
}

fn old_names(tool: &str) -> &'static [&'static str] {
    MERGED_TOOLS.iter().find(|(merged, _)| *merged == tool).map_or(&[], |(_, old)| old)
}

fn merged_name(name: &Substr) -> Substr {
    let merged = MERGED_TOOLS.iter().find(|(_, old)| old.contains(&name.as_str()));
    merged.map_or_else(|| name.clone(), |(merged, _)| Substr::from(*merged))
}

/// Whether a profile takes tools away from the agents that it starts.
pub fn constrains_tools(profile: &Table) -> bool {
    written_at(profile, &["spawn_constraints", "disallowed_tools"]).is_some()
}
