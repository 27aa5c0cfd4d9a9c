//! Gathers the differences of many contexts into changes, each of which is shown once.

use std::sync::Arc;

use arcstr::Substr;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::audience::{self, Product};
use super::edits::{Causes, Edits, HunkId};
use super::parts::{self, Difference, Side};
use super::roster::Versions;
use super::{Change, Comparison, Subject, Version};
use crate::agent::{Agent, Audience, Prompt};
use crate::inspect::Screen;
use crate::{FileId, Span, paths, secrets};

/// An edit that stops a thousand agents has a sentence for each.
const MOST_REASONS: usize = 3;

type HunkTest<'a> = &'a dyn Fn(&HunkId, &str) -> bool;

#[derive(Default)]
pub struct Gathered(IndexMap<Key, Occurrences>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    subject: Subject,
    name: Substr,
    before: Option<String>,
    after: Option<String>,
}

struct Occurrences {
    first: Difference,
    before: Traces,
    after: Traces,
    contexts: Vec<Product>,
}

/// What one version has to do with a change, in all the contexts that get it.
#[derive(Default)]
struct Traces {
    places: FxHashSet<Span>,
    /// The places of the modes and Recipes that changed together with it.
    settings: FxHashSet<Span>,
    definitions: FxHashSet<FileId>,
    reasons: IndexSet<(String, Option<FileId>)>,
}

impl Gathered {
    /// Each of `contexts` gets each of `differences`.
    pub fn add(&mut self, differences: &[Difference], contexts: &[Product]) {
        for difference in differences {
            let key = Key {
                subject: difference.subject,
                name: difference.name.clone(),
                before: difference.before.text.as_ref().map(Prompt::text),
                after: difference.after.text.as_ref().map(Prompt::text),
            };
            let occurrences = self.0.entry(key).or_insert_with(|| Occurrences {
                first: difference.clone(),
                before: Traces::default(),
                after: Traces::default(),
                contexts: Vec::new(),
            });
            occurrences.contexts.extend_from_slice(contexts);
            occurrences.before.add(&difference.before);
            occurrences.after.add(&difference.after);
            for setting in differences.iter().filter(|other| is_about_texts(other)) {
                occurrences.before.settings.extend(&setting.before.places);
                occurrences.after.settings.extend(&setting.after.places);
            }
        }
    }

    pub fn into_changes(self, comparison: &Comparison, edits: &Edits, before: &Screen, after: &Screen) -> Vec<Change> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let names = Names::of(comparison, before, after);
        let roster = &comparison.roster;
        let everyone = Arc::new(names.audience(&Product {
            agents: Versions::indices(&roster.agents, |agent| agent.both().is_some()),
            models: Versions::indices(&roster.models, |model| model.both().is_some()),
            positions: roster.positions.to_vec(),
            callers: Vec::new(),
        }));
        let mut changes = Vec::new();
        let in_text = |found: &Occurrences| {
            edits.within((comparison.before, &found.before.places), (comparison.after, &found.after.places))
        };
        let direct_causes: Vec<Causes> = self.0.values().map(in_text).collect();
        let explained = direct_causes.iter().flat_map(Causes::keys).cloned().collect();
        for ((key, occurrences), mut causes) in self.0.into_iter().zip(direct_causes) {
            if causes.is_empty() {
                causes = occurrences.nearest_causes(comparison, edits, &explained);
            }
            let Occurrences { first, contexts, after: Traces { reasons, .. }, .. } = occurrences;
            let contexts = audience::simplify(contexts);
            let name = match key.subject {
                Subject::Agent => &names.agents[contexts[0].agents[0]],
                Subject::Model => &names.models[contexts[0].models[0]],
                _ if first.after.text.is_some() => after.name(&key.name, first_place(&first.after)),
                _ => before.name(&key.name, first_place(&first.before)),
            };
            let reasons: IndexSet<_> = reasons.iter().map(|(reason, file)| after.sentence(reason, *file)).collect();
            changes.push(Change {
                host: comparison.host,
                subject: key.subject,
                name: secrets::mask(name).into_owned(),
                before: shown(before, &first.before, &key),
                after: shown(after, &first.after, &key),
                tokens: first.tokens,
                reasons: reasons.into_iter().collect(),
                sources: causes.into_values().collect(),
                audience: contexts.iter().map(|product| names.audience(product)).collect(),
                everyone: everyone.clone(),
            });
        }
        changes.sort_by(|left, right| {
            (left.subject, &left.name, left.sources.first()).cmp(&(right.subject, &right.name, right.sources.first()))
        });
        changes
    }
}

