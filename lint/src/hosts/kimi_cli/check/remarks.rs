//! Faults that weigh less than they would alone: nothing runs into them yet, or another file has the same.

use rustc_hash::FxHashMap;

use crate::targets::Targets;
use crate::{Cause, Fault, Severity, Span, Wording, Workspace, rules, say, say_count};

/// From this many files on, one cause gets one warning.
pub const WORTH_FOLDING: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Remark {
    /// Every spec that extends this one replaces the value.
    Replaced,
    UnloadedTool,
    UnloadedFile,
    /// This many other files have the same fault.
    Repeated(usize),
}

#[derive(Debug)]
struct Remarked {
    fault: Fault,
    remark: Remark,
}

fn remarked(fault: Fault, remark: Remark) -> Fault {
    let (rule, span, severity) = (fault.rule, fault.span, fault.severity);
    Fault::new(rule, span, Remarked { fault, remark }).with_severity(severity)
}

/// A warning in place of an error that no agent is known to run into.
pub fn dormant(fault: Fault, remark: Remark) -> Fault {
    if !fault.is_error() || fault.rule == &rules::LIMIT_EXCEEDED {
        return fault;
    }
    remarked(fault, remark).with_severity(Severity::Warning)
}

/// The first of `faults`, which have one cause, speaks for the others if they are many. Those become hints.
fn folded(faults: Vec<Fault>) -> Vec<Fault> {
    if faults.len() < WORTH_FOLDING {
        return faults;
    }
    let others = Remark::Repeated(faults.len() - 1);
    let mut faults = faults.into_iter();
    let first = faults.next().map(|first| remarked(first, others));
    first.into_iter().chain(faults.map(|fault| fault.with_severity(Severity::Hint))).collect()
}

/// As [`folded`], in the order of the paths. A file that is not reported cannot speak for one that is.
pub fn folded_in_targets(workspace: &Workspace, targets: &Targets, faults: Vec<Fault>) -> Vec<Fault> {
    if faults.len() < WORTH_FOLDING {
        return faults;
    }
    let path = |fault: &Fault| workspace.document(fault.span.file).path.clone();
    let (mut asked, mut others): (Vec<_>, Vec<_>) = faults.into_iter().partition(|fault| targets.touches(&path(fault)));
    asked.sort_by_cached_key(path);
    // `--fix` mends these all at once, and would pass over hints.
    if asked.first().is_some_and(|first| first.finding(workspace).fix.is_some_and(|fix| fix.safe)) {
        others.extend(asked);
    } else {
        others.extend(folded(asked));
    }
    others
}

/// Generated specs repeat one habit. Warnings of one rule on the same text in different files are folded.
pub fn fold_habits(workspace: &Workspace, targets: &Targets, faults: Vec<Fault>) -> Vec<Fault> {
    let habits =
        [&rules::IGNORED_KEY, &rules::INEFFECTIVE_SETTING, &rules::UNUSED_ARGUMENT, &rules::UNMATCHED_EXCLUSION];
    let mut kept = Vec::new();
    let mut groups: FxHashMap<(&str, String), Vec<Fault>> = FxHashMap::default();
    for fault in faults {
        if fault.severity != Severity::Warning || !habits.contains(&fault.rule) {
            kept.push(fault);
            continue;
        }
        let written = workspace.document(fault.span.file).slice(fault.span).to_owned();
        let group = groups.entry((fault.rule.name, written)).or_default();
        if group.last().is_some_and(|last| last.span.file == fault.span.file) {
            kept.push(fault);
        } else {
            group.push(fault);
        }
    }
    kept.extend(groups.into_values().flat_map(|group| folded_in_targets(workspace, targets, group)));
    kept
}

impl Cause for Remarked {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let finding = self.fault.finding(workspace);
        let fixes = finding.fix.into_iter().chain(finding.alternatives).collect();
        let wording =
            Wording { message: finding.message, labels: finding.labels, fixes, moves: finding.moves, tag: finding.tag };
        wording.and(match self.remark {
            Remark::Replaced => say!("That holds once an agent uses it; every spec that extends this one replaces it."),
            Remark::UnloadedTool => say!("That holds once an agent loads it; none is known to."),
            Remark::UnloadedFile => say!("That holds once an agent loads this file; none is known to."),
            Remark::Repeated(others) => {
                say_count!(others, "The same goes for {count} more file.", "The same goes for {count} more files.")
            }
        })
    }
}
