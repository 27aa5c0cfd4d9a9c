//! A profile's external executor: its name, and the settings that it cannot start with.

use promptls_schemas::kiki::profile::NATIVE_ONLY_KEYS;
use promptls_schemas::kiki::vocabulary::{EXECUTORS, NATIVE};

use super::FAILS_AGENT;
use crate::fault::{Cause, Wording};
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::keys::{given, tables_in, trimmed};
use crate::locale::translate;
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::{Table, Text};
use crate::wording::code;
use crate::{Fault, Severity, Span, Workspace, rules, say};

pub fn check(profile: &Table) -> Vec<Fault> {
    let Some(executor) = trimmed(profile, "executor").filter(|executor| executor.value != NATIVE) else {
        return Vec::new();
    };
    // The user may define further executors, so only a slip for a built-in one is suspect.
    if !EXECUTORS.contains(&&*executor)
        && let Some(near) = nearest(&executor, EXECUTORS)
        && (near.is_certain || near.name == NATIVE)
    {
        let fault = Fault::new(&rules::INVALID_VALUE, executor.span, ExecutorFault::Misspelt { executor, near });
        return vec![fault.with_severity(Severity::Warning)];
    }
    let mut faults = Vec::new();
    for table in [profile].into_iter().chain(tables_in(profile, "model_profiles")) {
        for key in NATIVE_ONLY_KEYS {
            if let Some(entry) = given(table, key)
                && entry.value.as_table().is_none_or(|parameters| !parameters.entries.is_empty())
            {
                let cause = ExecutorFault::NativeOnly { key, executor: executor.clone() };
                faults.push(Fault::new(&rules::CONFLICTING_KEYS, entry.key.span, cause));
            }
        }
    }
    faults
}

#[derive(Debug)]
enum ExecutorFault {
    Misspelt { executor: Text, near: Near },
    NativeOnly { key: &'static str, executor: Text },
}

impl Cause for ExecutorFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            ExecutorFault::Misspelt { executor, near } => Wording::new(say!(
                "{executor} is not a built-in executor, and Kiki skips a profile whose executor it lacks.",
                executor = code(executor)
            ))
            .and(did_you_mean(Some(near)))
            .fix(executor.replace_with(&near.name)),
            ExecutorFault::NativeOnly { key, executor } => Wording::new(say!(
                "An external executor cannot take {key}, so {outcome}. Remove it.",
                key = code(key),
                outcome = translate(FAILS_AGENT)
            ))
            .label(executor.span, say!("the executor"))
            .fix(fixes::remove(workspace, span, key)),
        }
    }
}
