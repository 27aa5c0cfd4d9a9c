use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::parse;
use crate::Document;

/// The underlined text of each error, and the keys of the root.
fn outline(text: &str) -> (Vec<String>, String) {
    let document = Document::of(text);
    let parsed = parse(&document);
    let keys: Vec<String> = parsed.table().entries.iter().map(|entry| entry.key.to_string()).collect();
    (parsed.errors.iter().map(|error| document.slice(error.span).to_owned()).collect(), keys.join(" "))
}

#[test]
fn one_slip_gives_one_error_and_spares_the_other_keys() {
    for (line, underlined) in [
        ("\"b\": 1", "1"),
        ("\"b\": ,", "\"b\""),
        ("\"b\":", "\"b\""),
        ("\"b\"", "\"b\""),
        ("\"b\": \"x,", "\""),
        ("\"b\": [1, 2,", "["),
        ("\"b\": [1,],", ","),
        ("\"b\": 01,", "01"),
        ("\"b\": True,", "True"),
        ("\"b\": \"C:\\Users\",", "\"C:\\Users\""),
        ("\"b\": 'x',", "'x'"),
        ("b: 1,", "b"),
        ("\"b\"： 1,", "："),
        ("\"b\": “中文”,", "“中文”"),
        ("\"b\": 1, // why", "// why"),
    ] {
        let text = format!("{{\r\n  \"a\": 0,\r\n  {line}\r\n  \"c\": 2\r\n}}\r\n");
        assert_eq!(outline(&text), (vec![underlined.to_owned()], "a b c".to_owned()), "{line}");
    }
}

#[test]
fn a_byte_order_mark_and_an_empty_file_are_errors() {
    assert_eq!(outline("\u{feff}{\"a\": 1}"), (vec!["\u{feff}".to_owned()], "a".to_owned()));
    assert_eq!(outline(" \n").0.len(), 1);
}

#[test]
fn the_last_of_two_equal_keys_wins() {
    let parsed = parse(&Document::of(r#"{"a": true, "a": false}"#));
    assert_eq!((parsed.table().bool("a"), parsed.errors.len(), parsed.warnings.len()), (Some(false), 0, 1));
}

#[test]
fn escapes_keep_their_places() {
    let document = Document::of(r#"{"a": "\ud83d\ude00\ud83d\n${x}"}"#);
    let table = parse(&document).table();
    let text = table.text("a").unwrap();
    let at = text.find("${x}").unwrap();
    assert_eq!((&text[..at], document.slice(text.span_of(at..at + 4))), ("😀\u{fffd}\n", "${x}"));
}

#[test]
fn deep_nesting_ends_at_the_limit() {
    let errors = parse(&Document::of(&"[".repeat(100_000))).errors;
    assert!(errors.len() == 1 && errors[0].is_limit);
}

const PIECES: &[&str] = &[
    "{", "}", "[", "]", ",", ":", "\"a\"", "\"a\":", "\"", "\\", "0", "1", "-", ".", "e", "+", "_", "true", "null",
    " ", "\n", "\r", "\t", "\u{a0}", "\u{b}", "/", "*", "'", "中", "，", "“", "u", "x",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn it_refuses_just_what_another_strict_parser_refuses(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..6),
        frame in prop::sample::select(&[("", ""), ("[", "]"), ("{\"k\":", "}"), ("\"", "\"")][..]),
    ) {
        let text = [frame.0, &pieces.concat(), frame.1].concat();
        let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        prop_assert_eq!(parse(&Document::of(&text)).errors.is_empty(), is_valid, "{:?}", text);
    }
}
