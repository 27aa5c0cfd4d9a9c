//! The result of every check but those of prose, which answers also draw on.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt::Excerpt;
use super::home::Home;
use super::{check, liveness};
use crate::hosts::{Focus, Verdict};
use crate::wording::code;
use crate::{FileId, Span, Workspace, rules, say_count};

/// After this many checks of a few files, one check of everything answers all further questions.
const MOST_NARROW_CHECKS: usize = 4;

/// The checks that have been run on one set of homes.
#[derive(Default)]
pub struct Checks {
    whole: OnceLock<Arc<Checked>>,
    narrow: Mutex<Vec<Arc<Checked>>>,
}

/// It is right about the files of its focus.
pub struct Checked {
    focus: Focus,
    pub verdict: Verdict,
    errors: FxHashMap<FileId, Errors>,
    /// The keys of the values that never take effect.
    pub dead: FxHashSet<Span>,
}

/// The errors in one file.
struct Errors {
    first: Span,
    count: usize,
}

impl Checks {
    pub fn covering(&self, workspace: &Workspace, homes: &[Home], focus: &Focus) -> Arc<Checked> {
        if let Some(whole) = self.whole.get() {
            return whole.clone();
        }
        if matches!(focus, Focus::Files(_)) {
            let narrow = self.narrow.lock().clone();
            if let Some(known) = narrow.iter().find(|known| known.focus.covers(focus)) {
                return known.clone();
            }
            if narrow.len() < MOST_NARROW_CHECKS {
                let checked = Arc::new(Checked::of(workspace, homes, focus.clone()));
                self.narrow.lock().push(checked.clone());
                return checked;
            }
        }
        // The checks run on the pool of threads, where waiting for another thread's result could never end.
        let whole = Arc::new(Checked::of(workspace, homes, Focus::Everything));
        self.whole.get_or_init(|| whole).clone()
    }
}

impl Checked {
    fn of(workspace: &Workspace, homes: &[Home], focus: Focus) -> Checked {
        let excerpts: Vec<Excerpt> = homes.iter().map(|home| Excerpt::of(home, &focus)).collect();
        let mut verdict = check::all(workspace, &excerpts);
        verdict.extend(liveness::check(workspace, &excerpts));

        let mut errors = FxHashMap::default();
        let spans: FxHashSet<Span> =
            verdict.faults.iter().filter(|fault| fault.is_error()).map(|fault| fault.span).collect();
        for span in spans {
            let known = errors.entry(span.file).or_insert(Errors { first: span, count: 0 });
            known.first = known.first.min(span);
            known.count += 1;
        }
        let dead = verdict.faults.iter().filter(|fault| fault.rule == &rules::DEAD_OVERRIDE);
        Checked { dead: dead.map(|fault| fault.span).collect(), focus, verdict, errors }
    }

    pub fn faulty_files(&self) -> FxHashSet<FileId> {
        self.errors.keys().copied().collect()
    }

    /// A sentence on the errors in a file, if it has any.
    pub fn errors_in(&self, workspace: &Workspace, file: FileId) -> Option<String> {
        let errors = self.errors.get(&file)?;
        let document = workspace.document(file);
        Some(say_count!(
            errors.count,
            "{path} has {count} error (line {line}), so Kiki may not get as far as this.",
            "{path} has {count} errors (line {line}), so Kiki may not get as far as this.",
            path = code(workspace.settings.show(&document.path)),
            line = document.line_index(errors.first.start()) + 1
        ))
    }
}
