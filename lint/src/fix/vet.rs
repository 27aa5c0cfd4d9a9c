//! Holds safe fixes to their promise that they add no finding.
//!
//! Only a whole analysis can tell, so fixes are tried in batches, one for each file at a time. A batch after which its
//! file has a new finding is halved, until the fix that is to blame stands alone and is left out.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attempt::Attempt;
use crate::{Analysis, FileId, Finding, Severity, Workspace};

/// Analyses that may be spent on finding the fixes to blame. Those not cleared by then are left out.
const MOST_TRIALS: usize = 48;

/// Tells a fix from others, wherever other fixes move its text. Fixes that are alike fare alike.
#[derive(Clone, PartialEq, Eq, Hash)]
struct FixId {
    file: FileId,
    rule: &'static str,
    underlined: String,
    new_texts: Vec<String>,
}

/// How many findings of each rule each file has.
type Tally = FxHashMap<(FileId, &'static str), usize>;

/// The attempt that applies as many of the fixes that `is_taken` accepts as add no finding.
pub fn best_attempt(
    workspace: &mut Workspace,
    paths: &[PathBuf],
    mut analysis: Analysis,
    is_taken: impl Fn(&Workspace, &Finding) -> bool,
) -> Attempt {
    let mut search = Search::new(workspace, &analysis, &is_taken);
    for _ in 0..MOST_TRIALS {
        let on_trial = search.next_batches();
        let active: FxHashSet<FixId> = search.cleared.iter().chain(on_trial.values().flatten()).cloned().collect();
        let attempt = Attempt::run(workspace, paths, analysis, |workspace, finding| {
            is_taken(workspace, finding) && search.allows(&FixId::of(workspace, finding), &active)
        });
        let worse = search.files_made_worse(&attempt.analysis, &active);
        search.record(on_trial, &worse);
        if worse.is_empty() && search.pending.is_empty() {
            return attempt;
        }
        analysis = attempt.undo(workspace, paths);
        if search.pending.is_empty() {
            break;
        }
    }
    let active = search.cleared.iter().cloned().collect();
    Attempt::run(workspace, paths, analysis, |workspace, finding| {
        is_taken(workspace, finding) && search.allows(&FixId::of(workspace, finding), &active)
    })
}

struct Search {
    before: Tally,
    /// The fixes that were offered at the start, and how many findings each is for.
    offered: FxHashMap<FixId, usize>,
    /// For each file, the batches that are still to be tried, the next one last.
    pending: BTreeMap<FileId, Vec<Vec<FixId>>>,
    cleared: Vec<FixId>,
    /// How many files are tried at once. It shrinks when a fix spoils a file other than its own.
    width: usize,
}

impl Search {
    fn new(workspace: &Workspace, analysis: &Analysis, is_taken: impl Fn(&Workspace, &Finding) -> bool) -> Search {
        let mut offered = FxHashMap::default();
        let mut pending: BTreeMap<FileId, Vec<Vec<FixId>>> = BTreeMap::new();
        for finding in analysis.findings.iter().filter(|finding| is_taken(workspace, finding)) {
            let id = FixId::of(workspace, finding);
            if !offered.contains_key(&id) {
                pending.entry(id.file).or_insert_with(|| vec![Vec::new()])[0].push(id.clone());
            }
            *offered.entry(id).or_default() += usize::from(finding.severity != Severity::Hint);
        }
        Search { before: tally(analysis), offered, pending, cleared: Vec::new(), width: usize::MAX }
    }

    fn next_batches(&mut self) -> BTreeMap<FileId, Vec<FixId>> {
        let files = self.pending.iter_mut().take(self.width);
        files.filter_map(|(file, batches)| Some((*file, batches.pop()?))).collect()
    }

    /// A fix that was not offered at the start is for a fault that another fix laid bare, and goes with that one.
    fn allows(&self, id: &FixId, active: &FxHashSet<FixId>) -> bool {
        active.contains(id) || !self.offered.contains_key(id)
    }

    /// The files that have more findings of some rule than they should once the `active` fixes are applied.
    fn files_made_worse(&self, analysis: &Analysis, active: &FxHashSet<FixId>) -> FxHashSet<FileId> {
        let mut allowed = self.before.clone();
        for id in active {
            if let Some(count) = allowed.get_mut(&(id.file, id.rule)) {
                *count = count.saturating_sub(self.offered[id]);
            }
        }
        let is_worse = |(key, count): &(_, usize)| *count > allowed.get(key).copied().unwrap_or(0);
        tally(analysis).into_iter().filter(is_worse).map(|((file, _), _)| file).collect()
    }

    fn record(&mut self, on_trial: BTreeMap<FileId, Vec<FixId>>, worse: &FxHashSet<FileId>) {
        let is_blame_clear = on_trial.len() == 1 || worse.iter().any(|file| on_trial.contains_key(file));
        if worse.is_empty() {
            self.width = self.width.saturating_mul(2);
        } else if !is_blame_clear {
            self.width = on_trial.len().div_ceil(2);
        }
        let is_alone = on_trial.len() == 1;
        for (file, mut batch) in on_trial {
            let batches = self.pending.entry(file).or_default();
            if worse.is_empty() {
                self.cleared.append(&mut batch);
            } else if !is_alone && !worse.contains(&file) {
                batches.push(batch);
            } else if batch.len() > 1 {
                let second_half = batch.split_off(batch.len() / 2);
                batches.extend([second_half, batch]);
            }
        }
        self.pending.retain(|_, batches| !batches.is_empty());
    }
}

impl FixId {
    fn of(workspace: &Workspace, finding: &Finding) -> FixId {
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits);
        let document = workspace.document(finding.span.file);
        // One `：` is like any other, and the key before it is what tells them apart.
        let mut earlier_words = document.text[..finding.span.start()].rsplit(|it: char| !it.is_alphanumeric());
        let is_punctuation = !document.slice(finding.span).contains(char::is_alphanumeric);
        let context = if is_punctuation { earlier_words.find(|word| !word.is_empty()).unwrap_or_default() } else { "" };
        FixId {
            file: finding.span.file,
            rule: finding.rule.name,
            underlined: [context, document.slice(finding.span)].concat(),
            new_texts: edits.map(|edit| edit.text.clone()).collect(),
        }
    }
}

/// Hints are left out, since they depend on the context that an editor has chosen.
fn tally(analysis: &Analysis) -> Tally {
    let mut tally = Tally::default();
    for finding in analysis.findings.iter().filter(|finding| finding.severity != Severity::Hint) {
        *tally.entry((finding.span.file, finding.rule.name)).or_default() += 1;
    }
    tally
}
