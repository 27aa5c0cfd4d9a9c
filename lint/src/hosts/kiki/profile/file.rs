//! Reads the profile in one file. It needs no other profile, so files can be read side by side.

use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::kiki::SYSTEM;
use promptls_schemas::kiki::profile::NAME;
use promptls_schemas::kiki::vocabulary::NATIVE;
use rustc_hash::FxHashMap;

use super::{Definition, Fate, Lease, ModelEntry, NonProfile, Profile, ProfileLayer};
use crate::hosts::family::frontmatter;
use crate::hosts::family::names::Name;
use crate::hosts::family::scope::Standing;
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::form;
use crate::hosts::kiki::keys::{executor, given, tables_in, trimmed};
use crate::hosts::kiki::lookup::Lookup;
use crate::hosts::kiki::overrides::Layer;
use crate::suggest::nearest;
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Entry, Table, placeholders};
use crate::workspace::Place;
use crate::{Document, FileId, Span};

/// A file that Kiki tries as a profile.
pub struct Candidate {
    pub place: Place,
    pub kind: &'static FileKind,
    pub standing: Standing,
    /// An index into `Profiles::roots`.
    pub root: Option<usize>,
    pub is_shipped_copy: bool,
    pub named_by: Option<FileId>,
}

/// What loading and the checks across files read of a body.
pub struct BodyFacts {
    /// The body does not suit its mode.
    pub is_refused: bool,
    /// The names of its placeholders, in order and each once.
    pub variables: Vec<Substr>,
}

/// For the body of a profile, a SYSTEM.md, a route or a persona.
pub fn body_facts<'a>(document: &'a Document, kind: &'static FileKind) -> &'a BodyFacts {
    document.cached_by(kind, |document, kind| {
        let body = &syntax::parse(document, kind.syntax).body;
        let names = placeholders::expressions(body).filter(|expression| expression.name().is_some());
        let mut variables: Vec<Substr> = names.map(|expression| body.value.substr(expression.inner_range())).collect();
        variables.sort_unstable();
        variables.dedup();
        BodyFacts { is_refused: !form::bodies::refusals(document, kind).is_empty(), variables }
    })
}

impl Candidate {
    pub fn new(place: Place, kind: &'static FileKind, standing: Standing) -> Candidate {
        Candidate { place, kind, standing, root: None, is_shipped_copy: false, named_by: None }
    }

    /// The profile has no Recipe yet, and its leases have no children.
    pub fn read(&self, lookup: Lookup, config: &Config) -> Result<Profile, NonProfile> {
        let (document, kind) = (lookup.workspace.read(&self.place), self.kind);
        let parsed = syntax::parse(&document, kind.syntax);
        let is_readme = frontmatter::is_readme(&self.place, &document, kind);
        let (Fences::Closed { open, .. }, false) = (parsed.fences, is_readme) else {
            let (is_judged, named_by) = (self.standing.is_judged, self.named_by);
            return Err(NonProfile { file: document.id, kind, is_judged, is_readme, named_by });
        };
        let table = parsed.table();
        let is_system = *kind == SYSTEM;
        let name = if is_system {
            Name::implied("agent", document.first_line())
        } else {
            Name::of(&self.place, &document, &table)
        };
        let body = body_facts(&document, kind);
        let loads = form::frontmatter::is_accepted(&document, kind) && !body.is_refused && name.fits(&NAME);

        let mode = given(&table, "system_prompt_mode");
        let mode_if = |word: &str| mode.filter(|mode| mode.value.is_word(word)).map(Entry::span);
        // Kiki's docs say that its own profiles, which have no mode and embed the base prompt, shadow nothing.
        let embeds_base = self.is_shipped_copy && body.variables.iter().any(|name| name == "base_prompt");
        let replaces_by_default = mode.is_none() && !embeds_base && !may_hide_mode(&table);
        let definition = Definition {
            name: name.clone(),
            place: self.place.clone(),
            kind,
            root: self.root,
            replacing: if replaces_by_default { Some(open) } else { mode_if("replace") },
            inherits: mode_if("inherit"),
        };
        let leases =
            tables_in(&table, "allowed_subagents").filter_map(|lease| read_lease(lease, lookup, config)).collect();
        let own = ProfileLayer {
            file: document.id,
            is_system,
            layer: read_overrides(&table, lookup),
            entries: read_entries(&table, executor(&table) == NATIVE, lookup, config),
            table,
        };
        Ok(Profile {
            name: name.text,
            definition: Some(definition),
            standing: self.standing,
            fate: if loads { Fate::Offered } else { Fate::Refused },
            is_shipped_copy: self.is_shipped_copy,
            stack: vec![Arc::new(own)],
            recipe: None,
            unresolved_recipe: None,
            leases,
        })
    }
}

/// A misspelt key may be the mode, and then its fault is the cause of whatever a default mode would shadow.
fn may_hide_mode(table: &Table) -> bool {
    table
        .entries
        .iter()
        .any(|entry| entry.key.starts_with("sys") && nearest(&entry.key, ["system_prompt_mode"]).is_some())
}

fn read_overrides(table: &Table, lookup: Lookup) -> Option<Arc<Layer>> {
    Some(Layer::load(table.table("prompt_overrides")?, lookup))
}

fn read_lease(table: &Table, lookup: Lookup, config: &Config) -> Option<Lease> {
    Some(Lease {
        name: table.text("name")?.trimmed(),
        table: table.clone(),
        source: trimmed(table, "source"),
        child: None,
        dead_end: None,
        entries: read_entries(table, true, lookup, config),
        replaces_entries: table.get("model_prompts").is_some_and(|choice| choice.is_word("replace")),
    })
}

/// An external executor compares aliases as plain text.
fn read_entries(owner: &Table, is_native: bool, lookup: Lookup, config: &Config) -> Vec<ModelEntry> {
    let mut first_for: FxHashMap<Substr, Span> = FxHashMap::default();
    let mut entries = Vec::new();
    for table in tables_in(owner, "model_profiles") {
        let Some(alias) = table.text("alias").map(|alias| alias.trimmed()) else { continue };
        let model = config.models.index_of(&alias);
        let identity = match model {
            Some(model) if is_native => &config.models.all[model].key,
            _ => &alias,
        };
        let first = *first_for.entry(identity.value.clone()).or_insert(alias.span);
        let earlier = (first != alias.span).then_some(first);
        entries.push(ModelEntry {
            applies: earlier.is_none() && (model.is_some() || !is_native || !config.is_complete),
            alias,
            table: table.clone(),
            layer: read_overrides(table, lookup),
            model,
            earlier,
        });
    }
    entries
}
