//! Finds the section patches that fail, from the headings alone.
//!
//! Kiki puts a blank line at every seam, so joining and patching texts joins and patches their lists of headings.
//! That makes it cheap to try many choices. Only a code fence that is left open reaches into the next text.

use rustc_hash::FxHashMap;

use super::declaration::SlotSource;
use super::sections::{self, Action};
use super::slots::{Plan, has_crlf_fence};
use super::{Choices, Declaration, SectionMiss};
use crate::Span;

/// The slots of one Recipe that have section patches.
pub struct Outlines<'a> {
    slots: Vec<Outline<'a>>,
}

struct Outline<'a> {
    plan: Plan<'a>,
    titles: Titles<'a>,
    /// The headings of each of the plan's sources.
    in_sources: Vec<Vec<Mark>>,
    /// For each of the plan's patches.
    edits: Vec<OutlineEdit>,
    has_open_fence: bool,
    has_crlf_fence: bool,
}

struct OutlineEdit {
    title: u32,
    inserted: Vec<Mark>,
}

/// A heading.
#[derive(Clone, Copy)]
struct Mark {
    /// An index into [`Titles::all`].
    title: u32,
    level: u8,
}

#[derive(Default)]
struct Titles<'a> {
    all: Vec<&'a str>,
    indexes: FxHashMap<&'a str, u32>,
}

