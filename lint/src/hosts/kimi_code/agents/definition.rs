//! One agent: built in, or defined by a file.

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::kimi_code::{AGENT, BuiltInAgent, DELEGATING_TOOLS, MAIN_AGENT, NAME, SYSTEM, built_in_agent};

use crate::hosts::family::frontmatter;
use crate::hosts::family::names::Name;
use crate::hosts::family::roster::Contender;
use crate::hosts::family::scope::{Scope, Standing};
use crate::syntax::{self, Entry, Table};
use crate::workspace::Place;
use crate::{FileId, Span, Workspace, phrase, shape};

/// What defines an agent.
pub enum Definition {
    BuiltIn(&'static BuiltInAgent),
    File(AgentFile),
}

pub struct AgentFile {
    /// [`AGENT`] or [`SYSTEM`].
    pub kind: &'static FileKind,
    pub name: Name,
    pub frontmatter: Table,
    pub standing: Standing,
    /// The index of its root, for a file that was found under one.
    pub root: Option<usize>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Loaded,
    Refused,
    /// A README, which was not meant as an agent.
    Notes,
    /// A SYSTEM.md with no text.
    Blank,
    /// An earlier file of its scope has the name. If that one is then dropped, the name passes to a lower scope.
    LosesName {
        to: Span,
        is_dropped_too: bool,
    },
    LacksOverride,
}

impl AgentFile {
    pub fn read(workspace: &Workspace, place: &Place, standing: Standing, root: Option<usize>) -> AgentFile {
        let document = workspace.read(place);
        let parsed = syntax::parse(&document, AGENT.syntax);
        let table = parsed.table();
        let name = Name::of(place, &document, &table);
        let is_refused = shape::frontmatter_verdict(&document, &AGENT).refuses_file();
        let outcome = if frontmatter::is_readme(place, &document, &AGENT) {
            Outcome::Notes
        } else if is_refused || !name.fits(&NAME) || parsed.body.is_empty() {
            Outcome::Refused
        } else {
            Outcome::Loaded
        };
        AgentFile { kind: &AGENT, name, frontmatter: table, standing, root, outcome }
    }

    pub fn system(workspace: &Workspace, place: &Place, standing: Standing) -> AgentFile {
        let document = workspace.read(place);
        let outcome = if shape::syntax_verdict(&document, &SYSTEM).refuses_file() {
            Outcome::Refused
        } else if syntax::js_trim(&document.text).is_empty() {
            Outcome::Blank
        } else {
            Outcome::Loaded
        };
        let start = document.span(0..0);
        let name = Name::implied(MAIN_AGENT, start);
        AgentFile { kind: &SYSTEM, name, frontmatter: Table::empty(start), standing, root: None, outcome }
    }

    pub fn id(&self) -> FileId {
        self.name.span.file
    }

    pub fn is_system(&self) -> bool {
        self.kind == &SYSTEM
    }

    /// Whether it has a built-in agent's name and does not say that it replaces that one.
    pub fn lacks_override(&self) -> bool {
        let is_withheld = self.frontmatter.get("override").is_none_or(|value| value.as_bool() == Some(false));
        let needs_it = !self.is_system() && self.standing.scope != Scope::Explicit;
        needs_it && is_withheld && !self.frontmatter.damaged && built_in_agent(&self.name.text).is_some()
    }
}

impl Definition {
    pub fn as_file(&self) -> Option<&AgentFile> {
        if let Definition::File(file) = self { Some(file) } else { None }
    }

    /// A key of its frontmatter, unless that is null.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.as_file()?.frontmatter.entry(key).filter(|entry| !entry.value.is_null())
    }

    /// The only tools that it asks for, unless it asks for all.
    pub fn tools(&self) -> Option<Vec<Substr>> {
        match self {
            Definition::File(file) if !file.is_system() => self.list_unless_star("tools"),
            // SYSTEM.md replaces only the prompt of the main agent.
            _ => Some(built_in_agent(self.name())?.tools.split(',').map(Substr::from).collect()),
        }
    }

    pub fn disallowed_tools(&self) -> Vec<Substr> {
        self.list("disallowedTools").unwrap_or_default()
    }

    /// Whether its own keys leave it a tool that starts subagents.
    pub fn can_delegate(&self) -> bool {
        let (tools, disallowed) = (self.tools(), self.disallowed_tools());
        let holds = |names: &[Substr], tool: &str| names.iter().any(|name| name == tool);
        DELEGATING_TOOLS
            .iter()
            .any(|tool| tools.as_ref().is_none_or(|tools| holds(tools, tool)) && !holds(&disallowed, tool))
    }

    pub fn list(&self, key: &str) -> Option<Vec<Substr>> {
        Some(self.entry(key)?.value.comma_list().into_iter().map(|name| name.value).collect())
    }

    fn list_unless_star(&self, key: &str) -> Option<Vec<Substr>> {
        self.list(key).filter(|names| *names != ["*"])
    }

    pub fn name(&self) -> &str {
        match self {
            Definition::BuiltIn(agent) => agent.name,
            Definition::File(file) => &file.name.text,
        }
    }
}

impl Contender for Definition {
    fn key(&self) -> Substr {
        match self {
            Definition::BuiltIn(agent) => agent.name.into(),
            Definition::File(file) => file.name.text.clone(),
        }
    }

    fn span(&self) -> Option<Span> {
        Some(self.as_file()?.name.span)
    }

    fn standing(&self) -> Standing {
        self.as_file().map_or(Standing::everywhere(Scope::BuiltIn), |file| file.standing)
    }

    fn passed_over(&self) -> Option<&'static str> {
        match self.as_file()?.outcome {
            Outcome::Loaded | Outcome::LosesName { is_dropped_too: false, .. } => None,
            Outcome::LosesName { .. } => Some(phrase!("An earlier file in its scope has the name.")),
            Outcome::Refused => Some(phrase!("It has errors.")),
            Outcome::Notes => Some(phrase!("It is not an agent.")),
            Outcome::Blank => Some(phrase!("It is blank.")),
            Outcome::LacksOverride => Some(phrase!("It lacks `override: true`.")),
        }
    }
}
