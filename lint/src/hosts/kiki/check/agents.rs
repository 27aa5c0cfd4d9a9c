//! Names of profiles: those that no profile has, and those that two ask for.

use std::cell::OnceCell;

use promptls_schemas::kiki::ROUTE;
use promptls_schemas::kiki::profile::{NAME, OLDER_BUILT_IN_PROFILES};

use super::{no_home, routes};
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::family::names;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::{tables_in, text_at, trimmed};
use crate::hosts::kiki::profile::{Fate, Profile, ProfileLayer};
use crate::locale::translate;
use crate::suggest::{KnownNames, Near, did_you_mean};
use crate::syntax::{Table, Text};
use crate::wording::code;
use crate::{Fault, Host, Severity, Span, Workspace, limits, rules, say};

pub fn check(_: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut checker = Checker { home, known: OnceCell::new(), verdict: Verdict::default() };
    if let Some(agent) = home.config.disabled_profiles().find(|name| name.value == "agent") {
        checker.verdict.faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, agent.span, AgentFault::MainIsDisabled));
    }
    if !home.profiles.is_read {
        return checker.verdict;
    }
    if let Some(name) = text_at(&home.config.table, &["subagent", "default_profile"]) {
        checker.name(name);
    }
    for (profile, own) in &excerpt.profiles {
        checker.own_name(profile);
        checker.subagents(profile, own);
    }
    for route in routes::judged(home) {
        for name in listed_subagents(&route.table) {
            checker.name(&name);
        }
        // A `profile` that is not the folder's name has a fault of its own.
        if let Some(profile) = trimmed(&route.table, "profile").filter(|profile| profile.value == route.profile) {
            checker.profile_of_route(profile);
        }
    }
    for persona in home.personas.all.iter().filter(|persona| persona.is_read()) {
        if let Some(name) = trimmed(&persona.table, "profile") {
            checker.name(&name);
        }
    }
    checker.verdict
}

fn listed_subagents(table: &Table) -> impl Iterator<Item = Text> {
    let lists = ["allowed_subagents", "preferred_subagents", "deny_subagents"];
    lists.into_iter().flat_map(|key| table.comma_list(key)).take(limits::FINDINGS_SOUGHT)
}

struct Checker<'a> {
    home: &'a Home,
    known: OnceCell<KnownNames>,
    verdict: Verdict,
}

impl Checker<'_> {
    fn own_name(&mut self, profile: &Profile) {
        let Some(definition) = &profile.definition else { return };
        // A file of the same name is the intended way to replace a profile that Kiki installed.
        if let Fate::LosesName(winner) = profile.fate
            && !profile.is_shipped_copy
        {
            self.verdict.faults.extend(names::clash(Host::Kiki, &profile.name, definition.name.span, winner));
        }
        let Some(mode) = definition.inherits else { return };
        if self.home.profiles.base_of(profile).is_some() || OLDER_BUILT_IN_PROFILES.contains(&profile.name.as_str()) {
            return;
        }
        if !self.home.config.is_complete {
            return self.verdict.skip(mode.file, no_home());
        }
        self.verdict.faults.push(Fault::new(&rules::UNKNOWN_AGENT, mode, AgentFault::NoBase(profile.name.to_string())));
    }

    fn subagents(&mut self, profile: &Profile, own: &ProfileLayer) {
        // A lease with a `source` gives its child the name.
        let is_sourced =
            |name: &Text| profile.leases.iter().any(|lease| lease.source.is_some() && lease.name.value == name.value);
        let lists =
            [&own.table].into_iter().chain(tables_in(&own.table, "allowed_subagents")).flat_map(listed_subagents);
        for name in lists {
            if !self.home.profiles.may_exist(&name) && !is_sourced(&name) {
                self.name(&name);
            }
        }
        for lease in profile.own_leases().filter(|lease| lease.source.is_none()) {
            self.name(&lease.name);
        }
    }

    fn nearest(&self, name: &str) -> Option<Near> {
        self.known.get_or_init(|| self.home.profiles.names().collect()).nearest(name)
    }

    /// It is a warning, since another project or a plugin may have the profile.
    fn name(&mut self, name: &Text) {
        if self.home.profiles.may_exist(name) || !(NAME.test)(name) {
            return;
        }
        let near = self.nearest(name);
        if near.is_none() && !self.home.config.is_complete {
            return self.verdict.skip(name.span.file, no_home());
        }
        let fault = Fault::new(&rules::UNKNOWN_AGENT, name.span, AgentFault::Unknown { name: name.clone(), near });
        self.verdict.faults.push(fault.with_severity(Severity::Warning));
    }

    fn profile_of_route(&mut self, name: Text) {
        if self.home.profiles.may_exist(&name) {
            return;
        }
        if !self.home.config.is_complete {
            return self.verdict.skip(name.span.file, no_home());
        }
        let (span, near) = (name.span, self.nearest(&name));
        self.verdict.faults.push(Fault::new(&rules::UNKNOWN_AGENT, span, AgentFault::RouteOfUnknown { name, near }));
    }
}

#[derive(Debug)]
enum AgentFault {
    Unknown { name: Text, near: Option<Near> },
    RouteOfUnknown { name: Text, near: Option<Near> },
    NoBase(String),
    MainIsDisabled,
}

impl Cause for AgentFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            AgentFault::Unknown { name, near } => {
                Wording::new(say!("No profile is named {name}, so Kiki cannot start it.", name = code(name)))
                    .and(did_you_mean(near.as_ref()).unwrap_or_else(|| say!("Add that profile, or remove the name.")))
                    .fix(near.as_ref().map(|near| name.replace_with(&near.name)))
            }
            AgentFault::RouteOfUnknown { name, near } => Wording::new(say!(
                "No profile is named {name}, so {outcome}.",
                name = code(name),
                outcome = translate(ROUTE.refusal)
            ))
            .and(did_you_mean(near.as_ref()).unwrap_or_else(|| say!("Add that profile."))),
            AgentFault::NoBase(name) => Wording::new(say!(
                "No lower scope has a profile named {name} to inherit from, so Kiki drops this one. Give it a body and use `append`.",
                name = code(name)
            )),
            AgentFault::MainIsDisabled => {
                Wording::new(say!("The main profile `agent` cannot be disabled. Remove it from this list."))
                    .fix(fixes::remove(workspace, span, "agent"))
            }
        }
    }
}
