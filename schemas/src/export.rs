//! JSON Schemas, made from the shape tables, for editors and validators that do not run promptls.

use serde_json::{Map, Value, json};

use crate::kiki::registry;
use crate::shape::{Blank, Key, MAX_SAFE_INTEGER, Meaning, Shape, Table, Text, Unknown};
use crate::{FileKind, Syntax};

/// The schema of a file's TOML, YAML or frontmatter, if it has any. It cannot see what depends on other values.
pub fn json_schema(kind: &FileKind) -> Option<Value> {
    if kind.syntax == Syntax::Text || matches!(kind.shape, Shape::Any) {
        return None;
    }
    let mut exporter = Exporter::default();
    let root = match kind.shape {
        Shape::Table(table) => exporter.table(table),
        other => exporter.shape(&other, "root"),
    };
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": kind.id });
    members(&mut schema).extend(root.as_object().cloned().unwrap_or_default());
    if !exporter.definitions.is_empty() {
        schema["definitions"] = exporter.definitions.into();
    }
    Some(schema)
}

#[derive(Default)]
struct Exporter {
    definitions: Map<String, Value>,
}

impl Exporter {
    /// `name` is the nearest key, after which a table's definition is named.
    fn shape(&mut self, shape: &Shape, name: &str) -> Value {
        match *shape {
            Shape::Any => json!({}),
            Shape::Bool => json!({ "type": "boolean" }),
            Shape::False => json!({ "const": false }),
            Shape::Text(shape) => text(&shape),
            Shape::Words(words) => json!({ "enum": words }),
            Shape::Number { min, max, whole } => {
                let bound = |value: f64| (value.abs() < MAX_SAFE_INTEGER).then(|| number(value));
                let schema = json!({ "type": if whole { "integer" } else { "number" } });
                with(schema, [("minimum", bound(min)), ("maximum", bound(max))])
            }
            Shape::List { item, min, max } => with(
                json!({ "type": "array", "items": self.shape(item, name) }),
                [("minItems", (min > 0).then(|| min.into())), ("maxItems", (max < usize::MAX).then(|| max.into()))],
            ),
            Shape::CommaList(item) => json!({ "type": ["array", "string"], "items": self.shape(item, name) }),
            // The ids are offered, and others allowed, since a newer Kiki has more.
            Shape::Map { key, value } if key.meaning == Some(Meaning::FieldId) => {
                let value = self.shape(value, name);
                let described =
                    |field: &registry::Field| with(value.clone(), [("description", Some(field.summary.into()))]);
                let ids: Value = registry::fields().map(|field| (field.id, described(field))).collect();
                self.define(name, json!({ "type": "object", "properties": ids, "additionalProperties": value }))
            }
            Shape::Map { key, value } => with(
                json!({ "type": "object", "additionalProperties": self.shape(value, name) }),
                [("propertyNames", (key.pattern.is_some() || key.blank != Blank::Allowed).then(|| text(&key)))],
            ),
            Shape::Table(table) => {
                let schema = self.table(table);
                self.define(name, schema)
            }
            Shape::OneOf(shapes) => {
                json!({ "anyOf": shapes.iter().map(|shape| self.shape(shape, name)).collect::<Value>() })
            }
        }
    }

    /// Equal schemas share one definition.
    fn define(&mut self, name: &str, schema: Value) -> Value {
        if let Some((known, _)) = self.definitions.iter().find(|(_, known)| **known == schema) {
            return pointer(known);
        }
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        let name = names.find(|name| !self.definitions.contains_key(name)).expect("the names never run out");
        self.definitions.insert(name.clone(), schema);
        pointer(&name)
    }

    fn table(&mut self, table: &Table) -> Value {
        let (mut properties, mut patterns, mut required) = (Map::new(), Map::new(), Vec::new());
        for key in table.keys() {
            let schema = self.key(key);
            let has_twin = table.camel_case && key.name.contains('_');
            if has_twin {
                patterns.insert(either_case(key.name), schema.clone());
            }
            required.extend((key.required && !has_twin).then_some(key.name));
            properties.insert(key.name.to_owned(), schema);
        }
        let is_closed = table.unknown == Unknown::Refused;
        let while_empty = table.foreign.iter().filter(|foreign| is_closed && foreign.nullable);
        properties.extend(
            while_empty
                .map(|foreign| (foreign.name.to_owned(), json!({ "type": "null", "description": foreign.advice }))),
        );
        with(
            json!({ "type": "object", "properties": properties }),
            [
                ("patternProperties", (!patterns.is_empty()).then(|| patterns.into())),
                ("required", (!required.is_empty()).then(|| required.into())),
                ("additionalProperties", is_closed.then(|| false.into())),
            ],
        )
    }

    fn key(&mut self, key: &Key) -> Value {
        let mut schema = self.shape(&key.shape, key.name);
        if key.trimmed {
            schema = json!({ "anyOf": [schema, { "type": "string", "pattern": "^\\s|\\s$" }] });
        }
        let schema = match schema {
            schema if key.nullable => json!({ "anyOf": [schema, { "type": "null" }] }),
            // Draft 7 ignores what stands beside a reference.
            schema if schema.get("$ref").is_some() => json!({ "allOf": [schema] }),
            schema => schema,
        };
        with(schema, [("description", (!key.doc.is_empty()).then(|| key.doc.into()))])
    }
}

fn text(shape: &Text) -> Value {
    let pattern = match (shape.pattern, shape.blank) {
        // The host trims the string before it tests it.
        (Some(pattern), Blank::NotBlank) => Some(format!("{}|^\\s|\\s$", pattern.regex)),
        (Some(pattern), _) => Some(pattern.regex.to_owned()),
        (None, Blank::NotBlank) => Some("\\S".to_owned()),
        (None, _) => None,
    };
    let least = (shape.blank == Blank::NotEmpty).then(|| 1.into());
    with(json!({ "type": "string" }), [("minLength", least), ("pattern", pattern.map(Value::from))])
}

/// A pattern for `snake` with any of its `_x` spelt `X`.
fn either_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    let either = |word: &str| format!("(_{}|{}){}", &word[..1], word[..1].to_uppercase(), &word[1..]);
    format!("^{first}{}$", words.map(either).collect::<String>())
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}

fn pointer(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn with<const N: usize>(mut schema: Value, more: [(&str, Option<Value>); N]) -> Value {
    members(&mut schema).extend(more.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    schema
}

fn members(schema: &mut Value) -> &mut Map<String, Value> {
    schema.as_object_mut().expect("every schema here is an object")
}
