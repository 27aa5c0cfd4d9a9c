//! The `declaration` in an installed package's revision file.

use promptls_schemas::kiki::recipe::SLOTS;
use serde_json::Value as Json;

use super::declaration::{Content, Declaration, FieldEntry, Gate, Patch, RecipeOption, Slot, SlotSource};
use super::sections::Action;
use crate::Span;
use crate::hosts::kiki::keys::BRANCH_KEYS;
use crate::hosts::kiki::overrides::Branch;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{Entry, Node, Table, Text};

/// Turns a revision's `declaration` into ours. Everything in it is attributed to the start of the file.
pub struct Stored<'a> {
    pub span: Span,
    pub registry: &'a Registry,
}

impl Stored<'_> {
    pub fn declaration(&self, json: &Json) -> Declaration {
        let mut declaration = Declaration {
            common: self.content(json),
            branches: BRANCH_KEYS.map(|name| self.branch(&json[name])),
            model: self.node(&json["model"]).as_table().cloned(),
            hooks: items(&json["hooks"]).len(),
            is_complete: true,
            ..Declaration::default()
        };
        let ids: Vec<&str> = match &json["optionOrder"] {
            Json::Null => members(&json["options"]).map(|(id, _)| id.as_str()).collect(),
            order => items(order).iter().filter_map(Json::as_str).collect(),
        };
        for id in ids {
            declaration.add_option(self.option(id, &json["options"][id]));
        }
        declaration
    }

    fn branch(&self, json: &Json) -> Option<Branch<Content>> {
        match json {
            Json::Object(_) => Some(Branch::Own(self.span, Box::new(self.content(json)))),
            Json::String(word) if word == "off" => Some(Branch::Off(self.span)),
            Json::String(_) => Some(Branch::Same),
            _ => None,
        }
    }

    fn content(&self, json: &Json) -> Content {
        let mut content = Content::default();
        if let Node::Table(table) = self.node(json) {
            content.read_cadence(&table);
        }
        // An anchor holds its slot under `content`.
        let own = SLOTS.map(|name| (name.to_owned(), json[name].get("content").unwrap_or(&json[name])));
        let custom = members(&json["steering_sources"])
            .map(|(source, settings)| (format!("steering_sources.{source}"), &settings["custom"]["steering"]));
        for (name, slot) in own.into_iter().chain(custom).filter(|(_, slot)| !slot.is_null()) {
            content.slots.insert(name, Slot { key: self.span, sources: slot.is_object().then(|| self.sources(slot)) });
        }
        for (id, field) in members(&json["fields"]) {
            if let Some(index) = self.registry.index_of(id) {
                content.fields.insert(index, FieldEntry { key: self.span, text: self.text(&field["value"]) });
            }
        }
        content
    }

    fn sources(&self, slot: &Json) -> Vec<SlotSource> {
        let parts = slot["parts"].as_array().map_or(std::slice::from_ref(slot), Vec::as_slice);
        let mut sources = Vec::new();
        for part in parts.iter().filter(|part| part.is_object()) {
            let gate = |key: &str, keeps_if| Some(Gate { option: self.text(&part[key])?, keeps_if });
            sources.push(SlotSource {
                text: self.text(&part["text"]),
                gate: gate("when", true).or(gate("unless", false)),
            });
        }
        sources
    }

    fn option(&self, id: &str, json: &Json) -> RecipeOption {
        let patch = |patch: &Json| {
            Some(Patch {
                target: self.text(&patch["slot"])?,
                action: Action::from_word(patch["action"].as_str()?),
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

pub fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn members(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}
