//! `[models]`, and how a name resolves to one of them.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use arcstr::Substr;
use rustc_hash::FxHashMap;

use crate::hosts::kiki::form::cognition::CognitionSlot;
use crate::hosts::kiki::form::paths::cognition_flaw;
use crate::hosts::kiki::keys::{entries_in, table_at, text_at};
use crate::hosts::kiki::lookup::{DeadEnd, Lookup, Purpose};
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::recipe::{BoundRecipe, Packages, Unresolved};
use crate::syntax::{Entry, Node, Table, Text};
use crate::{FileId, Position, Span};

#[derive(Default)]
pub struct Models {
    /// In the order of the file, which breaks ties.
    pub all: Vec<Model>,
    /// What each well-formed path in a model's cognition leads to, by the place where it is written.
    pub cognition_files: FxHashMap<Span, Result<FileId, Box<DeadEnd>>>,
    by_key: FxHashMap<Substr, usize>,
    indirect: OnceLock<Indirect>,
}

pub struct Model {
    pub key: Text,
    pub table: Table,
    pub layer: Option<Arc<Layer>>,
    pub recipe: Option<Box<BoundRecipe>>,
    /// Why its `recipe` gives no package, if it does not.
    pub unresolved_recipe: Option<Box<Unresolved>>,
}

/// The ways to reach a model other than its key.
#[derive(Default)]
struct Indirect {
    aliases: FxHashMap<Substr, (usize, Span)>,
    last_segments: FxHashMap<String, usize>,
}

impl Models {
    pub(super) fn load(config: &Table, lookup: Lookup, packages: &mut Packages) -> Models {
        let entries = entries_in(config, "models");
        let mut models = Models { all: Vec::with_capacity(entries.len()), ..Models::default() };
        models.by_key.reserve(entries.len());
        for Entry { key, value } in entries {
            let table = value.as_table().cloned().unwrap_or_else(|| Table { damaged: true, ..Table::empty(key.span) });
            if table.bool("enabled") == Some(false) {
                continue;
            }
            if let Some(cognition) = table.table("cognition") {
                models.find_cognition_files(cognition, lookup);
            }
            models.by_key.insert(key.value.clone(), models.all.len());
            models.all.push(Model::load(key, table, lookup, packages));
        }
        models
    }

    fn find_cognition_files(&mut self, cognition: &Table, lookup: Lookup) {
        for slot in CognitionSlot::all_in(cognition) {
            let purpose = if slot.is_dormant { Purpose::DormantCognition } else { Purpose::Cognition };
            for path in slot.paths().filter(|path| cognition_flaw(path).is_none()) {
                let file = lookup.in_home(&path, purpose).map(|place| lookup.workspace.read(&place).id);
                self.cognition_files.insert(path.span, file);
            }
        }
    }

    /// The model that `name` stands for, and the place that gives it that name.
    pub fn resolve(&self, name: &str) -> Option<(usize, Span)> {
        let with_key = |index: usize| (index, self.all[index].key.span);
        if let Some(&index) = self.by_key.get(name) {
            return Some(with_key(index));
        }
        let indirect = self.indirect.get_or_init(|| Indirect::of(&self.all));
        if let Some(&alias) = indirect.aliases.get(name) {
            return Some(alias);
        }
        let Some((prefix, tail)) = name.rsplit_once('/') else {
            return indirect.last_segments.get(name).copied().map(with_key);
        };
        let index = *self.by_key.get(tail)?;
        let table = &self.all[index].table;
        let fits =
            |provider: &Text| provider.strip_suffix(prefix).is_some_and(|rest| rest.is_empty() || rest.ends_with(':'));
        table.text("provider").or(text_at(table, &["provider_id"])).is_none_or(fits).then(|| with_key(index))
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.resolve(name).map(|(index, _)| index)
    }

    /// Keys, then aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.all.iter().map(|model| &*model.key).chain(self.all.iter().flat_map(Model::aliases).map(|alias| &**alias))
    }
}

impl Model {
    fn load(key: &Text, table: Table, lookup: Lookup, packages: &mut Packages) -> Model {
        let layer = table_at(&table, &["prompt_overrides"]).map(|block| Layer::load(block, lookup));
        let mut model = Model { key: key.clone(), table, layer, recipe: None, unresolved_recipe: None };
        let Some(written) = model.table.text("recipe") else { return model };
        let options = model.table.get_in_either_case("recipe_options");
        match packages.bind(written.clone(), options, &recipe_start(written, lookup)) {
            Some(Ok(recipe)) => model.recipe = Some(Box::new(recipe)),
            Some(Err(unresolved)) => model.unresolved_recipe = Some(Box::new(unresolved)),
            None => {}
        }
        model
    }

    fn aliases(&self) -> impl Iterator<Item = &Text> + Clone {
        self.table.items("aliases").iter().filter_map(Node::as_text)
    }

    /// The part of its `cognition` that `position` gets.
    pub fn cognition(&self, position: Position) -> Option<&Table> {
        let cognition = self.table.table("cognition")?;
        if position == Position::Sub {
            return Some(cognition);
        }
        match cognition.get(position.id()) {
            Some(Node::Table(branch)) => Some(branch),
            Some(word) if word.is_word("off") => None,
            _ => Some(cognition),
        }
    }
}

/// The folder that the path of a model's Recipe starts from.
fn recipe_start(written: &Text, lookup: Lookup) -> PathBuf {
    let is_inherited = lookup.folders.inherited_config == Some(written.span.file);
    match if is_inherited { &lookup.folders.base } else { &lookup.folders.home } {
        Some(home) => home.path.to_path_buf(),
        None => lookup.workspace.document(written.span.file).path.parent().map(PathBuf::from).unwrap_or_default(),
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
