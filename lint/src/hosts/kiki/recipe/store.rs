//! Installed packages, from `<home>/store/recipes`.

use std::sync::Arc;

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::config::CADENCE_KEYS;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::Package;
use super::declaration::{Content, Declaration, POSITION_BRANCHES, Patch, RecipeOption, Slot, Source};
use super::reference::FAILS;
use crate::hosts::kiki::loader::Loader;
use crate::hosts::kiki::overrides::Branch;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{Entry, Node, Table, Text};
use crate::wording::code;
use crate::{Document, Span};

const NO_STORE: &str = "There is no Recipe store here, so installed Recipes were not checked.";
const REINSTALL: &str = "Install the Recipe again in Kiki.";

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

/// A revision file. It has a package only if it is whole.
struct Revision {
    digest: String,
    locators: [Json; 2],
    package: Option<Arc<Package>>,
}

impl Loader<'_> {
    /// The package installed under `id`. `is_bound` means that its hooks would run.
    pub(super) fn installed(&mut self, reference: &Text, id: &str, is_bound: bool) -> Option<Arc<Package>> {
        let outcome = if is_bound { FAILS } else { RECIPE.refusal };
        if !is_uuid(id) {
            return self.unusable(
                reference,
                &format!("{} is not an installation id", code(id)),
                outcome,
                "Those are UUIDs, not a manifest's `id`; Kiki shows them in its list of Recipes.",
            );
        }
        let indexes = self.stored("installations");
        if indexes.is_empty() {
            self.report.skip(reference.span.file, NO_STORE);
            return None;
        }
        let Some(installation) = indexes
            .iter()
            .find_map(|index| index.memo(|| serde_json::from_str(&index.text).unwrap_or(Json::Null)).get(id))
        else {
            return self.unusable(
                reference,
                "No Recipe is installed under this id",
                outcome,
                "Install it in Kiki, and write the id that it gets.",
            );
        };
        let summary = &installation["summary"];
        let package = self.revision(reference, summary["revision"].as_str().unwrap_or_default(), None, outcome)?;
        let is_trusted = items(&installation["trustedHooks"]).contains(&summary["hooks_fingerprint"]);
        if is_bound && package.declaration.hooks > 0 && !is_trusted {
            self.unusable::<()>(
                reference,
                "This Recipe's hooks are not trusted",
                outcome,
                "Review and trust them in Kiki.",
            );
        }
        Some(package)
    }

    pub(super) fn pinned(&mut self, source: &Text, revision: &Text) -> Option<Arc<Package>> {
        if [&self.home, &self.base]
            .into_iter()
            .flatten()
            .all(|home| self.workspace.find(&home.path.join("store/recipes")).is_none())
        {
            self.report.skip(source.span.file, NO_STORE);
            return None;
        }
        self.revision(revision, revision, Some(source), RECIPE.refusal)
    }

    fn revision(&mut self, reference: &Text, name: &str, source: Option<&Text>, outcome: &str) -> Option<Arc<Package>> {
        let digest = name
            .strip_prefix("sha256:")
            .filter(|digest| digest.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .unwrap_or_default();
        let Some(document) = self.stored(&format!("revisions/{digest}")).into_iter().next() else {
            return self.unusable(reference, "This Recipe's revision is not in the store", outcome, REINSTALL);
        };
        let revision = document.memo(|| Revision::read(&document, Registry::of(&self.workspace.settings)));
        let Some(package) = revision.package.clone().filter(|_| revision.digest == digest) else {
            return self.unusable(reference, "This Recipe's revision in the store is corrupt", outcome, REINSTALL);
        };
        if let Some(source) = source.filter(|source| revision.locators.iter().all(|locator| locator != &***source)) {
            let advice = format!("Write {}.", code(revision.locators[0].as_str().unwrap_or_default()));
            return self.unusable(source, "The pinned revision did not come from this source", outcome, &advice);
        }
        self.packages.insert(document.id, Some(package.clone()));
        Some(package)
    }

    /// A file of the store, in this home and then in its base.
    fn stored(&self, name: &str) -> Vec<Arc<Document>> {
        let homes = [&self.home, &self.base].into_iter().flatten();
        homes.filter_map(|home| self.workspace.read_path(&home.path.join("store/recipes").join(name))).collect()
    }
}

impl Revision {
    fn read(document: &Document, registry: &Registry) -> Revision {
        let json: Json = serde_json::from_str(&document.text).unwrap_or_default();
        let name = json["resolved"]["revision"].as_str().unwrap_or_default();
        // The digest covers the file as written, less the member that holds it.
        let hashed =
            document.text.trim_end().replacen(&format!("\"resolved\":{{\"revision\":\"{name}\","), "\"resolved\":{", 1);
        let digest: String = Sha256::digest(hashed).iter().map(|byte| format!("{byte:02x}")).collect();
        let package = (name.strip_prefix("sha256:") == Some(&digest)).then(|| {
            let declaration = Stored { span: document.span(0..0), registry }.declaration(&json["declaration"]);
            Arc::new(Package::new(document.id, true, declaration, &[]))
        });
        Revision { digest, locators: ["source", "requestedSource"].map(|key| json[key]["locator"].clone()), package }
    }
}

