//! The rules. Each is declared by its page in `lint/rules/`, from which the build script makes a constant.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

impl Severity {
    pub const fn id(self) -> &'static str {
        match self {
            Severity::Hint => "hint",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// A finding may be milder than its rule, where the host is more forgiving.
    pub severity: Severity,
    /// Markdown: a summary line, the reason, and examples that fail and pass.
    pub page: &'static str,
}

impl Rule {
    pub fn summary(&self) -> &'static str {
        self.page.lines().next().unwrap_or_default()
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.name == other.name
    }
}

pub fn find(name: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.name == name)
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));
