//! What changes for each agent between two versions of the files, and who gets each change.
//!
//! `classes` says which agents and models are alike, `blocks` sorts the contexts by that, and `survey` resolves a few
//! of each block. `agents` and `parts` compare them, `changes` gathers equal differences, and `edits` finds their lines.

mod agents;
mod audience;
mod blocks;
mod changes;
mod classes;
mod edits;
mod findings;
mod members;
mod parts;
mod roster;
mod survey;
pub mod words;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::changes::Gathered;
use self::classes::Classes;
use self::edits::Edits;
pub use self::findings::new_findings;
use self::roster::Roster;
use crate::agent::{Agent, Audience, Context};
use crate::explain::{Answer, RenderOptions};
use crate::inspect::Screen;
use crate::{Analysis, Document, FileId, Host, Workspace};

const FAMILIES_AT_ONCE: usize = 128;

/// The files at one time, and what the hosts make of them.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub workspace: &'a Workspace,
    pub analysis: &'a Analysis,
}

/// It holds no credential, and no text of a file outside the repository.
#[derive(Debug, Default)]
pub struct Diff {
    /// By host, subject, name and first source.
    pub changes: Vec<Change>,
    /// The hosts' files that differ, whether or not that changes anything.
    pub edited_files: BTreeSet<Arc<Path>>,
    /// The hosts that have agents in either version.
    pub hosts: Vec<Host>,
    /// What the answer rests on and could not be read, a sentence each.
    pub unknowns: BTreeSet<String>,
    pub is_masked: bool,
    /// How many agents were resolved to find this out.
    pub resolutions: usize,
}

#[derive(Debug)]
pub struct Change {
    pub host: Host,
    pub subject: Subject,
    pub name: String,
    /// As it is sent, or none where it is absent.
    pub before: Option<String>,
    pub after: Option<String>,
    /// How many more tokens each context gets. For a variable, that is for each use.
    pub tokens: isize,
    /// Why an agent does not load or start, a sentence each.
    pub reasons: Vec<String>,
    pub sources: Vec<SourceLine>,
    /// Exactly who gets it. An entry without models is for agents that are given none.
    pub audience: Vec<Audience>,
    /// The agents, models and positions that both versions have.
    pub everyone: Arc<Audience>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// An agent that only one version has. Its text is what its own file adds to its prompt.
    Agent,
    /// Whether the host starts an agent: `starts` or `refused`.
    Start,
    /// A model that only one version has.
    Model,
    Setting,
    Variable,
    /// A part of the system prompt.
    Prompt,
    /// The names of the prompt's parts, one on each line.
    Order,
    Slot,
    /// The tools that are withdrawn, before, and those that are newly offered, after.
    Tools,
    /// What the model is told of one tool.
    Tool,
    /// As for tools.
    Skills,
    SkillDescription,
    SkillBody,
}

/// An edited line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceLine {
    pub path: Arc<Path>,
    /// From 1.
    pub line: usize,
    /// Whether only the earlier version has the line, and so counts it.
    pub is_removed: bool,
}

/// One host in two versions.
struct Comparison<'a> {
    host: Host,
    before: Version<'a>,
    after: Version<'a>,
    roster: Roster<'a>,
    /// In the later version.
    edited_skills: FxHashSet<FileId>,
    resolutions: AtomicUsize,
}

impl Diff {
    /// With `only_within`, nothing shows of any file outside that folder, not even of the user's own homes.
    pub fn between(before: Version, after: Version, only_within: Option<&Path>) -> Diff {
        let [old, new] =
            [before, after].map(|version| Screen::within(version.workspace, version.analysis, only_within));
        let mut hosts = after.analysis.hosts_in_use(after.workspace);
        hosts.extend(before.analysis.hosts_in_use(before.workspace));
        let mut diff = Diff::default();
        for host in Host::ALL.into_iter().filter(|host| hosts.contains(host)) {
            diff.add_host(host, &old, &new);
        }
        diff.is_masked = old.has_masked() || new.has_masked();
        diff
    }

    fn add_host(&mut self, host: Host, old: &Screen, new: &Screen) {
        let [before, after] =
            [old, new].map(|screen| Version { workspace: screen.workspace, analysis: screen.analysis });
        let contexts = |version: Version| version.analysis.model(host).contexts(version.workspace);
        let (old_space, new_space) = rayon::join(|| contexts(before), || contexts(after));
        let mut roster = Roster::of(&old_space, &new_space);
        if !roster.agents.is_empty() {
            self.hosts.push(host);
        }
        let edits = Edits::of(host, before, after);
        let edited_skills = skills_among(edits.paths(), after);
        // A skill's body is sent only on use, so no fingerprint covers it.
        roster.is_shared_changed |= !edited_skills.is_empty();
        let comparison = Comparison { host, before, after, roster, edited_skills, resolutions: AtomicUsize::new(0) };

        let mut gathered = Gathered::default();
        for (difference, contexts) in members::differences(&comparison) {
            gathered.add(&[difference], &[contexts]);
        }
        let mut unknowns = BTreeSet::new();
        let families = blocks::families(&comparison.roster, &Classes::of(&comparison.roster, [&old_space, &new_space]));
        // Each sighting holds two prompts, so only a batch of them is kept at a time.
        for batch in families.chunks(FAMILIES_AT_ONCE) {
            let sightings: Vec<_> = batch.par_iter().flat_map(|family| survey::survey(&comparison, family)).collect();
            for sighting in sightings {
                gathered.add(&sighting.differences, &sighting.contexts);
                unknowns.extend(sighting.unknowns);
            }
        }
        self.changes.extend(gathered.into_changes(&comparison, &edits, old, new));
        self.unknowns.extend(unknowns.iter().map(|sentence| new.sentence(sentence, None)));
        self.edited_files.extend(edits.paths().cloned());
        self.resolutions += comparison.resolutions.into_inner();
    }
}

fn skills_among<'a>(paths: impl Iterator<Item = &'a Arc<Path>>, version: Version) -> FxHashSet<FileId> {
    let files = paths.filter_map(|path| version.workspace.id_of(path));
    files.filter(|&file| version.analysis.host_kinds(file).any(|kind| kind.id.ends_with("-skill"))).collect()
}

impl Comparison<'_> {
    fn resolve(&self, version: Version, context: Context) -> Answer<Agent> {
        self.resolutions.fetch_add(1, Ordering::Relaxed);
        let options = RenderOptions { context, is_steady: true, previews_plugins: true, ..RenderOptions::default() };
        version.analysis.model(self.host).resolve(version.workspace, &options)
    }
}

impl Version<'_> {
    /// The file at a real path.
    fn document_at(&self, real: &Path) -> Option<Arc<Document>> {
        match self.workspace.id_of(real) {
            Some(file) => Some(self.workspace.document(file)),
            None => self.workspace.read_path(real),
        }
    }
}

impl Subject {
    /// As JSON names it.
    pub const fn id(self) -> &'static str {
        match self {
            Subject::Agent => "agent",
            Subject::Start => "start",
            Subject::Model => "model",
            Subject::Setting => "setting",
            Subject::Variable => "variable",
            Subject::Prompt => "prompt",
            Subject::Order => "order",
            Subject::Slot => "slot",
            Subject::Tools => "tools",
            Subject::Tool => "tool",
            Subject::Skills => "skills",
            Subject::SkillDescription => "skill-description",
            Subject::SkillBody => "skill-body",
        }
    }
}
