//! The prompt fields that checks and answers go by: bundled, or read from the user's own Kiki.

pub mod file;

use std::sync::Arc;

use arcstr::ArcStr;
use promptls_schemas::kiki::registry as bundled;
use rustc_hash::FxHashMap;

use crate::{Host, Position, Settings, Workspace, phrase, say};

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub id: ArcStr,
    /// What an override does, starting with a verb.
    pub summary: String,
    pub owner: String,
    pub consumers: Vec<String>,
    pub overridable: bool,
    pub allow_empty: bool,
    pub variables: Vec<String>,
    pub required: Vec<String>,
    /// The only position in which the field applies.
    pub position: Option<Position>,
    /// Set on a deprecated field: the id that took over.
    pub replacement: Option<String>,
    /// Kiki's own text. Only a synced registry has it.
    pub default: Option<String>,
}

impl Field {
    /// Whether it is part of the built-in prompt.
    pub fn is_section(&self) -> bool {
        self.id.starts_with("system.") && self.id != "system.shared"
    }

    /// The tool that it tells the model about.
    pub fn tool(&self) -> Option<&str> {
        self.consumers.iter().find_map(|consumer| consumer.strip_prefix("tool:"))
    }

    /// A field of which only the id is known, so that no value draws a finding.
    fn unknown(id: &str) -> Field {
        Field {
            id: id.into(),
            summary: phrase!("is a field that this release of promptls has no description of").to_owned(),
            owner: "unknown".to_owned(),
            consumers: Vec::new(),
            overridable: true,
            allow_empty: true,
            variables: bundled::RESERVED_VARIABLES.iter().chain(&["memory"]).map(|&name| name.to_owned()).collect(),
            required: Vec::new(),
            position: None,
            replacement: None,
            default: None,
        }
    }
}

/// A field's index in its registry.
pub type FieldIndex = usize;

#[derive(Clone, Debug)]
pub struct Registry {
    /// Completes "not a field in ...".
    pub origin: String,
    fields: Arc<[Field]>,
    index: Arc<FxHashMap<ArcStr, FieldIndex>>,
    /// By the tool's name.
    tools: Arc<FxHashMap<String, ToolFields>>,
}

/// The ids of one tool's fields.
#[derive(Clone, Debug)]
pub struct ToolFields {
    pub description: ArcStr,
    pub guidance: ArcStr,
}

/// The registry that some settings select.
struct Selected {
    registry: Registry,
    /// Why the synced one could not be used.
    note: Option<String>,
}

impl Selected {
    fn of(settings: &Settings) -> &Selected {
        settings.cached(|settings| {
            let mut selected = Selected { registry: Registry::default(), note: None };
            let disk = Workspace::new(settings.clone());
            if let Some(document) = settings.registry_file(Host::Kiki).and_then(|path| disk.read_path(&path)) {
                match file::read(&document, settings) {
                    Ok(registry) => selected.registry = registry,
                    // A registry that `promptls.toml` names draws a finding there.
                    Err(_) if settings.named_registry.is_some() => {}
                    Err(why) => selected.note = Some(say!("{why} The bundled registry was used.", why)),
                }
            }
            if !settings.extra_fields.is_empty() {
                selected.registry = selected.registry.with_unknown_fields(&settings.extra_fields);
            }
            selected
        })
    }
}

impl Registry {
    /// The synced registry if there is one, else the bundled one, with the user's extra fields.
    pub fn of(settings: &Settings) -> &Registry {
        &Selected::of(settings).registry
    }

    /// Why the user's synced registry is not the one in use.
    pub fn note(settings: &Settings) -> Option<&str> {
        Selected::of(settings).note.as_deref()
    }

    pub fn new(origin: String, mut fields: Vec<Field>) -> Registry {
        fields.sort_by(|left, right| left.id.cmp(&right.id));
        fields.dedup_by(|later, first| later.id == first.id);
        let index = fields.iter().enumerate().map(|(index, field)| (field.id.clone(), index)).collect();
        let mut tools = FxHashMap::default();
        for field in &fields {
            if let (Some(tool), Some(owner)) = (field.tool(), field.id.strip_suffix(".description")) {
                let guidance = format!("{owner}.guidance").into();
                tools.insert(tool.to_owned(), ToolFields { description: field.id.clone(), guidance });
            }
        }
        Registry { origin, fields: fields.into(), index: Arc::new(index), tools: Arc::new(tools) }
    }

    /// This registry, and the ids that it lacks.
    fn with_unknown_fields(&self, ids: &[String]) -> Registry {
        let added = ids.iter().map(|id| Field::unknown(id));
        Registry::new(self.origin.clone(), self.fields.iter().cloned().chain(added).collect())
    }

    /// Sorted by id.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn index_of(&self, id: &str) -> Option<FieldIndex> {
        self.index.get(id).copied()
    }

    pub fn tool_fields(&self, tool: &str) -> Option<&ToolFields> {
        self.tools.get(tool)
    }

    pub fn get(&self, id: &str) -> Option<&Field> {
        Some(&self.fields[self.index_of(id)?])
    }
}

impl Default for Registry {
    fn default() -> Registry {
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        let fields = bundled::fields().map(|field| Field {
            id: field.id.into(),
            summary: field.summary.to_owned(),
            owner: field.owner.to_owned(),
            consumers: owned(&[field.consumer]),
            overridable: true,
            allow_empty: field.allow_empty,
            variables: owned(field.variables),
            required: owned(field.required),
            position: field.position,
            replacement: field.replacement.map(str::to_owned),
            default: None,
        });
        Registry::new(say!("the bundled registry (Kiki {version})", version = bundled::VERSION), fields.collect())
    }
}
