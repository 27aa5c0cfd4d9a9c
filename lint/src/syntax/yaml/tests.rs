use promptls_schemas::YamlDialect::{self, JsYaml, PyYaml};

use crate::Document;
use crate::syntax::Node;

fn type_of(node: &Node) -> &'static str {
    match node {
        Node::Null(_) => "null",
        Node::Bool(..) => "bool",
        Node::Integer(..) => "int",
        Node::Float(..) => "float",
        Node::Date(_) => "date",
        Node::Text(_) => "text",
        Node::List(..) => "list",
        Node::Table(_) => "table",
        Node::Broken(_) => "broken",
    }
}

/// The top-level keys as `key=type` words, and the lines of the errors.
fn outline(text: &str, dialect: YamlDialect) -> (String, Vec<usize>) {
    let document = Document::of(text);
    let parsed = super::parse(&document, 0..text.len(), dialect);
    let table = parsed.table();
    let words: Vec<_> =
        table.entries.iter().map(|entry| format!("{}={}", &*entry.key, type_of(&entry.value))).collect();
    (words.join(" "), parsed.errors.iter().map(|error| document.line_index(error.span.start()) + 1).collect())
}

#[test]
fn scalars_are_typed_as_each_library_types_them() {
    let cases = [
        (JsYaml, "bool", "true False"),
        (JsYaml, "int", "017 1_000 0x10 0o17 0b11 -3"),
        (JsYaml, "float", "1e3 1.0 .5 -.inf"),
        (JsYaml, "date", "2026-03-14 2026-3-4T1:00:00Z"),
        (JsYaml, "text", "yes off 32k 32,000 1:30 1.2.3 . -.5 1_"),
        (PyYaml, "bool", "yes OFF True"),
        (PyYaml, "int", "7 -7 012 0x1F 0b1 1_000 12:30 0"),
        (PyYaml, "float", "1.5 1. .5 1.0e+3 .inf .nan 1:30.5"),
        (PyYaml, "date", "2026-01-02"),
        (PyYaml, "text", "y n 1e3 1.0e3 0o17 089 -.5 1.2.3 0:30 12:60 2026-1-2"),
    ];
    for (dialect, expected, scalars) in cases {
        for scalar in scalars.split(' ') {
            assert_eq!(outline(&format!("a: {scalar}"), dialect).0, format!("a={expected}"), "{scalar} in {dialect:?}");
        }
    }
}

#[test]
fn a_broken_line_costs_only_itself() {
    let broken = "b=broken ";
    let cases = [
        ("desc", ""),
        ("b：中文", ""),
        ("b: x: y", broken),
        ("b: \"x", broken),
        ("b: [x, y", broken),
        ("b: *", broken),
        ("b: [x] [y]", broken),
    ];
    for (line, kept) in cases {
        for dialect in [JsYaml, PyYaml] {
            let text = format!("a: 1\n{line}\nc: 3\nd:\n  - x\n");
            assert_eq!(outline(&text, dialect), (format!("a=int {kept}c=int d=list"), vec![2]), "{line}");
        }
    }
    assert_eq!(outline("a：1\nb: 2\nc: 3", JsYaml), ("b=int c=int".to_owned(), vec![1]));
    assert_eq!(outline("a: 1\nb\n  x: 1\n  y: 2\nc: 3", JsYaml), ("a=int c=int".to_owned(), vec![2]));
}

#[test]
fn dialects_differ_on_duplicates_and_tabs() {
    assert_eq!(outline("a: 1\na: x", JsYaml), ("a=int".to_owned(), vec![2]));
    assert_eq!(outline("a: 1\na: x", PyYaml), ("a=text".to_owned(), vec![]));
    assert_eq!(outline("a: 1\t\nb: '\t' #\t", JsYaml).1, [0; 0]);
    assert_eq!(outline("b: '\t' #\t\na: 1\t", PyYaml).1, [2]);
}

#[test]
fn an_explicit_key_beats_a_merged_one() {
    assert_eq!(outline("x: &x {a: 1, b: 1}\n<<: *x\na: text", JsYaml).0, "x=table a=text b=int");
}

#[test]
fn offsets_in_decoded_strings_map_back() {
    for written in [
        "\"中\\t\\u4e2d\n  ${x}\"",
        "'it''s\r\n\r\n  ${x}'",
        "|\r\n  a\r\n    ${x}\r\n",
        ">-\n  a\n\n  b\n  ${x}",
        "a\n  ${x} b",
    ] {
        let document = Document::of(&format!("a: {written}"));
        let table = super::parse(&document, 0..document.text.len(), JsYaml).table();
        let text = table.text("a").unwrap();
        let start = text.find("${x}").unwrap();
        assert_eq!(document.slice(text.span_of(start..start + 4)), "${x}", "{written}");
        assert!(!text.contains('\r'));
    }
}

