//! The rules. Each is declared by its page in `lint/rules/`, from which the build script makes a constant.

use crate::locale::{self, Locale};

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

/// A stretch of a rule's page.
pub enum Block {
    /// A heading or a paragraph, on one line.
    Prose(String),
    /// A code block with its fences.
    Example(String),
}

impl Rule {
    /// The first line of its page, in the user's language.
    pub fn summary(&self) -> &'static str {
        locale::translate(self.english_summary())
    }

    pub fn english_summary(&self) -> &'static str {
        self.page.lines().next().unwrap_or_default()
    }

    /// Its page with the prose translated. The examples are the same in every language.
    pub fn page_in(&self, language: Locale) -> String {
        if language == Locale::English {
            return self.page.to_owned();
        }
        let translate = |block: Block| match block {
            Block::Prose(english) => locale::translation_in(language, &english).map_or(english, str::to_owned),
            Block::Example(code) => code,
        };
        self.blocks().into_iter().map(translate).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut lines = self.page.lines();
        while let Some(first) = lines.find(|line| !line.is_empty()) {
            let fence = &first[..first.len() - first.trim_start_matches('`').len()];
            if fence.len() >= 3 {
                let code: String =
                    lines.by_ref().take_while(|line| *line != fence).flat_map(|line| [line, "\n"]).collect();
                blocks.push(Block::Example(format!("{first}\n{code}{fence}")));
                continue;
            }
            let mut prose = first.to_owned();
            for line in lines.by_ref().take_while(|line| !line.is_empty()) {
                // The items of a list and the rows of a table keep their own lines.
                prose.push(if line.starts_with(['-', '|']) { '\n' } else { ' ' });
                prose += line.trim_start();
            }
            blocks.push(Block::Prose(prose));
        }
        blocks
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