/// Turns a revision's `declaration` into ours. Everything in it is attributed to the start of the file.
struct Stored<'a> {
    span: Span,
    registry: &'a Registry,
}

impl Stored<'_> {
    fn declaration(&self, json: &Json) -> Declaration {
        let branches = POSITION_BRANCHES.map(|name| match &json[name] {
            Json::Object(_) => Some(Branch::Own(self.span, Box::new(self.content(&json[name])))),
            word => word.as_str().map(|word| if word == "off" { Branch::Off(self.span) } else { Branch::Same }),
        });
        let ordered = items(&json["optionOrder"]).iter().filter_map(Json::as_str);
        let unordered = members(&json["options"]).map(|(id, _)| id.as_str()).filter(|_| json["optionOrder"].is_null());
        Declaration {
            common: self.content(json),
            branches,
            model: self.node(&json["model"]).as_table().cloned(),
            hooks: items(&json["hooks"]).len(),
            options: ordered.chain(unordered).map(|id| self.option(id, &json["options"][id])).collect(),
            is_complete: true,
            ..Declaration::default()
        }
    }

    fn content(&self, json: &Json) -> Content {
        let anchor = json["anchor"].get("content").unwrap_or(&json["anchor"]);
        let own = [("system", &json["system"]), ("steering", &json["steering"]), ("anchor", anchor)]
            .map(|(name, slot)| (name.to_owned(), slot));
        let custom = members(&json["steering_sources"])
            .map(|(source, settings)| (format!("steering_sources.{source}"), &settings["custom"]["steering"]));
        let slots = own.into_iter().chain(custom).filter(|(_, slot)| !slot.is_null());
        let cadence = CADENCE_KEYS
            .iter()
            .filter_map(|key| Some((key.name.to_owned(), self.entry(key.name, json.get(key.name)?))));
        let fields = members(&json["fields"])
            .filter_map(|(id, field)| Some((self.registry.index_of(id)?, (self.span, self.text(&field["value"])))));
        Content {
            slots: slots
                .map(|(name, slot)| {
                    (name, Slot { key: self.span, sources: slot.is_object().then(|| self.sources(slot)) })
                })
                .collect(),
            cadence: cadence.collect(),
            fields: fields.collect(),
            ..Content::default()
        }
    }

    fn sources(&self, slot: &Json) -> Vec<Source> {
        let parts = slot["parts"].as_array().map_or(std::slice::from_ref(slot), Vec::as_slice);
        let gate = |part: &Json| {
            self.text(&part["when"]).map(|id| (id, true)).or(self.text(&part["unless"]).map(|id| (id, false)))
        };
        parts
            .iter()
            .filter(|part| part.is_object())
            .map(|part| Source { text: self.text(&part["text"]), gate: gate(part) })
            .collect()
    }

    fn option(&self, id: &str, json: &Json) -> RecipeOption {
        let patch = |patch: &Json| {
            let (target, action) = (self.text(&patch["slot"])?, patch["action"].as_str()?.to_owned());
            Some(Patch {
                target,
                action,
                section: self.text(&patch["section"]),
                content: self.sources(&patch["content"]),
            })
        };
        let name = json["name"].as_str().unwrap_or_default().to_owned();
        RecipeOption {
            id: Text::at(self.span, id),
            name,
            default: json["default"] == true,
            patches: items(&json["patch"]).iter().filter_map(patch).collect(),
        }
    }

    fn text(&self, json: &Json) -> Option<Text> {
        Some(Text::at(self.span, json.as_str()?))
    }

    fn entry(&self, key: &str, value: &Json) -> Entry {
        Entry { key: Text::at(self.span, key), value: self.node(value) }
    }

    fn node(&self, json: &Json) -> Node {
        match json {
            Json::Null => Node::Null(self.span),
            Json::Bool(value) => Node::Bool(self.span, *value),
            Json::Number(number) => {
                number.as_i64().map_or(Node::Float(self.span, number.as_f64().unwrap_or_default()), |value| {
                    Node::Integer(self.span, value)
                })
            }
            Json::String(text) => Node::Text(Text::at(self.span, text)),
            Json::Array(items) => Node::List(self.span, items.iter().map(|item| self.node(item)).collect()),
            Json::Object(members) => Node::Table(Table {
                entries: members.iter().map(|(key, value)| self.entry(key, value)).collect(),
                ..Table::empty(self.span)
            }),
        }
    }
}

fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn members(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}