impl<'a> Outlines<'a> {
    pub fn of(declaration: &'a Declaration) -> Outlines<'a> {
        let mut targets: Vec<&str> =
            declaration.patches().filter(|patch| patch.section.is_some()).map(|patch| &*patch.target).collect();
        targets.sort_unstable();
        targets.dedup();
        let plans = targets.into_iter().filter_map(|target| Plan::of(declaration, target));
        Outlines { slots: plans.filter_map(Outline::of).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The patches that fail under `choices`, less those whose `section` is at a place that `is_known`.
    pub fn misses(&self, choices: &Choices, is_known: impl Fn(Span) -> bool) -> Vec<SectionMiss> {
        self.slots.iter().flat_map(|slot| slot.misses(choices, &is_known)).collect()
    }
}

impl<'a> Outline<'a> {
    /// `None` if one of its files could not be read.
    fn of(plan: Plan<'a>) -> Option<Outline<'a>> {
        let mut reader = Reader::default();
        let mut in_sources = Vec::new();
        for planned in &plan.sources {
            in_sources.push(reader.marks(std::slice::from_ref(planned.source))?);
        }
        let mut edits = Vec::new();
        for edit in &plan.patches {
            let inserted =
                if edit.action == Action::Remove { Vec::new() } else { reader.marks(&edit.patch.content)? };
            edits.push(OutlineEdit { title: reader.titles.index_of(edit.section), inserted });
        }
        let Reader { titles, has_open_fence, has_crlf_fence } = reader;
        Some(Outline { plan, titles, in_sources, edits, has_open_fence, has_crlf_fence })
    }

    fn misses(&self, choices: &Choices, is_known: impl Fn(Span) -> bool) -> Vec<SectionMiss> {
        if self.has_open_fence {
            return self.plan.misses(choices).into_iter().filter(|miss| !is_known(miss.section.span)).collect();
        }
        let mut marks: Vec<Mark> = Vec::new();
        for (planned, own) in self.plan.sources.iter().zip(&self.in_sources) {
            if planned.is_kept(choices) {
                marks.extend(own);
            }
        }
        let mut counts = vec![0; self.titles.all.len()];
        for mark in &marks {
            counts[mark.title as usize] += 1;
        }
        let mut misses = Vec::new();
        for (patch, edit) in self.plan.patches.iter().zip(&self.edits) {
            if !choices.is_on(patch.option) {
                continue;
            }
            match counts[edit.title as usize] {
                1 => apply(edit, patch.action, &mut marks, &mut counts),
                _ if is_known(patch.section.span) => {}
                matches => {
                    let titles = marks.iter().map(|mark| self.titles.all[mark.title as usize]);
                    misses.push(patch.miss(matches, titles, self.has_crlf_fence));
                }
            }
        }
        misses
    }
}

/// Applies an edit whose title is that of exactly one of `marks`. `counts` says how many have each title.
fn apply(edit: &OutlineEdit, action: Action, marks: &mut Vec<Mark>, counts: &mut [usize]) {
    if edit.inserted.is_empty() && !matches!(action, Action::Replace | Action::Remove) {
        return;
    }
    let Some(start) = marks.iter().position(|mark| mark.title == edit.title) else { return };
    let subsections = marks[start + 1..].iter().take_while(|mark| mark.level > marks[start].level).count();
    let replaced = action.replaced(start..start + 1, start + 1 + subsections);
    for removed in marks.splice(replaced, edit.inserted.iter().copied()) {
        counts[removed.title as usize] -= 1;
    }
    for added in &edit.inserted {
        counts[added.title as usize] += 1;
    }
}

#[derive(Default)]
struct Reader<'a> {
    titles: Titles<'a>,
    has_open_fence: bool,
    has_crlf_fence: bool,
}

impl<'a> Reader<'a> {
    fn marks(&mut self, sources: &'a [SlotSource]) -> Option<Vec<Mark>> {
        let mut marks = Vec::new();
        for source in sources {
            let text = source.text.as_ref()?;
            let scan = sections::scan(text);
            self.has_open_fence |= scan.ends_in_fence;
            self.has_crlf_fence |= has_crlf_fence(text);
            for heading in scan.headings {
                marks.push(Mark { title: self.titles.index_of(heading.title), level: heading.level as u8 });
            }
        }
        Some(marks)
    }
}

impl<'a> Titles<'a> {
    fn index_of(&mut self, title: &'a str) -> u32 {
        *self.indexes.entry(title).or_insert_with(|| {
            self.all.push(title);
            self.all.len() as u32 - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::declaration::{Patch, RecipeOption, Slot};
    use super::*;
    use crate::syntax::Text;

    fn text(value: &str) -> Text {
        Text::at(Span::new(Default::default(), 0..0), value)
    }

    fn source() -> impl Strategy<Value = SlotSource> {
        let lines = ["# A", "## B", "### C", "# D\r", "A", "===", "---", "", "words", "```", "```\r"];
        prop::collection::vec(prop::sample::select(lines.to_vec()), 0..7)
            .prop_map(|lines| SlotSource { text: Some(text(&lines.join("\n"))), gate: None })
    }

    fn patch() -> impl Strategy<Value = Patch> {
        let actions = [Action::Before, Action::Prepend, Action::Append, Action::Replace, Action::Remove];
        let sections = prop::option::weighted(0.8, prop::sample::select(vec!["A", "B", "C", "D"]));
        (prop::sample::select(actions.to_vec()), sections, source()).prop_map(|(action, section, content)| Patch {
            target: text("common.system"),
            action: Some(action),
            section: section.map(text),
            content: vec![content],
        })
    }

    proptest! {
        #[test]
        fn headings_alone_give_the_misses_of_the_whole_text(
            sources in prop::collection::vec(source(), 1..3),
            patches in prop::collection::vec(patch(), 1..6),
        ) {
            let mut declaration = Declaration::default();
            declaration.common.slots.insert("system".to_owned(), Slot { key: text("").span, sources: Some(sources) });
            declaration.add_option(RecipeOption { id: text("a"), name: String::new(), default: true, patches });
            let choices = Choices::new(&declaration, []);
            let facts = |misses: Vec<SectionMiss>| -> Vec<_> {
                misses.into_iter().map(|miss| (miss.section.to_string(), miss.matches, miss.titles)).collect()
            };
            let by_text = Plan::of(&declaration, "common.system").unwrap().misses(&choices);
            prop_assert_eq!(facts(Outlines::of(&declaration).misses(&choices, |_| false)), facts(by_text));
        }
    }
}
