//! The text of a Recipe's slot, once its options are applied.

use super::Choices;
use super::declaration::{Declaration, Patch, SlotSource};
use super::sections::{self, Action};
use crate::agent::{Layer, LayerKind, Prompt};
use crate::syntax::Text;
use crate::{Position, Span, limits};

/// Why a slot has no text.
pub enum SlotFailure {
    /// A file that it needs could not be read, or it passes a limit of ours.
    Unknown,
    Sections(Vec<SectionMiss>),
}

/// A patch whose `section` is not the title of exactly one heading.
#[derive(Clone, Debug)]
pub struct SectionMiss {
    /// An index into [`Declaration::options`].
    pub option: usize,
    pub target: Text,
    pub section: Text,
    pub matches: usize,
    /// The titles that the slot has by then, up to a limit.
    pub titles: Vec<String>,
    /// Kiki sees no code fence on a line that ends in CRLF.
    pub has_crlf_fence: bool,
}

/// All that can go into one slot, in the order in which it is used.
pub(super) struct Plan<'a> {
    pub sources: Vec<PlannedSource<'a>>,
    pub patches: Vec<SectionPatch<'a>>,
}

pub(super) struct PlannedSource<'a> {
    pub source: &'a SlotSource,
    /// The option that it depends on, and the value that keeps it.
    condition: Option<(usize, bool)>,
}

pub(super) struct SectionPatch<'a> {
    pub option: usize,
    pub patch: &'a Patch,
    pub section: &'a Text,
    pub action: Action,
}

impl Declaration {
    /// The text that `position` gets in `slot`, or `None` if the slot is absent or `"off"`.
    pub fn slot_prompt(
        &self,
        position: Position,
        slot: &str,
        choices: &Choices,
        layer: Layer,
    ) -> Result<Option<Prompt>, SlotFailure> {
        let Some((branch, content)) = self.content(position) else { return Ok(None) };
        match Plan::of(self, &format!("{branch}.{slot}")) {
            Some(plan) => plan.prompt(choices, &layer).map(Some),
            // A source's own steering that is `"off"` counts as empty.
            None if slot.starts_with("steering_sources.") && content.slots.contains_key(slot) => {
                Ok(Some(Prompt::default()))
            }
            None => Ok(None),
        }
    }

    /// The titles that a section patch on `target` could name.
    pub fn titles(&self, target: &str) -> Vec<String> {
        let inserted = self.patches().filter(|patch| patch.target.value == target).flat_map(|patch| &patch.content);
        let texts =
            self.sources(target).into_iter().flatten().chain(inserted).filter_map(|source| source.text.as_ref());
        texts.flat_map(|text| sections::headings(text)).map(|heading| heading.title.to_owned()).collect()
    }

    /// Where the heading that a patch on `target` names is written.
    pub fn heading(&self, target: &str, title: &str) -> Option<Span> {
        for text in self.sources(target)?.iter().filter_map(|source| source.text.as_ref()) {
            if let Some(heading) = sections::headings(text).into_iter().find(|heading| heading.title == title) {
                return Some(text.part_at(heading.title).span);
            }
        }
        None
    }
}

impl<'a> Plan<'a> {
    /// `None` if `target`, which is `<branch>.<slot>`, is absent or `"off"`.
    pub fn of(declaration: &'a Declaration, target: &str) -> Option<Plan<'a>> {
        let own = declaration.sources(target)?;
        let mut plan = Plan { sources: Vec::new(), patches: Vec::new() };
        let mut appended = Vec::new();
        for (option, declared) in declaration.options.iter().enumerate() {
            for patch in declared.patches.iter().filter(|patch| patch.target.value == target) {
                let inserted =
                    patch.content.iter().map(|source| PlannedSource { source, condition: Some((option, true)) });
                match (&patch.section, patch.action) {
                    (Some(section), Some(action)) => plan.patches.push(SectionPatch { option, patch, section, action }),
                    (None, Some(Action::Prepend)) => plan.sources.extend(inserted),
                    (None, Some(Action::Append)) => appended.extend(inserted),
                    _ => {}
                }
            }
        }
        for source in own {
            let condition = match &source.gate {
                None => None,
                Some(gate) => match declaration.option_index(&gate.option) {
                    Some(option) => Some((option, gate.keeps_if)),
                    // An option that is not declared is never on.
                    None if gate.keeps_if => continue,
                    None => None,
                },
            };
            plan.sources.push(PlannedSource { source, condition });
        }
        plan.sources.append(&mut appended);
        Some(plan)
    }

    pub fn prompt(&self, choices: &Choices, layer: &Layer) -> Result<Prompt, SlotFailure> {
        // Each patch scans the whole text, so the work is bounded far above what a package needs.
        const MOST_SCANNED_BYTES: usize = 64 << 20;
        let kept = self.sources.iter().filter(|planned| planned.is_kept(choices));
        let mut prompt = join(kept.map(|planned| planned.source), layer)?;
        let mut misses = Vec::new();
        let mut scanned = 0;
        for edit in self.patches.iter().filter(|edit| choices.is_on(edit.option)) {
            scanned += prompt.len();
            if scanned > MOST_SCANNED_BYTES {
                return Err(SlotFailure::Unknown);
            }
            match sections::patch(&prompt, edit.section, edit.action, join(&edit.patch.content, layer)?) {
                Ok(patched) => prompt = patched,
                Err(matches) => {
                    let text = prompt.text();
                    let titles = sections::headings(&text).into_iter().map(|heading| heading.title);
                    misses.push(edit.miss(matches, titles, has_crlf_fence(&text)));
                }
            }
        }
        if misses.is_empty() { Ok(prompt) } else { Err(SlotFailure::Sections(misses)) }
    }

    /// The patches that fail, found by building the text.
    pub fn misses(&self, choices: &Choices) -> Vec<SectionMiss> {
        match self.prompt(choices, &LayerKind::BUILT_IN.layer()) {
            Err(SlotFailure::Sections(misses)) => misses,
            Ok(_) | Err(SlotFailure::Unknown) => Vec::new(),
        }
    }
}

impl PlannedSource<'_> {
    pub fn is_kept(&self, choices: &Choices) -> bool {
        self.condition.is_none_or(|(option, keeps_if)| choices.is_on(option) == keeps_if)
    }
}

impl SectionPatch<'_> {
    pub fn miss<'t>(&self, matches: usize, titles: impl Iterator<Item = &'t str>, has_crlf_fence: bool) -> SectionMiss {
        SectionMiss {
            option: self.option,
            target: self.patch.target.clone(),
            section: self.section.clone(),
            matches,
            titles: titles.take(limits::NAMES_COMPARED).map(str::to_owned).collect(),
            has_crlf_fence,
        }
    }
}

pub(super) fn has_crlf_fence(text: &str) -> bool {
    text.contains("```\r\n")
}

/// An empty source takes a separator like any other.
fn join<'a>(sources: impl IntoIterator<Item = &'a SlotSource>, layer: &Layer) -> Result<Prompt, SlotFailure> {
    let mut joined = Prompt::default();
    for (index, source) in sources.into_iter().enumerate() {
        if index > 0 {
            joined.append(Prompt::framing("\n\n"));
        }
        joined.append(Prompt::written(source.text.clone().ok_or(SlotFailure::Unknown)?, layer.clone()));
    }
    if joined.is_cut() { Err(SlotFailure::Unknown) } else { Ok(joined) }
}
