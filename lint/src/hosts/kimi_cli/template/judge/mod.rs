//! Follows a template as Jinja2 would run it for one agent, on every system and with any run-time values, and finds
//! the undefined names, unknown filters and missing files that some run reaches.

mod evaluate;
mod failures;
mod load;
mod operations;
mod scopes;
mod statements;

use std::sync::Arc;

use promptls_schemas::kimi_cli::template::SYSTEMS;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::failures::unknown_filter;
use self::scopes::Scopes;
use super::Excess;
use super::tree::Statement;
use crate::hosts::kimi_cli::limits;
use crate::syntax::Text;
use crate::workspace::Place;
use crate::{Document, Fault, FileId, Span, Workspace};

#[derive(Default)]
pub struct Judgement {
    pub undefined: Vec<Undefined>,
    pub faults: Vec<Fault>,
    /// A file that it loads was not found, and may use any name.
    pub has_lost_file: bool,
    /// The files that some run loads, each with whether that is certain.
    pub loaded: FxHashMap<FileId, bool>,
    /// How much plain text the runs print together.
    pub bytes: usize,
    pub steps: usize,
    /// A limit cut it short.
    pub is_stopped: bool,
}

#[derive(Clone, Debug)]
pub struct Undefined {
    pub name: Text,
    /// Otherwise it stands under a condition that we cannot work out.
    pub is_certain: bool,
    /// The values of `KIMI_OS` for which it is reached, unless that makes no difference.
    pub systems: Vec<&'static str>,
    /// Why the name has no value here, where that is not plain.
    pub cause: Option<Absence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    NotExported,
    NoContext,
    PartlySet,
    PathObject,
    StringAttribute,
    NotPassed,
}

/// Looks a name up in the agent's `system_prompt_args`. One whose value is faulty is defined, and no more.
type Arguments<'a> = &'a (dyn Fn(&str) -> Option<Option<Text>> + Sync);

/// Unless the template is only text and names, call this inside [`with_deep_stacks`](super::with_deep_stacks).
pub fn judge(workspace: &Workspace, top: &Place, argument: Arguments) -> Judgement {
    let (document, mut judge) = (workspace.read(top), Judge::new(workspace, top, argument));
    for system in SYSTEMS {
        judge.start(system, &document);
        if !judge.has_read_system {
            break;
        }
    }
    let (mut judgement, runs) = (judge.judgement, if judge.has_read_system { SYSTEMS.len() } else { 1 });
    judgement.undefined.iter_mut().filter(|name| name.systems.len() == runs).for_each(|name| name.systems.clear());
    Judgement { steps: judge.steps, ..judgement }
}

/// Whether the place being judged is run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Always,
    /// With some run-time values.
    Sometimes,
    /// We cannot tell, so a fault here is a warning.
    Perhaps,
}

/// What a condition comes to.
#[derive(Clone, Copy, PartialEq)]
enum Truth {
    Is(bool),
    Either(Reach),
}

struct Judge<'a> {
    workspace: &'a Workspace,
    top: &'a Place,
    argument: Arguments<'a>,
    judgement: Judgement,
    /// Each undefined name's index in the judgement.
    undefined: FxHashMap<Span, usize>,
    reported: FxHashSet<Span>,
    system: &'static str,
    has_read_system: bool,
    scopes: Scopes,
    reach: Reach,
    /// The tags of the includes and macros that are being run.
    calls: Vec<Span>,
    /// For each block's name, its definitions from the last child up.
    blocks: FxHashMap<arcstr::Substr, Vec<Arc<Statement>>>,
    /// The template that the file being run extends, once its `extends` was passed.
    parent: Option<Option<(Arc<Document>, Span)>>,
    /// A list or dictionary was changed in place, so that none is constant any more.
    has_mutated: bool,
    steps: usize,
    folded: usize,
}

impl<'a> Judge<'a> {
    fn new(workspace: &'a Workspace, top: &'a Place, argument: Arguments<'a>) -> Judge<'a> {
        Judge {
            workspace,
            top,
            argument,
            judgement: Judgement::default(),
            undefined: FxHashMap::default(),
            reported: FxHashSet::default(),
            system: SYSTEMS[0],
            has_read_system: false,
            scopes: Scopes::default(),
            reach: Reach::Always,
            calls: Vec::new(),
            blocks: FxHashMap::default(),
            parent: None,
            has_mutated: false,
            steps: 0,
            folded: 0,
        }
    }

    fn start(&mut self, system: &'static str, document: &Arc<Document>) {
        (self.system, self.scopes, self.has_mutated, self.folded) = (system, Scopes::default(), false, 0);
        self.blocks.clear();
        let scope = self.scopes.root(true);
        self.file(document, scope);
    }

    fn report(&mut self, fault: Fault) {
        let is_certain = self.reach != Reach::Perhaps;
        if self.judgement.faults.len() < crate::limits::FINDINGS_PER_FILE && self.reported.insert(fault.span) {
            self.judgement.faults.push(fault.warning_if(!is_certain));
        }
    }

    /// Counts work, and returns whether to go on.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        if self.steps > limits::CHECK_STEPS && !self.judgement.is_stopped {
            self.stop(Excess::CheckSteps.at(self.workspace.read(self.top).first_line()));
        }
        !self.judgement.is_stopped
    }

    fn stop(&mut self, fault: Fault) {
        self.judgement.faults.push(fault);
        self.judgement.is_stopped = true;
    }

    fn under<T>(&mut self, reach: Reach, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reach;
        self.reach = outer.max(reach);
        let outcome = run(self);
        self.reach = outer;
        outcome
    }
}
