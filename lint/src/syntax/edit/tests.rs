use promptls_schemas::Syntax::{self, Toml};
use promptls_schemas::YamlDialect;
use serde_json::json;

use super::{Editor, Step};
use crate::{Document, Edit};

const YAML: Syntax = Syntax::Yaml(YamlDialect::PyYaml);
const FRONTMATTER: Syntax = Syntax::Frontmatter(YamlDialect::JsYaml);

/// The text after the edits, which must parse.
#[track_caller]
fn edited(syntax: Syntax, text: &str, build: impl Fn(&Editor) -> Option<Vec<Edit>>) -> String {
    let document = Document::of(text);
    let edits = build(&Editor::new(&document, syntax)).expect("no edit");
    let mut result = text.to_owned();
    for edit in edits.iter().rev() {
        result.replace_range(edit.span.range(), &edit.text);
    }
    assert!(crate::syntax::parse(&Document::of(&result), syntax).errors.is_empty(), "{result}");
    result
}

#[test]
fn a_toml_key_joins_its_table_in_the_form_that_it_has() {
    let set = |text| edited(Toml, text, |editor| editor.set(&["a", "b", "c.d"], &json!("v")));
    assert_eq!(set(""), "[a.b]\n\"c.d\" = \"v\"\n");
    assert_eq!(set("[a.b] # why\n\n[z]\n"), "[a.b] # why\n\"c.d\" = \"v\"\n\n[z]\n");
    assert_eq!(set("[a]\nx = 1 # one\n# z\n[z]\n"), "[a]\nx = 1 # one\n\n[a.b]\n\"c.d\" = \"v\"\n# z\n[z]\n");
    assert_eq!(set("[a]\nb.x = 1"), "[a]\nb.x = 1\nb.\"c.d\" = \"v\"\n");
    assert_eq!(set("a = { x = 1 }\n"), "a = { x = 1, b.\"c.d\" = \"v\" }\n");
    assert_eq!(set("[a.b.x]\n"), "[a.b.x]\n\n[a.b]\n\"c.d\" = \"v\"\n");
    assert_eq!(set("[a.b]\n'c.d' = 1 # old\n"), "[a.b]\n'c.d' = \"v\" # old\n");
}

#[test]
fn a_top_level_toml_key_goes_above_the_first_header() {
    let set = |text| edited(Toml, text, |editor| editor.set(&["k"], &json!(1)));
    assert_eq!(set("# file\n\n# table\n[a]\n"), "# file\n\nk = 1\n\n# table\n[a]\n");
    assert_eq!(set("\u{feff}[a]\n"), "\u{feff}k = 1\n\n[a]\n");
}

#[test]
fn a_toml_entry_moves_with_its_comments() {
    let text = "x = 1\n[t]\n# why\nk = 2 # two\ny = 3\n";
    assert_eq!(edited(Toml, text, |it| it.move_to(&["t", "k"], &["k"])), "x = 1\n# why\nk = 2 # two\n[t]\ny = 3\n");
    let rename = |text| edited(Toml, text, |editor| editor.move_to(&["a"], &["b", "c"]));
    assert_eq!(rename("[a]\nx = 1\n[a.d]\ny = 2\n"), "[b.c]\nx = 1\n[b.c.d]\ny = 2\n");
    assert_eq!(rename("[a]\nx = 1\n[b.c]\ny = 2\n"), "[b.c]\ny = 2\nx = 1\n");
    assert_eq!(rename("a = { x = 1 }\n[b.c]\n"), "[b.c]\nx = 1\n");
}

