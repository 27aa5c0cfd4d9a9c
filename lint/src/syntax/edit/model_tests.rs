//! Every edit at every place of some awkward files, against the same edit on plain data.

use promptls_schemas::{Syntax, YamlDialect};
use serde_json::{Value, json};

use super::{Editor, Step};
use crate::syntax::{self, Node};
use crate::{Document, Edit};

const TOML: &[&str] = &[
    "# c1\ntop = 1 # c2\nd.x = 1\nd.y.z = 'a'\n\n# c3\n[a]\n  k = \"\"\"\n# text\n\"\"\" # c4\n  l = [\n 1, # c5\n 2\n]\n[b.c]\n[a.e]\nm = 2",
    "i = { p = 1, q.r = 2, s = { t = [] }, q.u = [{ v = 1 }] }\n[[w]]\nn = 1\n[w.x]\no = 1\n[[w]] # c1\n",
    "\u{feff}[a.b.c]\r\nk = '中' # c1\r\n[a]\r\nx = {}\r\n",
];

const YAML: &[&str] = &[
    "# c1\ntop: 1 # c2\na:\n    # c3\n    k: |\n      # text\n      more\n\n    l:\n    - x # c4\n    - n: 1\n      o: [1, 2]\n    e:\nb: {p: 1, q: {}}\nz: one\n  two",
    "w:\r\n  - v: '中'\r\n  -\r\n    u: >-\r\n      a\r\n      b\r\nf: [\r\n  1, # c1\r\n  2\r\n  ]\r\ng: ~ # c2\r\n",
];

const JSON: &str = "{\n  \"a\": {\"k\": [1, {\"n\": null}], \"e\": {}},\n  \"b\": [\n    \"x\"\n  ]\n}";

fn data(node: &Node) -> Value {
    match node {
        Node::Table(table) => table.entries.iter().map(|entry| (entry.key.to_string(), data(&entry.value))).collect(),
        Node::List(_, items) => items.iter().map(data).collect(),
        Node::Text(text) => text.replace("\r\n", "\n").into(),
        other => other.as_number().map(|number| number as i64).into(),
    }
}

fn paths<'a>(value: &'a Value, path: Vec<Step<'a>>, all: &mut Vec<Vec<Step<'a>>>) {
    for (key, child) in value.as_object().into_iter().flatten() {
        paths(child, [&path[..], &[Step::Key(key)]].concat(), all);
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        paths(child, [&path[..], &[Step::Index(index)]].concat(), all);
    }
    all.push(path);
}

fn at<'a>(value: &'a mut Value, path: &[Step]) -> &'a mut Value {
    path.iter().fold(value, |value, step| match *step {
        Step::Key(key) => &mut value[key],
        Step::Index(index) => &mut value[index],
    })
}

fn take(value: &mut Value, path: &[Step]) -> Value {
    let (last, above) = path.split_last().unwrap();
    match *last {
        Step::Key(key) => at(value, above).as_object_mut().unwrap().remove(key).unwrap(),
        Step::Index(index) => at(value, above).as_array_mut().unwrap().remove(index),
    }
}

/// A table that only a deeper header or a dotted key made goes with its last entry.
fn without_empty_tables(value: &Value) -> Value {
    match value {
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| (key.clone(), without_empty_tables(value)));
            entries.filter(|(_, value)| *value != json!({}) && *value != json!([])).collect()
        }
        Value::Array(items) => items.iter().map(without_empty_tables).collect(),
        other => other.clone(),
    }
}

struct Trial<'a> {
    document: &'a Document,
    syntax: Syntax,
    made: usize,
    wrong: Vec<String>,
}

impl Trial<'_> {
    fn check(&mut self, what: String, edits: Option<Vec<Edit>>, change: impl FnOnce(&mut Value)) {
        let Some(mut edits) = edits else { return };
        edits.sort_by_key(|edit| edit.span);
        let mut text = self.document.text.to_string();
        for edit in edits.iter().rev() {
            text.replace_range(edit.span.range(), &edit.text);
        }
        let mut expected = data(&syntax::parse(self.document, self.syntax).root);
        change(&mut expected);
        let edited = Document::of(&text);
        let parsed = syntax::parse(&edited, self.syntax);
        let comments = |text: &str| text.matches("# c").count();
        let keeps_comments =
            !what.starts_with("add") && !what.starts_with("move") || comments(&text) == comments(&self.document.text);
        self.made += 1;
        if !parsed.errors.is_empty()
            || !keeps_comments
            || without_empty_tables(&data(&parsed.root)) != without_empty_tables(&expected)
        {
            self.wrong.push(format!("{what}: {text:?}"));
        }
    }
}

fn try_everything(text: &str, syntax: Syntax) -> Vec<String> {
    let document = Document::of(text);
    let (editor, mut all) = (Editor::new(&document, syntax), Vec::new());
    let original = data(&syntax::parse(&document, syntax).root);
    paths(&original, Vec::new(), &mut all);
    let mut trial = Trial { document: &document, syntax, made: 0, wrong: Vec::new() };
    for path in &all {
        let below = |keys: &[&'static str]| {
            path.iter().copied().chain(keys.iter().map(|&key| Step::Key(key))).collect::<Vec<_>>()
        };
        for new in [json!("a: \"b\"\n# 中"), json!({ "j": [1] })] {
            trial.check(format!("set {path:?}"), editor.set(path, &new), |root| *at(root, path) = new.clone());
            trial.check(format!("add item {path:?}"), editor.append(path, &new), |root| match at(root, path) {
                Value::Array(items) => items.push(new.clone()),
                null => *null = json!([new]),
            });
            for to in [below(&["new"]), below(&["new", "a.b"])] {
                trial.check(format!("add {to:?}"), editor.set(&to, &new), |root| *at(root, &to) = new.clone());
            }
        }
        trial.check(format!("remove {path:?}"), editor.remove(path), |root| drop(take(root, path)));
        for from in &all {
            for to in [below(&["new"]), below(&["new", "a.b"]), path.clone()] {
                trial.check(format!("move {from:?} to {to:?}"), editor.move_to(from, &to), |root| {
                    let moved = take(root, from);
                    merge(at(root, &to), moved);
                });
            }
        }
    }
    assert!(trial.made > 4 * all.len(), "only {} edits were made", trial.made);
    trial.wrong
}

fn merge(target: &mut Value, moved: Value) {
    match moved {
        Value::Object(entries) if target.is_object() => {
            for (key, value) in entries {
                merge(&mut target[key], value);
            }
        }
        other => *target = other,
    }
}

#[test]
fn an_edit_changes_the_data_as_asked_or_is_refused() {
    let mut wrong = try_everything(JSON, Syntax::Json);
    for text in TOML {
        wrong.extend(try_everything(text, Syntax::Toml));
    }
    for text in YAML {
        wrong.extend(try_everything(text, Syntax::Yaml(YamlDialect::PyYaml)));
        wrong.extend(try_everything(&format!("---\n{text}\n---\n  Body\n"), Syntax::Frontmatter(YamlDialect::JsYaml)));
    }
    assert!(wrong.is_empty(), "{} edits are wrong:\n{}", wrong.len(), wrong.join("\n"));
}
