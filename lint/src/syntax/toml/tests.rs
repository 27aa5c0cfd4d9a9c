use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Document;
use crate::syntax::Node;

/// The tree as `path=value` words, and the lines of its errors.
fn outline(text: &str) -> (String, Vec<usize>) {
    fn visit(node: &Node, path: &str, words: &mut Vec<String>) {
        match node {
            Node::Table(table) => {
                table.entries.iter().for_each(|entry| visit(&entry.value, &format!("{path}/{}", &*entry.key), words));
            }
            Node::List(_, items) => items.iter().for_each(|item| visit(item, path, words)),
            Node::Text(text) => words.push(format!("{path}={}", &**text)),
            Node::Integer(_, value) => words.push(format!("{path}={value}")),
            _ => words.push(format!("{path}=?")),
        }
    }
    let document = Document::of(text);
    let (parsed, mut words) = (super::parse(&document), Vec::new());
    visit(&parsed.root, "", &mut words);
    (words.join(" "), parsed.errors.iter().map(|error| document.line_index(error.span.start()) + 1).collect())
}

#[test]
fn a_broken_line_costs_only_itself() {
    for (line, kept) in
        [("sys", ""), ("\"system.la", ""), ("b = ", "/b=? "), ("b = \"x", "/b=? "), ("b = “x”", "/b=? ")]
    {
        assert_eq!(outline(&format!("a = 1\n{line}\nc = 3\n")), (format!("/a=1 {kept}/c=3"), vec![2]), "{line}");
    }
}

#[test]
fn an_unclosed_value_does_not_swallow_the_file() {
    for value in ["[", "[\"x\",\n  \"y\",", "{ x = 1", "\"\"\"\nSome prose.\nMore.", "[\"x]"] {
        let text = format!("a = {value}\n\n[t]\nc = 3\nd = \"\"\"\nlong\"\"\"\n");
        assert_eq!(outline(&text), ("/a=? /t/c=3 /t/d=long".to_owned(), vec![1]), "{value}");
    }
}

#[test]
fn a_broken_header_takes_only_its_own_keys() {
    assert_eq!(outline("[a]\nx = 1\n[prompt.overr\ny = 2\n[b]\nz = 3"), ("/a/x=1 /b/z=3".to_owned(), vec![3]));
}

#[test]
fn a_broken_item_spares_the_rest_of_its_array() {
    assert_eq!(outline("a = [\n  1,\n  oops,\n  3,\n]\n"), ("/a=1 /a=3".to_owned(), vec![3]));
}

#[test]
fn offsets_in_decoded_strings_map_back() {
    for written in [r#""中\t\u4e2d\"${x}\n""#, "\"\"\"\r\na \\\r\n   ${x}\r\n\"\"\"", "'''\n''\\${x}'''"] {
        let document = Document::of(&format!("a = {written}"));
        let table = super::parse(&document).table();
        let text = table.text("a").unwrap();
        let start = text.find("${x}").unwrap();
        assert_eq!(document.slice(text.span_of(start..start + 4)), "${x}", "{written}");
    }
}

#[test]
fn a_dotted_key_cannot_reach_into_an_array_of_tables() {
    assert_eq!(outline("[[b.a]]\n[b]\na.a.a = 1").1, [3]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_verdict_is_that_of_toml_edit(lines in prop::collection::vec(
        r#"(\[[ab](\.[ab]){0,2}\]|\[\[[ab](\.[ab])?\]\]|[ab](\.[ab]){0,2} = (1|"x"|\[\]|\[1,\n2\]|\{\}|\{ [ab] = 1, [ab]\.a = 2, \}|2020-1[23]-01)|[\[\]{}"'=,ab1 #]{0,6})"#,
        0..5,
    )) {
        // `toml_edit` accepts the input of the test above, which TOML forbids.
        let has_inner_array = lines.iter().any(|line| line.starts_with("[[") && line.contains('.'));
        let has_long_key = lines.iter().any(|line| line.split_once(" = ").is_some_and(|(key, _)| key.len() == "a.a.a".len()));
        prop_assume!(!(has_inner_array && has_long_key));
        let text = lines.join("\n");
        let is_valid = super::parse(&Document::of(&text)).errors.is_empty();
        prop_assert_eq!(is_valid, toml_edit::Document::parse(&text).is_ok());
    }
}
