//! The exported schemas agree with the checks that they are made from.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use promptls_lint::syntax::{self, Node};
use promptls_lint::{Analysis, Settings, Workspace, shape};
use promptls_schemas::export::json_schema;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, files_under, repository};

#[test]
fn the_schemas_accept_every_valid_fixture() {
    let mut judge = Judge::default();
    judge.judge(&repository().join("fixtures"));
    assert!(judge.accepted > 10);
    let suites = files_under(&repository().join("tests/conformance"));
    for suite in suites.iter().filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
        for case in serde_json::from_slice::<Vec<Value>>(&fs::read(suite).unwrap()).unwrap() {
            let files =
                case["files"].as_object().unwrap().iter().map(|(path, text)| (path.as_str(), text.as_str().unwrap()));
            judge.judge(&Sandbox::with(&files.collect::<Vec<_>>()).root);
        }
    }
    judge.judge(&Sandbox::with(&[("promptls.toml", include_str!("frozen/promptls-1.toml"))]).root);
    println!("{} files accepted", judge.accepted);
}

#[test]
fn the_schemas_refuse_what_the_host_refuses() {
    let is_valid =
        |kind: &str, file: Value| jsonschema::is_valid(&Sandbox::with(&[]).json(&format!("schema {kind}")), &file);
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
        let workspace =
            Workspace::new(Settings { working_dir: home.into(), user_home: Some(home.into()), ..Settings::default() });
        let analysis = Analysis::run(&workspace, &[home.into()]);
        let has_error = |file| analysis.findings.iter().any(|finding| finding.span.file == file && finding.is_error());
        for &(file, kind) in analysis.checked.iter().filter(|(file, _)| !has_error(*file)) {
            let compile = || json_schema(kind).map(|schema| jsonschema::validator_for(&schema).unwrap());
            let (document, validator) =
                (workspace.document(file), self.validators.entry(kind.id).or_insert_with(compile));
            if let Some(validator) = validator.as_ref().filter(|_| shape::check_file(&document, kind).is_empty()) {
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
