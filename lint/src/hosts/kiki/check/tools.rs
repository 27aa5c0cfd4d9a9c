//! Entries of tool lists that match no tool.

use promptls_schemas::kiki::vocabulary::TOOLS;

use super::routes;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::family::tools::{self, DeadEntry, Purpose};
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::form::FAILS_AGENT;
use crate::hosts::kiki::keys::texts_at;
use crate::hosts::kiki::profile::Profile;
use crate::locale::translate;
use crate::syntax::{Table, Text};
use crate::wording::code;
use crate::{Fault, Settings, Severity, Span, Workspace, rules, say};

pub fn check(workspace: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let settings = &workspace.settings;
    let mut faults = Vec::new();
    for (path, purpose) in [
        (["tools", "enabled"], Purpose::AllowByName),
        (["tools", "disabled"], Purpose::Deny),
        (["subagent", "allowed_tools"], Purpose::Allow),
    ] {
        let entries: Vec<Text> = texts_at(&home.config.table, &path).cloned().collect();
        faults.extend(tools::warnings(&entries, purpose, &TOOLS, settings));
    }
    for (profile, own) in &excerpt.profiles {
        faults.extend(in_role(&own.table, Some(profile), settings));
        if let Some(constraints) = own.table.table("spawn_constraints")
            && profile.is_native()
        {
            faults.extend(tools::warnings(
                &constraints.comma_list("disallowed_tools"),
                Purpose::Deny,
                &TOOLS,
                settings,
            ));
        }
        for lease in profile.own_leases() {
            faults.extend(in_role(&lease.table, home.profiles.child(profile, lease), settings));
        }
    }
    for route in routes::judged(home) {
        faults.extend(in_role(&route.table, home.profiles.find(&route.profile, route.standing.project), settings));
    }
    faults.into()
}

/// The lists of a profile, a lease or a route. `runs` is the profile that gets them, if it can be found.
fn in_role(table: &Table, runs: Option<&Profile>, settings: &Settings) -> Vec<Fault> {
    let mut faults = Vec::new();
    // An external executor has tools of its own.
    if runs.is_some_and(|profile| !profile.is_native()) {
        return faults;
    }
    for (key, purpose) in [("tools", Purpose::Allow), ("disallowedTools", Purpose::Deny)] {
        for dead in tools::dead_entries(&table.comma_list(key), purpose, &TOOLS, settings) {
            // A plugin may supply an unknown name, but nothing can match a malformed pattern.
            let is_certain = dead.is_malformed() && runs.is_some();
            let severity = if is_certain { Severity::Error } else { Severity::Warning };
            let fault = Fault::new(&rules::UNKNOWN_TOOL, dead.entry.span, StopsAgent { dead });
            faults.push(fault.with_severity(severity));
        }
    }
    faults
}

#[derive(Debug)]
struct StopsAgent {
    dead: DeadEntry,
}

impl Cause for StopsAgent {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let (entry, outcome) = (code(&self.dead.entry), translate(FAILS_AGENT));
        let wording = Wording::new(if self.dead.is_malformed() {
            say!("{entry} matches no tool of Kiki, so {outcome}.", entry, outcome)
        } else {
            say!("{entry} matches no tool of Kiki, so this agent fails to start unless a plugin supplies it.", entry)
        });
        self.dead.advise(wording, workspace)
    }
}
