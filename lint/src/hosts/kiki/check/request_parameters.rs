//! A key of `request_params` that is a slip for a common one. Kiki passes any key on.

use promptls_schemas::kiki::vocabulary::REQUEST_PARAMETERS;
use promptls_schemas::shape::is_camel_case_of;

use super::routes;
use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::keys::{table_at, with_leases_and_entries};
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::{Table, Text};
use crate::wording::code;
use crate::{Fault, Span, Workspace, limits, rules, say};

pub fn check(_: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut verdict = Verdict::default();
    let mut check = |owner: &Table| {
        let Some(parameters) = table_at(owner, &["request_params"]) else { return };
        for entry in parameters.entries.iter().take(limits::FINDINGS_SOUGHT) {
            if let Some(near) = meant(&entry.key) {
                let cause = Misspelt { key: entry.key.clone(), is_taken: parameters.entry(&near.name).is_some(), near };
                verdict.faults.push(Fault::new(&rules::MISSPELT_PARAMETER, entry.key.span, cause));
            }
        }
    };
    for model in excerpt.models() {
        [Some(&model.table), model.table.table("overrides")].into_iter().flatten().for_each(&mut check);
    }
    for package in excerpt.own_packages() {
        package.declaration.model.iter().for_each(&mut check);
    }
    for (_, own) in &excerpt.profiles {
        with_leases_and_entries(&own.table).chain(own.table.table("endpoint")).for_each(&mut check);
    }
    routes::judged(home).map(|route| &route.table).for_each(check);
    verdict
}

fn meant(key: &str) -> Option<Near> {
    // Among short names, such as `top_a` and `top_p`, one letter makes another parameter.
    const SHORTEST_WITH_A_TYPO: usize = 8;
    let known = REQUEST_PARAMETERS.iter().map(|(name, _)| *name);
    // Some providers spell their parameters in camelCase.
    if known.clone().any(|name| is_camel_case_of(key, name)) {
        return None;
    }
    nearest(key, known).filter(|near| near.is_certain || near.name.len() >= SHORTEST_WITH_A_TYPO)
}

#[derive(Debug)]
struct Misspelt {
    key: Text,
    near: Near,
    is_taken: bool,
}

impl Cause for Misspelt {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let wording = Wording::new(say!(
            "Kiki sends {key} to the provider as written, and it is not a parameter that providers commonly take.",
            key = code(&self.key)
        ))
        .and(did_you_mean(Some(&self.near)));
        if self.is_taken { wording } else { wording.fix(self.key.replace_with(&self.near.name)) }
    }
}
