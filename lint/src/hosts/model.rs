//! What every host offers once it has loaded its files.

use std::path::PathBuf;

use promptls_schemas::FileKind;

use super::Focus;
use crate::agent::{Agent, Context, ContextSpace, Listed, Prompt};
use crate::explain::{Answer, Explanation, Question, RenderOptions};
pub use crate::fault::Verdict;
use crate::mention::{self, Mention};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{Document, Fault, FileId, Fix, Span, Workspace};

/// A host's loaded files. A method that takes a file or a mention is called only for files that the host claimed.
///
/// A model outlives edits to prose for which [`HostModel::body_facts`] stays the same. So it keeps no such prose, no
/// span inside it and no `Arc<Document>` of its file: it reads the body from the workspace when it needs it.
pub trait HostModel: Send + Sync {
    /// Every fault in the files of `focus` but those of [`HostModel::check_body`]. It may also speak of other files,
    /// and need not be right about them.
    fn check(&self, workspace: &Workspace, targets: &Targets, focus: &Focus) -> Verdict;

    /// The faults in the prose of one file. After a keystroke there, only this runs again.
    fn check_body(&self, _workspace: &Workspace, _document: &Document, _kind: &'static FileKind) -> Verdict {
        Verdict::default()
    }

    /// A fingerprint of all that loading and [`HostModel::check`] read of a file's prose, such as whether it is blank
    /// and which variables it uses. `None` means that any edit to the file calls for loading again.
    fn body_facts(&self, _document: &Document, _kind: &'static FileKind) -> Option<u64> {
        None
    }

    /// Takes in any other edit to `file`, unless it bears on how other files load. After `false` the model is spent.
    fn reread(&mut self, _workspace: &Workspace, _targets: &Targets, _file: FileId, _kind: &'static FileKind) -> bool {
        false
    }

    /// All that the model gets in one context. An agent, model or caller that does not exist is refused.
    fn resolve(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Agent>;

    /// The text of a file that is no agent, such as a Recipe, with `None` inside for an absent slot. For a file that
    /// defines an agent this gives `None`, and [`HostModel::resolve`] answers.
    fn render_part(&self, _: &Workspace, _file: &Place, _options: &RenderOptions) -> Option<Answer<Option<Prompt>>> {
        None
    }

    /// Why the host would refuse a file that is no agent, or the options chosen for it, a sentence each.
    fn part_refusals(&self, _workspace: &Workspace, _file: &Place, _options: &RenderOptions) -> Vec<String> {
        Vec::new()
    }

    /// Every context that can occur. It has no agents where the host is not in use.
    fn contexts(&self, workspace: &Workspace) -> ContextSpace;

    /// The agents of [`HostModel::contexts`].
    fn agents(&self, workspace: &Workspace) -> Vec<Listed> {
        let choices = self.contexts(workspace).agents.into_iter();
        choices.map(|choice| Listed { name: choice.member.name, context: choice.context }).collect()
    }

    /// What becomes of each file that lies where the host looks.
    fn files(&self, workspace: &Workspace) -> Vec<FileUse>;

    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>>;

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
    fn referent(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent>;

    /// What could be written in place of a mention, whose name may be half typed or empty. Paths are not listed
    /// here: see [`HostModel::base_folder`].
    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate>;

    /// The folder that a path written at this mention starts from.
    fn base_folder(&self, workspace: &Workspace, mention: &Mention) -> Option<PathBuf>;

    /// Why what `mention` names cannot be renamed to `name`: it is reserved, taken or malformed.
    fn refuse_name(&self, workspace: &Workspace, mention: &Mention, name: &str) -> Option<String>;

    /// Edits that an editor offers on a mention that has no fault, such as overriding it for one agent.
    fn refactorings(&self, _workspace: &Workspace, _mention: &Mention, _context: &Context) -> Vec<Fix> {
        Vec::new()
    }

    /// What an empty file can start from.
    fn skeletons(&self) -> &'static [Skeleton] {
        &[]
    }

    /// The names that a user can choose for a context's `agent` and `model`.
    fn choices(&self) -> Choices {
        Choices::default()
    }

    /// The values in a file that do not take effect in `context`.
    fn shadowed_values(&self, _workspace: &Workspace, _document: &Document, _context: &Context) -> Vec<Shadowed> {
        Vec::new()
    }
}

/// The least that a file of some kind needs.
#[derive(Debug)]
pub struct Skeleton {
    /// A [`phrase!`](crate::phrase).
    pub title: &'static str,
    /// The files that it suits, as `.gitignore` patterns from the host's folder.
    pub patterns: &'static [&'static str],
    /// In the snippet syntax of editors. `{name}` stands for the name that the file's place implies.
    pub text: &'static str,
}

/// A value that does not take effect in one context.
#[derive(Clone, Debug)]
pub struct Shadowed {
    pub hint: Fault,
    /// What takes its place, if anything does: where, and a few words for an inlay hint.
    pub winner: Option<(Span, String)>,
}

/// What a host does with one file.
#[derive(Clone, Debug)]
pub struct FileUse {
    pub file: FileId,
    pub status: FileStatus,
    /// A sentence, unless the file is simply loaded.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileStatus {
    Loaded,
    /// It is valid, and another file has its name.
    Shadowed,
    /// The host refuses it.
    Dropped,
    /// The host never opens it.
    Unread,
}

impl FileStatus {
    pub const fn id(self) -> &'static str {
        match self {
            FileStatus::Loaded => "loaded",
            FileStatus::Shadowed => "shadowed",
            FileStatus::Dropped => "dropped",
            FileStatus::Unread => "unread",
        }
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
