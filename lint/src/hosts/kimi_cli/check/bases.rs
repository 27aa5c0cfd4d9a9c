//! Chains of bases that do not end, and required keys that no file of a chain gives.

use std::path::PathBuf;

use promptls_schemas::kimi_cli::SPEC;
use rustc_hash::FxHashMap;

use super::{Scope, assignment, outcome, removal};
use crate::hosts::kimi_cli::graph::ChainEnd;
use crate::hosts::kimi_cli::limits;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::spec::Slip;
use crate::suggest::did_you_mean;
use crate::syntax::edit::{self, Editor};
use crate::wording::{all_of, code};
use crate::{Cause, Fault, Span, Wording, Workspace, paths, rules, say};

#[derive(Debug)]
enum BaseFault {
    /// The names of the files, back to the first.
    Cycle(Vec<String>),
    TooDeep,
    MissingKeys {
        keys: Vec<&'static str>,
        standing: Standing,
        path: PathBuf,
    },
    /// With the keys that are missing because of it, if any are.
    Misspelt {
        slip: Slip,
        missing: Vec<&'static str>,
    },
}

#[derive(Debug)]
enum Standing {
    HasBase,
    Subagent,
    Alone,
}

pub fn check(scope: &Scope) -> Vec<Fault> {
    let mut faults: Vec<Fault> = scope.specs.iter().filter_map(|spec| endless_chain(scope, *spec)).collect();
    let mut fatal_slips: FxHashMap<Span, Vec<&str>> = FxHashMap::default();
    for agent in &scope.agents {
        let (file, missing) = (agent.file(), agent.missing_keys());
        if missing.is_empty() {
            continue;
        }
        let is_cause = |slip: &&Slip| slip.meant.name == "extend" || missing == [slip.meant.name.as_str()];
        if let Some(slip) = agent.chain().flat_map(|file| &file.spec().slips).find(is_cause) {
            fatal_slips.insert(slip.key.span, missing);
            continue;
        }
        let standing = match file.base {
            Some(_) => Standing::HasBase,
            None if file.is_subagent => Standing::Subagent,
            None => Standing::Alone,
        };
        let cause = BaseFault::MissingKeys { keys: missing, standing, path: file.place.path.to_path_buf() };
        faults.push(Fault::new(&rules::MISSING_KEY, file.spec().head, cause));
    }
    for slip in scope.specs.iter().flat_map(|spec| &spec.file().spec().slips) {
        let missing = fatal_slips.get(&slip.key.span).cloned().unwrap_or_default();
        let rule = if missing.is_empty() { &rules::IGNORED_KEY } else { &rules::MISSING_KEY };
        faults.push(Fault::new(rule, slip.key.span, BaseFault::Misspelt { slip: slip.clone(), missing }));
    }
    faults
}

fn endless_chain(scope: &Scope, spec: MergedSpec) -> Option<Fault> {
    const MOST_SHOWN: usize = 12;
    let file = spec.file();
    let span = file.spec().base_path()?.span;
    let returns_here = spec.chain().next_back().is_some_and(|last| last.base == Some(spec.index));
    // One file speaks for the whole cycle: the first that was asked about.
    let is_first = || spec.with_bases().all(|other| other.index >= spec.index);
    let is_run = || !file.is_only_base || scope.agents.first().is_some_and(|agent| agent.index == spec.index);
    match file.chain_end {
        ChainEnd::Cycle if returns_here && is_first() => {
            let names = spec.chain().chain([file]).take(MOST_SHOWN).map(|file| file.place.name().to_owned());
            Some(Fault::new(&rules::INHERITANCE_CYCLE, span, BaseFault::Cycle(names.collect())))
        }
        ChainEnd::TooDeep if is_run() || spec.index == 0 && scope.agents.is_empty() => {
            Some(Fault::new(&rules::LIMIT_EXCEEDED, span, BaseFault::TooDeep))
        }
        _ => None,
    }
}

impl Cause for BaseFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = outcome();
        match self {
            BaseFault::Cycle(names) => {
                let files = names.iter().map(code).collect::<Vec<_>>().join(" → ");
                Wording::new(say!("This spec extends itself ({files}), so {outcome}. Break the cycle.", files, outcome))
                    .fix(removal(workspace, span))
            }
            BaseFault::TooDeep => Wording::new(say!(
                "This spec has more than {most} bases, so promptls stopped following them. Shorten the chain.",
                most = limits::EXTEND_DEPTH - 1
            )),
            BaseFault::MissingKeys { keys, standing, path } => {
                let document = workspace.document(span.file);
                let wording = Wording::new(say!("`agent` lacks {keys}, so {outcome}.", keys = all_of(keys), outcome));
                let extend = || assignment(&document, &["extend"], "default".into(), say!("Add `extend: default`"));
                let wording = match standing {
                    Standing::HasBase => wording.and(say!("No base gives a value either; add one here or there.")),
                    Standing::Subagent => wording
                        .and(say!("A subagent inherits nothing from its parent; add what is missing, or an `extend`."))
                        .fix(extend()),
                    Standing::Alone => wording
                        .and(say!("Add what is missing, or start from the built-in agent with `extend: default`."))
                        .fix(extend()),
                };
                let stand_in = |key: &str| match key {
                    "name" => paths::stem(paths::name(path)).into(),
                    "tools" => serde_json::json!([]),
                    _ => "system.md".into(),
                };
                let entries: Vec<_> = keys.iter().map(|key| (*key, stand_in(key))).collect();
                let edits = Editor::new(&document, SPEC.syntax).add_all(&["agent"], &entries);
                wording.fix(edits.map(|edits| edit::guess(say!("Add {keys}", keys = all_of(keys)), edits)))
            }
            BaseFault::Misspelt { slip: Slip { key, meant }, missing } => {
                let fault = say!("{key} is not a known key in `agent`, so Kimi CLI ignores it.", key = code(key));
                // The key takes effect once it is mended, which changes the prompt or the tools.
                let wording = Wording::new(fault).and(did_you_mean(Some(meant))).fix(key.replace_with(&meant.name));
                if missing.is_empty() {
                    return wording;
                }
                wording.and(say!("Without it, `agent` lacks {keys}, and {outcome}.", keys = all_of(missing), outcome))
            }
        }
    }
}
