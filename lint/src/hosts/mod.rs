//! The hosts. Each reads its files into a model, reports findings on the way, and then answers questions.

mod family;
pub mod kiki;
pub mod kimi_cli;
pub mod kimi_code;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use promptls_schemas::FileKind;
use rustc_hash::FxHashMap;

use crate::explain::{Answer, Context, Explanation, Question, RenderOptions};
use crate::mention::{self, Mention};
use crate::rules::Rule;
use crate::workspace::Place;
use crate::workspace::targets::{Site, Targets};
use crate::{Document, FileId, Finding, Host, Severity, Span, Workspace};

/// How each host reads the files that concern the targets.
pub(crate) const READERS: &[(Host, Reader)] =
    &[(Host::Kiki, kiki::read), (Host::KimiCli, kimi_cli::read), (Host::KimiCode, kimi_code::read)];

type Reader = fn(&Workspace, &Targets, &mut Report) -> Box<dyn Model>;

/// What one host found. It may speak of any file: the analysis keeps what concerns the targets.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// The files that are this host's.
    pub claims: Vec<(FileId, &'static FileKind)>,
    /// Which file names which, so that a check of the first also reports on the second.
    pub references: Vec<(FileId, FileId)>,
    /// Checks that could not be made, each with the file that wanted it. The summary says each sentence once.
    pub skipped: BTreeSet<(FileId, String)>,
}

impl Report {
    pub fn push(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Claims a file, with the findings that its text alone gives.
    pub fn claim(&mut self, file: FileId, kind: &'static FileKind, findings: &[Finding]) {
        self.claims.push((file, kind));
        self.findings.extend_from_slice(findings);
    }

    /// Generated files repeat one fault many times. Of the findings of `rule` from index `first` on that say the
    /// same thing, the first stays and counts the others, which become hints.
    pub fn fold_repeats(&mut self, first: usize, rule: &Rule) {
        const WORTH_FOLDING: usize = 3;
        let mut groups: FxHashMap<String, Vec<&mut Finding>> = FxHashMap::default();
        for finding in self.findings[first..].iter_mut().filter(|finding| finding.rule == rule && finding.fix.is_none())
        {
            groups.entry(finding.message.clone()).or_default().push(finding);
        }
        for mut group in groups.into_values().filter(|group| group.len() >= WORTH_FOLDING) {
            let others = group.len() - 1;
            group[0].message += &format!(" The same goes for {others} more files in this folder.");
            group[1..].iter_mut().for_each(|finding| finding.severity = Severity::Hint);
        }
    }

    pub fn refer(&mut self, from: FileId, to: FileId) {
        self.references.push((from, to));
    }

    pub fn skip(&mut self, file: FileId, what_and_why: impl Into<String>) {
        self.skipped.insert((file, what_and_why.into()));
    }
}

/// A host's answers. A method that takes a file or a mention is called only for files that the host claimed.
pub trait Model: Send + Sync {
    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>>;

    /// The text that a file produces, or `None` for an absent slot.
    fn render(&self, workspace: &Workspace, file: &Place, options: &RenderOptions) -> Answer<Option<String>>;

    /// What `validate` prints about a configuration, as labels and values.
    fn overview(&self, _workspace: &Workspace, _context: &Context) -> Answer<Vec<(&'static str, String)>> {
        Ok(Vec::new())
    }

    fn mentions(&self, document: &Document, kind: &FileKind) -> Vec<Mention> {
        mention::collect(document, kind)
    }

    /// `explain` for a mention that has a precedence chain, in the context that its place implies.
    fn explain_mention(&self, workspace: &Workspace, mention: &Mention, context: &Context) -> Option<Explanation>;

    /// What a mention names. Two mentions of one meaning name the same thing if their definitions are equal;
    /// so a declaration resolves to itself, or to the declaration that stands for all those of its name.
    fn resolve(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent>;

    /// What could be written in place of a mention, whose name may be half typed or empty. Paths are not listed
    /// here: see [`Model::base_folder`].
    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate>;

    /// The folder that a path written at this mention starts from.
    fn base_folder(&self, workspace: &Workspace, mention: &Mention) -> Option<PathBuf>;

    /// Why what `mention` names cannot be renamed to `name`: it is reserved, taken or malformed.
    fn refuse_name(&self, workspace: &Workspace, mention: &Mention, name: &str) -> Option<String>;

    /// The names that a user can choose for a context's `agent` and `model`.
    fn choices(&self) -> Choices {
        Choices::default()
    }

    /// The values in a file that do not take effect in `context`: findings of severity hint.
    fn shadowed(&self, _workspace: &Workspace, _document: &Arc<Document>, _context: &Context) -> Vec<Finding> {
        Vec::new()
    }
}

/// The thing that a mention names.
#[derive(Clone, Debug, Default)]
pub struct Referent {
    /// The declaring name, or the start of a file. What is built in has none.
    pub definition: Option<Span>,
    /// Markdown, with users' text in code spans.
    pub description: String,
    /// A variable's value, as raw text.
    pub value: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Candidate {
    pub name: String,
    /// Markdown, with users' text in code spans.
    pub description: String,
    /// For a field id: the placeholders that its value must hold.
    pub placeholders: Vec<String>,
}

impl Candidate {
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Candidate {
        Candidate { name: name.into(), description: description.into(), placeholders: Vec::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub agents: Vec<String>,
    pub models: Vec<String>,
}

/// Whether `host` judges the shared folders of `site`: it was named, or else its own folder is there.
pub fn is_in_use(workspace: &Workspace, host: Host, site: &Site) -> bool {
    let settings = &workspace.settings;
    if !settings.hosts.is_empty() {
        return settings.hosts.contains(&host);
    }
    let own_folder = if site.is_user_home { settings.home(host) } else { Some(site.folder.join(host.folder())) };
    own_folder.is_some_and(|folder| workspace.find_folder(&folder).is_some())
}