#[test]
fn verdicts_follow_the_libraries_where_they_leave_the_standard() {
    let cases = [
        ("a: \"x\"#c\nb: [1]#c", true, true),
        ("a: [version?]", true, false),
        ("a: [b, -]", false, true),
        ("a: [\n\tb,\n\t{c: 1,\n\t\td: 2}\n\t]", true, false),
        ("a:\r\n  b: [\r\n  \tc\r\n  ]", true, false),
        ("a:\n  - [\n\tb\n \t ]", true, false),
        ("a: [b]\nc:\n\t- d\n\t- e: 1\n\tf: 1", false, false),
        ("a: \"\\ud83d \\ude00\"", true, true),
        ("a:\n  - =", true, false),
        ("a: &名 x", true, false),
        ("a: 'x\u{92}y'", true, false),
        ("a: x\u{92}y", false, false),
        ("a: 1\n: b", false, false),
    ];
    for (text, js_yaml, py_yaml) in cases {
        assert_eq!([JsYaml, PyYaml].map(|dialect| outline(text, dialect).1.is_empty()), [js_yaml, py_yaml], "{text}");
    }
}

#[test]
fn a_blanked_wide_character_leaves_spans_on_boundaries() {
    assert_eq!(outline("n: 1\nd[e: |2+\n\u{feff}   a", PyYaml).1, [3]);
}

#[test]
fn what_the_libraries_accept_against_the_standard_is_no_error() {
    assert_eq!(outline("a: {b:[c]}\nd: 1", JsYaml), ("a=broken d=int".to_owned(), vec![]));
    assert_eq!(outline("a: 1\nb:\n|\n  text\nc: 1", PyYaml), ("a=int b=text c=int".to_owned(), vec![]));
    assert_eq!(outline("a: 1\n&b: x", PyYaml).1, [0; 0]);
}

#[test]
fn python_forgives_an_anchor_as_the_first_key_and_a_comment_after_a_header() {
    assert_eq!(outline("&a: x\nb: 1", PyYaml).1, [0; 0]);
    assert_eq!(outline("a:\n| # c\n  text\nb: 1", PyYaml), ("a=text b=int".to_owned(), vec![]));
}

#[test]
fn a_quote_that_the_next_key_closes_is_a_warning_for_js_yaml_alone() {
    for text in ["a: \"中\nb: 1\n\"c\": 2", "a: \"中\r\n\"c\": 2\r\n", "a:\n  b: \"x\n\"c\": 2"] {
        let document = Document::of(text);
        let parsed = super::parse(&document, 0..text.len(), JsYaml);
        let keys: Vec<_> = parsed.table().entries.iter().map(|entry| entry.key.to_string()).collect();
        assert_eq!(keys, ["a", "c\""], "{text}");
        let warned: Vec<_> = parsed.warnings.iter().map(|warning| (warning.span.start(), warning.is_error())).collect();
        assert_eq!((parsed.errors.len(), warned), (0, vec![(text.find('"').unwrap(), false)]), "{text}");
        assert_eq!(outline(text, PyYaml).1.len(), 1, "{text}");
    }
    let twice = Document::of("a: \"x\n中中\"b:\n  k:\"y\n\"c\": 1");
    let parsed = super::parse(&twice, 0..twice.text.len(), JsYaml);
    assert_eq!(parsed.warnings.iter().map(|warning| twice.slice(warning.span)).collect::<Vec<_>>(), ["\""]);

    assert_eq!(outline("a: \"x\nb: \"y\"\nc: 1", JsYaml), ("a=broken b=text c=int".to_owned(), vec![1]));
}

#[test]
fn a_key_that_is_indented_too_little_is_one_error() {
    let text = "a:\n  b: 1\nc: x\n  d:\n    e: 1\n\n  f:\n    - g\n  h: []\ni: 1";
    for dialect in [JsYaml, PyYaml] {
        assert_eq!(outline(text, dialect), ("a=table c=text i=int".to_owned(), vec![4]));
    }
}

#[test]
fn forgiving_without_end_stops_at_a_limit_and_gives_no_error() {
    for text in
        [format!("a: \"{}\"", "\\ud83d ".repeat(100_000)), format!("a:\n  - [b\n{}  ]", " \tb\n".repeat(100_000))]
    {
        let parsed = super::parse(&Document::of(&text), 0..text.len(), JsYaml);
        assert_eq!(parsed.errors.iter().map(|error| error.is_limit).collect::<Vec<_>>(), [true]);
    }
}

#[test]
fn only_the_half_character_in_a_string_is_replaced() {
    let document = Document::of(r#"a: "\ud83d\ude00 \\ud83d \ud83d""#);
    let table = super::parse(&document, 0..document.text.len(), JsYaml).table();
    assert_eq!(table.text("a").unwrap().value, "😀 \\ud83d \u{fffd}");
}
