//! One file that a host reads as a skill.

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::family::{NO_DESCRIPTION, SkillFormat};
use unicode_segmentation::UnicodeSegmentation;

use crate::agent::{Layer, Prompt};
use crate::hosts::family::names::Name;
use crate::hosts::family::roster::Contender;
use crate::hosts::family::scope::{Scope, Standing};
use crate::shape::{self, Verdict};
use crate::syntax::{self, Node, Table, Text};
use crate::workspace::Place;
use crate::{Document, FileId, Span, Workspace, phrase};

pub struct Skill {
    pub name: Name,
    pub place: Place,
    pub kind: &'static FileKind,
    pub frontmatter: Table,
    pub standing: Standing,
    /// An index into its catalog's roots.
    pub root: usize,
    /// It lies in the folder of a skill that sets `has-sub-skill`.
    pub is_sub_skill: bool,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Loaded,
    Refused,
    SwitchedOff,
    /// It loses its name to a skill of its scope that is then switched off.
    BehindSwitchedOff,
    /// An earlier skill of its scope has the name. This is its index in the catalog.
    LosesName(usize),
}

pub(super) fn verdict<'a>(document: &'a Document, kind: &'static FileKind, format: &SkillFormat) -> &'a Verdict {
    if kind == format.in_folder { shape::frontmatter_verdict(document, kind) } else { shape::verdict(document, kind) }
}

impl Skill {
    pub fn file(&self) -> FileId {
        self.name.span.file
    }

    pub fn loses_name(&self) -> bool {
        matches!(self.outcome, Outcome::LosesName(_) | Outcome::BehindSwitchedOff)
    }

    /// Trimmed. A flat file without the key is described by its first line.
    pub fn description(&self, workspace: &Workspace) -> Option<Text> {
        written_description(&self.frontmatter).or_else(|| first_line(&workspace.document(self.file()), self.kind))
    }

    /// The description as the host takes it, which cuts a long first line.
    pub fn summary(&self, workspace: &Workspace, layer: Layer) -> Prompt {
        const LONGEST_LINE: usize = 240;
        let Some(text) = self.description(workspace) else { return Prompt::framing(NO_DESCRIPTION) };
        if written_description(&self.frontmatter).is_some() || text.encode_utf16().count() <= LONGEST_LINE {
            return Prompt::written(text, layer);
        }
        let kept = text.part_at(start_within(&text, LONGEST_LINE - 1));
        Prompt::join([Prompt::written(kept, layer), Prompt::framing("…")], "")
    }

    pub fn when_to_use(&self) -> Option<&Text> {
        when_to_use(&self.frontmatter)
    }

    /// Whether the model is told of it, and not only the user.
    pub fn is_listed(&self) -> bool {
        let is_prompt = self.frontmatter.text("type").is_none_or(|kind| matches!(kind.trim(), "prompt" | "inline"));
        is_prompt && !is_manual(&self.frontmatter) && !self.is_sub_skill
    }
}

fn written_description(frontmatter: &Table) -> Option<Text> {
    frontmatter.text("description").map(Text::trimmed).filter(|written| !written.is_empty())
}

pub(super) fn first_line(document: &Document, kind: &FileKind) -> Option<Text> {
    syntax::parse(document, kind.syntax).body.pieces(|character| character == '\n').next()
}

/// The whole graphemes at the start of `text` that fit in `most` UTF-16 units.
pub fn start_within(text: &str, most: usize) -> &str {
    let mut units = 0;
    for (at, grapheme) in text.grapheme_indices(true) {
        units += grapheme.encode_utf16().count();
        if units > most {
            return &text[..at];
        }
    }
    text
}

/// Whether only the user may invoke the skill.
pub(super) fn is_manual(frontmatter: &Table) -> bool {
    const KEYS: [&str; 3] = ["disableModelInvocation", "disable-model-invocation", "disable_model_invocation"];
    last_of(frontmatter, &KEYS).and_then(Node::as_bool) == Some(true)
}

pub(super) fn when_to_use(frontmatter: &Table) -> Option<&Text> {
    last_of(frontmatter, &["whenToUse", "when-to-use", "when_to_use"])?.as_text()
}

/// Of a key that is written in several spellings, the last counts.
fn last_of<'a>(frontmatter: &'a Table, spellings: &[&str]) -> Option<&'a Node> {
    Some(&frontmatter.entries.iter().rfind(|entry| spellings.contains(&&*entry.key))?.value)
}

impl Contender for Skill {
    fn key(&self) -> Substr {
        let name = &self.name.text;
        if name.contains(char::is_uppercase) { name.to_lowercase().into() } else { name.clone() }
    }

    fn span(&self) -> Option<Span> {
        Some(self.name.span)
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn passed_over(&self) -> Option<&'static str> {
        match self.outcome {
            Outcome::Loaded | Outcome::LosesName(_) => None,
            Outcome::Refused => Some(phrase!("It has errors.")),
            Outcome::BehindSwitchedOff => Some(phrase!("An earlier file in its scope has the name.")),
            Outcome::SwitchedOff => Some(phrase!("`[[skills.config]]` switches it off.")),
        }
    }

    /// The user's skills beat the extra ones, unlike agents.
    fn rank(&self) -> u8 {
        let scope = match self.standing.scope {
            Scope::User => Scope::Extra,
            Scope::Extra => Scope::User,
            other => other,
        };
        scope as u8
    }
}
