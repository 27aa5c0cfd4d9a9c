//! Which value wins, and why: the answer that `explain` prints and hover shows.

use crate::Span;
use crate::agent::{Audience, Prompt};
pub use crate::agent::{Context, Status};

/// `name`, `value` and the values in `context` are raw text. In every other string, users' text is in code spans.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub name: String,
    /// What the name does, starting with a verb.
    pub summary: String,
    /// What was answered for: `agent`, `model`, `executor`, `position` or `spec`, each with its value.
    pub context: Vec<(&'static str, String)>,
    pub status: Status,
    /// Why the status is not `effective`, and what would change it.
    pub reason: Option<String>,
    /// The winning value as written, unless none is in effect or it is the host's own.
    pub value: Option<String>,
    /// The value as it is sent, with variables filled and files read. None if it is not sent.
    pub text: Option<Prompt>,
    /// The host's own text, where we have it.
    pub default: Option<String>,
    /// The name that took over from a deprecated one.
    pub replacement: Option<String>,
    /// From the lowest layer to the highest.
    pub chain: Vec<Link>,
    /// Values that are written for this name and are not in the chain.
    pub passed_over: Vec<PassedOver>,
    /// When answering for all contexts: who gets this winner, in words.
    pub audience: Option<String>,
    /// The same, exactly.
    pub audiences: Vec<Audience>,
    /// Further facts, a sentence each.
    pub notes: Vec<String>,
    /// Faults that would stop the host from getting this far, a sentence each.
    pub blockers: Vec<String>,
    /// A credential was taken out of it.
    pub is_masked: bool,
}

/// One source of a value.
#[derive(Clone, Debug, Default)]
pub struct Link {
    /// The layer as JSON names it: `default`, `global`, `model` and so on.
    pub surface: &'static str,
    /// The layer in words: "model `fast`, file 1".
    pub label: String,
    pub status: Status,
    /// Why it has that status, where the order of the chain does not say.
    pub reason: Option<String>,
    /// Where it is written. The host's own value has no place.
    pub span: Option<Span>,
    /// Raw text.
    pub value: Option<String>,
    /// For a source in a list of files: its index from 0, and its path as listed.
    pub listed: Option<(usize, String)>,
}

#[derive(Clone, Debug)]
pub struct PassedOver {
    pub span: Span,
    /// A sentence.
    pub reason: String,
}

/// What `explain` asks.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// With no name, the answer is everything that is overridden.
    pub name: Option<String>,
    pub context: Context,
    /// One answer for each distinct winner, in place of one for `context`.
    pub all_contexts: bool,
}

/// What `render` asks, beside the file.
#[derive(Clone, Debug, Default)]
pub struct RenderOptions {
    pub context: Context,
    pub variables: Vec<(String, String)>,
    /// A slot of the agent or the Recipe. The default is the system prompt.
    pub slot: Option<String>,
    pub options: Vec<(String, bool)>,
    /// Marks the date and the directory listing, so that two answers differ only by what their files say.
    pub is_steady: bool,
    pub extent: Extent,
    /// Adds what a plugin among the targets would give the agent once it is installed.
    pub previews_plugins: bool,
}

/// How much of an agent is wanted. A host may leave the rest empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Whole,
    /// Listing the skills costs as much as the home is large.
    WithoutSkills,
    /// The system prompt, and whether the agent starts.
    Prompt,
}

impl RenderOptions {
    /// The last value given for `name`.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }
}

/// What stands in an answer for text that only the host has.
pub fn marked_placeholder(what: &str) -> String {
    format!("⟦{what}⟧")
}

/// Why a question has no answer, as sentences for the user.
pub type Answer<T> = Result<T, String>;