/// Whether it is a setting that decides which texts are sent.
fn is_about_texts(difference: &Difference) -> bool {
    difference.subject == Subject::Setting && [Agent::MODE, Agent::RECIPE].contains(&difference.name.as_str())
}

/// A part can be named after what a file says, so its name is shown only if one of its texts is.
fn first_place(side: &Side) -> Option<Span> {
    parts::first_place(side.text.as_ref()?)
}

fn shown(screen: &Screen, side: &Side, key: &Key) -> Option<String> {
    let text = side.text.as_ref()?;
    if key.subject == Subject::Setting {
        return Some(screen.setting(&key.name, text, side.places.last().copied()));
    }
    Some(screen.text(text))
}

impl Traces {
    fn add(&mut self, side: &Side) {
        self.places.extend(&side.places);
        self.places.extend(side.text.iter().flat_map(Prompt::pieces).filter_map(|piece| piece.span()));
        self.definitions.extend(side.definition);
        for reason in &side.reasons {
            if self.reasons.len() < MOST_REASONS {
                self.reasons.insert((reason.clone(), side.definition));
            }
        }
    }
}

impl Occurrences {
    /// For a text that was not edited itself, and only starts or stops being sent: the edits that are closest to it.
    /// `explained` are the hunks that changed some other text.
    fn nearest_causes(&self, comparison: &Comparison, edits: &Edits, explained: &FxHashSet<HunkId>) -> Causes {
        let (before, after) = (comparison.before, comparison.after);
        let in_settings = edits.within((before, &self.before.settings), (after, &self.after.settings));
        if !in_settings.is_empty() {
            return in_settings;
        }
        let mut words = FxHashSet::from_iter([self.first.name.to_string()]);
        let mut own_files = FxHashSet::default();
        for (version, traces) in [(before, &self.before), (after, &self.after)] {
            let path = |file: FileId| version.workspace.document(file).path.clone();
            words.extend(traces.places.iter().map(|span| paths::name(&path(span.file)).to_owned()));
            own_files.extend(traces.places.iter().map(|span| span.file).chain(traces.definitions.clone()).map(path));
        }
        let names_it = |text: &str| words.iter().any(|word| text.contains(word.as_str()));
        let tests: [HunkTest; 4] = [
            &|hunk, text| !explained.contains(hunk) && names_it(text),
            &|hunk, _| !explained.contains(hunk) && own_files.contains(&hunk.path),
            &|hunk, _| own_files.contains(&hunk.path),
            &|hunk, _| !explained.contains(hunk),
        ];
        let found = tests.into_iter().map(|test| edits.starts(test)).find(|causes| !causes.is_empty());
        found.unwrap_or_else(|| edits.starts(|_, _| true))
    }
}

/// The names of a roster's members, fit to be shown.
struct Names {
    agents: Vec<String>,
    models: Vec<String>,
}

impl Names {
    fn of(comparison: &Comparison, before: &Screen, after: &Screen) -> Names {
        let mut names = Names { agents: Vec::new(), models: Vec::new() };
        for agent in &comparison.roster.agents {
            let (screen, choice) = if agent.after.is_some() { (after, agent.after) } else { (before, agent.before) };
            let mut definition = None;
            if screen.hides_any_file()
                && let Some(choice) = choice
            {
                let version = Version { workspace: screen.workspace, analysis: screen.analysis };
                definition =
                    comparison.resolve(version, choice.context.clone()).ok().and_then(|agent| agent.definition);
            }
            names.agents.push(screen.name(agent.name, definition).to_owned());
        }
        for model in &comparison.roster.models {
            let screen = if model.after.is_some() { after } else { before };
            names.models.push(screen.loose_name(model.name).to_owned());
        }
        names
    }

    fn audience(&self, product: &Product) -> Audience {
        let named = |indices: &[usize], names: &[String]| indices.iter().map(|&index| names[index].clone()).collect();
        Audience {
            agents: named(&product.agents, &self.agents),
            models: named(&product.models, &self.models),
            positions: product.positions.clone(),
            callers: named(&product.callers, &self.agents),
            ..Audience::default()
        }
    }
}
