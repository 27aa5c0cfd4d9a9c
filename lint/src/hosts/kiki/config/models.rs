//! `[models]`, and how a name resolves to one of them.

use std::sync::{Arc, OnceLock};

use arcstr::Substr;
use promptls_schemas::kiki::config::DROPS_MODEL;
use rustc_hash::FxHashMap;

use super::{Config, cognition};
use crate::hosts::Report;
use crate::hosts::kiki::loader::{Loader, NO_HOME};
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::recipe::Bound;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{Entry, Node, Table, Text};
use crate::wording::{code, listing, nearest, suggestion};
use crate::{Finding, Position, Span, limits, rules};

#[derive(Default)]
pub struct Models {
    /// In the order of the file, which breaks ties.
    pub all: Vec<Model>,
    by_key: FxHashMap<Substr, usize>,
    indirect: OnceLock<Indirect>,
}

pub struct Model {
    pub key: Text,
    pub table: Table,
    pub layer: Option<Arc<Layer>>,
    pub recipe: Option<Box<Bound>>,
}

/// The ways to reach a model other than its key.
#[derive(Default)]
struct Indirect {
    aliases: FxHashMap<Substr, (usize, Span)>,
    last_segments: FxHashMap<String, usize>,
}

impl Models {
    pub(super) fn read(loader: &mut Loader, config: &Table) -> Models {
        let entries = config.table("models").map_or(&[][..], |models| &models.entries);
        let mut models = Models { all: Vec::with_capacity(entries.len()), ..Models::default() };
        models.by_key.reserve(entries.len());
        let mut incomplete = Vec::new();
        for Entry { key, value } in entries {
            let table = value.as_table().cloned().unwrap_or_else(|| Table { damaged: true, ..Table::empty(key.span) });
            if table.bool("enabled") == Some(false) {
                continue;
            }
            if !table.damaged && table.entry("model").is_none() && table.entry("name").is_none() {
                incomplete.push(models.all.len());
            }
            let block = table.get_in_either_case("prompt_overrides").and_then(Node::as_table);
            let layer = block.map(|block| {
                Layer::read(block, Registry::of(&loader.workspace.settings), DROPS_MODEL, &mut loader.report.findings)
            });
            table.table("cognition").into_iter().for_each(|cognition| cognition::check(loader, cognition));
            let (layer, recipe) =
                (layer.map(|layer| loader.with_files(&layer)), loader.bind_to_model(&table).map(Box::new));
            models.by_key.insert(key.value.clone(), models.all.len());
            models.all.push(Model { key: key.clone(), table, layer, recipe });
        }
        loader
            .report
            .findings
            .extend(incomplete.into_iter().take(limits::FINDINGS_SOUGHT).map(|index| models.incomplete(index)));
        models
    }

    /// The model that `name` stands for, and the place that gives it that name.
    pub fn resolve(&self, name: &str) -> Option<(usize, Span)> {
        let with_key = |index: usize| (index, self.all[index].key.span);
        if let Some(&index) = self.by_key.get(name) {
            return Some(with_key(index));
        }
        let indirect = self.indirect.get_or_init(|| Indirect::of(&self.all));
        indirect.aliases.get(name).copied().or_else(|| match name.rsplit_once('/') {
            None => indirect.last_segments.get(name).copied().map(with_key),
            Some((prefix, tail)) => {
                let index = *self.by_key.get(tail)?;
                let table = &self.all[index].table;
                let provider =
                    table.text("provider").or(table.get_in_either_case("provider_id").and_then(Node::as_text));
                let fits = |provider: &Text| {
                    provider.strip_suffix(prefix).is_some_and(|rest| rest.is_empty() || rest.ends_with(':'))
                };
                provider.is_none_or(fits).then(|| with_key(index))
            }
        })
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.resolve(name).map(|(index, _)| index)
    }

    /// Keys, then aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.all.iter().map(|model| &*model.key).chain(self.all.iter().flat_map(Model::aliases).map(|alias| &**alias))
    }

    fn incomplete(&self, index: usize) -> Finding {
        let Model { key, table, .. } = &self.all[index];
        let is_stray_table = |entry: &&Entry| {
            entry.value.as_table().is_some() && promptls_schemas::kiki::config::MODEL.key(&entry.key).is_none()
        };
        let advice = match table
            .entries
            .iter()
            .find(is_stray_table)
            .filter(|entry| entry.key.span.start() == key.span.end() + 1)
        {
            Some(rest) => {
                format!(" If its alias is {}, put that in quotes.", code(format!("{}.{}", &**key, &*rest.key)))
            }
            None => suggestion(nearest(key, self.names().take(1000)), "Add `model`."),
        };
        let message = format!(
            "The model {} has no `model` key, so Kiki cannot use it or anything set under it.{advice}",
            code(key)
        );
        Finding::new(&rules::INCOMPLETE_MODEL, key.span, message)
    }
}

impl Model {
    fn aliases(&self) -> impl Iterator<Item = &Text> + Clone {
        self.table.items("aliases").iter().filter_map(Node::as_text)
    }

    pub fn cognition(&self, position: Position) -> Option<&Table> {
        cognition::select(self.table.table("cognition")?, position)
    }

    /// The `overlay_mode` that makes the overlay replace the whole prompt, if there is one.
    pub fn replacing_overlay(&self, position: Position) -> Option<Span> {
        let cognition = self.cognition(position)?;
        let is_empty = |overlay: &Node| {
            overlay.as_table().is_some_and(|inline| inline.text("text").is_none_or(|text| text.is_empty()))
        };
        cognition.get("overlay").filter(|overlay| !is_empty(overlay))?;
        cognition.entry_in_either_case("overlay_mode").filter(|mode| mode.value.is_word("replace")).map(Entry::span)
    }
}

impl Indirect {
    fn of(models: &[Model]) -> Indirect {
        let mut indirect = Indirect::default();
        for (index, model) in models.iter().enumerate() {
            for alias in model.aliases() {
                indirect.aliases.entry(alias.value.clone()).or_insert((index, alias.span));
            }
            for name in [Some(&model.key), model.table.text("model")].into_iter().flatten() {
                indirect.last_segments.entry(name.rsplit('/').next().unwrap_or(name).to_owned()).or_insert(index);
            }
        }
        indirect
    }
}

impl Config {
    /// Reports `name` if no model answers to it. `outcome` is what Kiki then does.
    pub fn check_model_name(&self, name: &Text, outcome: &str, is_warning: bool, report: &mut Report) {
        let may_be_lost = || name.split(['.', '/', ':']).all(|word| self.lost_words.contains(word));
        if name.is_empty() || self.models.resolve(name).is_some() || may_be_lost() {
            return;
        }
        if !self.is_complete {
            return report.skip(name.span.file, NO_HOME);
        }
        let near = nearest(name, self.models.names().take(1000));
        let advice = match self.models.all.as_slice() {
            [] => "Add it under `[models]` in config.toml.".to_owned(),
            all => format!("The models are {}.", listing(all.iter().map(|model| &model.key), "and")),
        };
        let message =
            format!("No model in config.toml answers to {}, so {outcome}.{}", code(name), suggestion(near, &advice));
        let fix = name.correct(near).map(|fix| fix.safe_if(false));
        report.push(Finding::new(&rules::UNKNOWN_MODEL, name.span, message).warning_if(is_warning).fix(fix));
    }
}