#[test]
fn removal_leaves_the_rest_as_it_was() {
    assert_eq!(edited(Toml, "[a]\nx = 1\n# c\n[b]\n[a.d]\n", |editor| editor.remove(&["a"])), "# c\n[b]\n");
    assert_eq!(edited(Toml, "a = { x = 1, y = 2 }", |editor| editor.remove(&["a", "y"])), "a = { x = 1 }");
    let first = [Step::Key("a"), Step::Index(0)];
    assert_eq!(edited(Toml, "a = [\n  1,\n  2, # two\n]", |editor| editor.remove(&first)), "a = [\n  2, # two\n]");
    assert_eq!(edited(YAML, "a:\n- x\n- y\n", |editor| editor.remove(&first)), "a:\n- y\n");
    assert_eq!(edited(YAML, "a:\n  b: |\n    x\nc: 1\n", |editor| editor.remove(&["a", "b"])), "a: {}\nc: 1\n");
    let key = [Step::Index(0), Step::Key("a")];
    assert_eq!(edited(YAML, "- a: 1\n  b: 2\n", |editor| editor.remove(&key)), "- b: 2\n");
}

#[test]
fn a_list_grows_in_its_own_style() {
    let append = |syntax, text| edited(syntax, text, |editor| editor.append(&["a"], &json!("n")));
    assert_eq!(append(Toml, "a = []"), "a = [\"n\"]");
    assert_eq!(append(Toml, "a = [\n  'x', # c\n]"), "a = [\n  'x', # c\n  \"n\",\n]");
    assert_eq!(append(Toml, "a = [\n  'x' # c\n]"), "a = [\n  'x', # c\n  \"n\"\n]");
    assert_eq!(append(YAML, "a:\n  - x # c\nb: 1\n"), "a:\n  - x # c\n  - n\nb: 1\n");
    assert_eq!(append(YAML, "a: [x]\n"), "a: [x, n]\n");
    assert_eq!(append(YAML, "a:\nb: 1\n"), "a:\n  - n\nb: 1\n");
    assert_eq!(append(Syntax::Json, "{\n  \"b\": 1\n}"), "{\n  \"b\": 1,\n  \"a\": [\"n\"]\n}");
}

#[test]
fn a_yaml_key_gets_its_mappings_and_its_frontmatter() {
    let set = |text| edited(FRONTMATTER, text, |editor| editor.set(&["a", "b"], &json!("x\ny")));
    assert_eq!(set("Body\n"), "---\na:\n  b: |-\n    x\n    y\n---\nBody\n");
    assert_eq!(set("---\n---\nBody"), "---\na:\n  b: |-\n    x\n    y\n---\nBody");
    assert_eq!(set("---\na: {} # c\n---\n"), "---\na: # c\n  b: |-\n    x\n    y\n---\n");
    assert_eq!(set("---\na: { c: 1 }\n---\n"), "---\na: { c: 1, b: \"x\\ny\" }\n---\n");
    assert_eq!(set("---\na:\n    b: old # c\nd: 1\n---\n"), "---\na:\n    b: |- # c\n      x\n      y\nd: 1\n---\n");
}

#[test]
fn a_yaml_entry_moves_with_its_comments() {
    let down = |text| edited(YAML, text, |editor| editor.move_to(&["k"], &["a", "k"]));
    assert_eq!(down("a:\n  x: 1\n# why\nk: |\n  text\n"), "a:\n  x: 1\n  # why\n  k: |\n    text\n");
    assert_eq!(down("k:\n  y: 2\na:\n  k:\n    x: 1\n"), "a:\n  k:\n    x: 1\n    y: 2\n");
    assert_eq!(edited(YAML, "a:\n  k: 1\n", |it| it.move_to(&["a", "k"], &["a", "b", "k"])), "a:\n  b:\n    k: 1\n");
}

#[test]
fn what_an_anchor_shares_is_not_edited() {
    let document = Document::of("a: &x\n  k: 1\nb: *x\nc:\n  <<: *x\n");
    let editor = Editor::new(&document, YAML);
    for table in ["a", "b", "c"] {
        assert_eq!(editor.set(&[table, "k"], &json!(2)), None, "{table}");
    }
}

#[test]
fn a_span_gives_its_path() {
    let document = Document::of("[[a]]\n[[a]]\nk = 1\n");
    let path = Editor::new(&document, Toml).path_to(document.span(12..13));
    assert_eq!(path, Some(vec![Step::Key("a"), Step::Index(1), Step::Key("k")]));
}
