//! The exported schemas agree with the checks that they are made from.

use std::collections::HashMap;
use std::path::Path;

use promptls_lint::syntax::{self, Node};
use promptls_lint::{Analysis, shape};
use promptls_schemas::export::json_schema;
use serde_json::{Value, json};

use crate::support::case::{self, Case};
use crate::support::{Tree, repository, workspace};

#[test]
fn the_schemas_accept_every_valid_fixture() {
    let mut judge = Judge::default();
    judge.judge(&repository().join("fixtures"));
    assert!(judge.accepted > 10);
    for path in case::paths() {
        judge.judge(&Case::read(&path).tree().root);
    }
    judge.judge(&Tree::new(&[("promptls.toml", include_str!("frozen/promptls-1.toml"))]).root);
    assert!(judge.accepted > 100, "only {} files were validated", judge.accepted);
}

#[test]
fn the_schemas_refuse_what_the_host_refuses() {
    let is_valid =
        |kind: &str, file: Value| jsonschema::is_valid(&Tree::new(&[]).json(&format!("schema {kind}")), &file);
    assert!(is_valid("kiki-overrides", json!({ "schema_version": 1, "fields": { "system.coding": "x" } })));
    assert!(!is_valid("kiki-overrides", json!({ "schema_version": 2, "fields": {} })));
    assert!(!is_valid("kiki-overrides", json!({ "schema_version": 1 })));
    assert!(!is_valid("kiki-config", json!({ "models": { "a": { "promptOverrides": { "file": [] } } } })));
    assert!(!is_valid("promptls", json!({ "rules": { "unknown-field": "loud" } })));
}

#[derive(Default)]
struct Judge {
    validators: HashMap<&'static str, Option<jsonschema::Validator>>,
    accepted: usize,
}

impl Judge {
    /// Validates each file under `home` in which promptls finds no error, and no fault of shape.
    fn judge(&mut self, home: &Path) {
        let workspace = workspace(home, home);
        let analysis = Analysis::run(&workspace, &[home.into()]);
        let has_error = |file| analysis.findings.iter().any(|finding| finding.span.file == file && finding.is_error());
        for &(file, kind) in analysis.checked.iter().filter(|(file, _)| !has_error(*file)) {
            let compile = || json_schema(kind).map(|schema| jsonschema::validator_for(&schema).unwrap());
            let (document, validator) =
                (workspace.document(file), self.validators.entry(kind.id).or_insert_with(compile));
            if let Some(validator) = validator
                && shape::verdict(&document, kind).faults.is_empty()
            {
                let value = as_json(&syntax::parse(&document, kind.syntax).root);
                validator.validate(&value).unwrap_or_else(|error| panic!("{}: {error}\n{}", kind.id, document.text));
                self.accepted += 1;
            }
        }
    }
}

fn as_json(node: &Node) -> Value {
    match node {
        Node::Null(_) | Node::Broken(_) | Node::Date(_) => Value::Null,
        Node::Bool(_, value) => json!(value),
        Node::Integer(_, value) => json!(value),
        Node::Float(_, value) => json!(value),
        Node::Text(text) => json!(**text),
        Node::List(_, items) => items.iter().map(as_json).collect(),
        Node::Table(table) => table.entries.iter().map(|entry| (&*entry.key, as_json(&entry.value))).collect(),
    }
}
