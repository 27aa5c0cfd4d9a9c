//! How far a file reaches, and how it ranks among those of its name.

use crate::say;

/// From the highest to the lowest, for agents. Skills swap `Extra` and `User`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Explicit,
    Project,
    Extra,
    User,
    Inherited,
    Plugin,
    BuiltIn,
}

impl Scope {
    pub const fn id(self) -> &'static str {
        match self {
            Scope::Explicit => "explicit",
            Scope::Project => "project",
            Scope::Extra => "extra",
            Scope::User => "user",
            Scope::Inherited => "inherited",
            Scope::Plugin => "plugin",
            Scope::BuiltIn => "built-in",
        }
    }

    pub fn title(self) -> String {
        match self {
            Scope::Explicit => say!("explicit scope"),
            Scope::Project => say!("project scope"),
            Scope::Extra => say!("extra scope"),
            Scope::User => say!("user scope"),
            Scope::Inherited => say!("inherited scope"),
            Scope::Plugin => say!("plugin scope"),
            Scope::BuiltIn => say!("built-in"),
        }
    }
}

/// Where a file stands among those that could have its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    pub scope: Scope,
    /// The only project that sees it, as an index into its layout's projects.
    pub project: Option<usize>,
    /// Whether to report on it. A shared folder takes part in resolution even where the host is not in use.
    pub is_judged: bool,
}

impl Standing {
    pub const fn everywhere(scope: Scope) -> Standing {
        Standing { scope, project: None, is_judged: true }
    }

    pub fn is_seen_from(self, project: Option<usize>) -> bool {
        self.project.is_none() || self.project == project
    }
}
