//! Prompt templates: Jinja2 with `${ }` delimiters and strict undefined names.
//!
//! `lexer` and `parse` cut a file into tags, so that a fault costs only its own tag. minijinja parses each tag
//! (`lower`), works out constants for `judge`, and renders what `print` writes back in its own dialect.

mod excess;
mod filters;
mod judge;
mod lexer;
mod lower;
mod malformed;
mod methods;
mod parse;
mod print;
mod render;
mod samples;
mod trace;
mod tree;

use std::path::Path;

use arcstr::Substr;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::excess::Excess;
pub use self::judge::{Absence, Judgement, Undefined, judge};
pub use self::render::{RenderError, Top, render};
pub use self::samples::{escape_advice, escape_fix, is_in_code, literal_placeholders};
pub use self::trace::Variables;
use super::limits;
use crate::syntax::Text;
use crate::workspace::Place;
use crate::{Document, Fault, Span, Workspace};

/// What a template's text alone decides.
#[derive(Default)]
pub struct Template {
    nodes: Vec<tree::Node>,
    pub faults: Vec<Fault>,
    /// The host stops as soon as it loads the file, or we could not read all of it.
    pub is_broken: bool,
    /// Each occurrence of a variable, in broken tags too.
    pub names: Vec<Text>,
    pub distinct_names: FxHashSet<Substr>,
    /// The names that the template binds itself, each where it first does.
    pub locals: FxHashMap<Substr, Span>,
    /// The locals that are also written where `names` does not see them: a macro's parameters and what is imported.
    pub interface: FxHashSet<Substr>,
    /// Where a tag is nothing but `${name}`: the name's span.
    pub plain_uses: FxHashSet<Span>,
    /// The files that it loads by a constant name.
    pub loads: Vec<Text>,
    /// Text that is sent as it is, outside `raw`.
    prose: Vec<Span>,
    /// It may read more than `names` and `loads` show: a file name is computed, or a part was not read.
    pub is_opaque: bool,
    /// It holds more than text and `${name}`.
    pub has_logic: bool,
    /// It can make much out of little: it has a loop, a macro, a call or a product.
    pub can_grow: bool,
}

impl Template {
    pub fn of(document: &Document) -> &Template {
        document.cached(parse::parse)
    }

    /// All that lies between stretches of prose: tags, comments and `raw` blocks.
    pub fn tags(&self) -> impl Iterator<Item = Span> {
        self.prose.windows(2).map(|pair| pair[0].after().to(pair[1].before()))
    }

    fn refuse(&mut self, fault: Fault) {
        self.is_broken = true;
        self.faults.push(fault);
    }
}

/// The file that `name` stands for in a template whose top file lies in `folder`.
pub fn locate(workspace: &Workspace, folder: &Path, name: &str) -> Option<Place> {
    workspace.find(&path_of(folder, name)?).filter(Place::is_file)
}

fn path_of(folder: &Path, name: &str) -> Option<std::path::PathBuf> {
    let mut segments = name.split('/').filter(|segment| !matches!(*segment, "" | "."));
    let is_refused = |segment: &str| segment == ".." || segment.contains(std::path::MAIN_SEPARATOR);
    segments.try_fold(folder.to_owned(), |path, segment| (!is_refused(segment)).then(|| path.join(segment)))
}

/// Runs `work`, which recurses as deep as a template nests, on threads that have the stack for it and are kept.
pub fn with_deep_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const MOST_THREADS: usize = 4;
    static POOL: std::sync::LazyLock<rayon::ThreadPool> = std::sync::LazyLock::new(|| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(limits::STACK_BYTES).build();
        pool.expect("the system can start a thread")
    });
    POOL.install(work)
}

/// Runs `work` on a new thread with a deep stack, and meanwhile `serve` on this one.
fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send, serve: impl FnOnce()) -> T {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work);
        let worker = worker.expect("the system can start a thread");
        serve();
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
