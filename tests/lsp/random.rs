//! Random series of edits and requests, after which the server must agree with a fresh `check` of the same text.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::editor::{Editor, list, string};
use crate::samples::FILES;
use crate::support::{Tree, promptls, random_cases, write};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "", "x", " ", "  ", "\t", "\n", "\r\n", "中文", "😀", "：", "“", "\"", "'", "\"\"\"", "\\", ".", ",", "=", ": ", "- ", "#", "[", "]",
    "{", "}", "${", "${team}", "{% ", " %}", "\n---\n", "|\n", "&a ", "*a", "../", "fast", "\n[models.slow]\n",
    "\n\"system.coding\" = \"\"\r\n",
];

const REQUESTS: &[&str] = &[
    "hover",
    "completion",
    "definition",
    "references",
    "documentLink",
    "prepareRename",
    "rename",
    "codeAction",
    "inlayHint",
    "semanticTokens/full",
    "documentSymbol",
];

#[derive(Clone, Debug)]
enum Act {
    Type { at: Index, removed: usize, piece: &'static str },
    Ask { at: Index, method: &'static str },
    Revert,
    Close,
    SaveAndClose,
    Delete,
}

fn step() -> impl Strategy<Value = (Index, Act)> {
    let act = prop_oneof![
        20 => (any::<Index>(), 0..4usize, select(PIECES)).prop_map(|(at, removed, piece)| Act::Type { at, removed, piece }),
        16 => (any::<Index>(), select(REQUESTS)).prop_map(|(at, method)| Act::Ask { at, method }),
        4 => Just(Act::Revert),
        3 => select(vec![Act::Close, Act::SaveAndClose, Act::Delete]),
    ];
    (any::<Index>(), act)
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..random_cases(24) })]

    #[test]
    fn diagnostics_equal_a_fresh_check(steps in prop::collection::vec(step(), 1..120), crlf: bool) {
        let line_end = if crlf { "\r\n" } else { "\n" };
        let texts: Vec<String> = FILES.iter().map(|(_, text)| text.replace('\n', line_end)).collect();
        let files: Vec<_> = FILES.iter().zip(&texts).map(|((name, _), text)| (*name, text.as_str())).collect();
        let mut editor = Editor::new(&files);
        for steps in steps.chunks(30) {
            steps.iter().for_each(|step| perform(&mut editor, step));
            assert_agrees_with_check(&mut editor);
        }
    }
}

#[test]
fn every_request_is_answered_at_every_place() {
    let mut editor = Editor::new(FILES);
    for (name, text) in FILES {
        editor.open(name);
        editor.splice(name, 0..text.len(), "");
        for (at, character) in text.char_indices() {
            editor.splice(name, at..at, &character.to_string());
            editor.cursor = (name.to_string(), at + character.len_utf8());
            ["hover", "completion"].iter().for_each(|method| ask(&mut editor, method));
            ask(&mut editor, REQUESTS[at % REQUESTS.len()]);
        }
    }
}

#[test]
#[ignore = "takes minutes, and needs Linux: cargo test --test lsp -- --ignored --nocapture"]
fn memory_levels_off_over_a_long_session() {
    let (mut editor, mut runner) = (Editor::new(FILES), TestRunner::deterministic());
    let mut resident_after = |rounds: usize| {
        for _ in 0..rounds {
            (0..100).for_each(|_| perform(&mut editor, &step().new_tree(&mut runner).unwrap().current()));
            assert_agrees_with_check(&mut editor);
        }
        let status = fs::read_to_string(format!("/proc/{}/status", editor.client.process.id())).unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse::<u32>().unwrap()
    };
    let kibibytes = [(); 5].map(|()| resident_after(200));
    println!("KiB of heap and stack after each 20,000 steps: {kibibytes:?}");
    assert!(kibibytes[4] < kibibytes[1] + 512);
}

fn perform(editor: &mut Editor, (file, act): &(Index, Act)) {
    let (name, original) = *file.get(FILES);
    if !editor.buffers.contains_key(name) {
        editor.open(name);
    }
    let text = editor.text(name);
    // A cursor cannot stand inside a CRLF.
    let stops = (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !text[..at].ends_with('\r'));
    let stops: Vec<usize> = stops.collect();
    match act {
        Act::Type { at, removed, piece } => {
            let first = at.index(stops.len());
            editor.splice(name, stops[first]..stops[(first + removed).min(stops.len() - 1)], piece);
        }
        Act::Ask { at, method } => {
            editor.cursor = (name.to_owned(), *at.get(&stops));
            ask(editor, method);
        }
        Act::Revert => editor.splice(name, 0..text.len(), original),
        Act::Close => editor.close(name),
        Act::SaveAndClose => {
            editor.save(name, &text);
            editor.close(name);
        }
        Act::Delete => {
            editor.close(name);
            editor.client.catch_up();
            drop(fs::remove_file(editor.tree.path(name)));
        }
    }
}

fn ask(editor: &mut Editor, method: &str) {
    let range = json!({"start": {"line": 0, "character": 0}, "end": editor.position()});
    let params = json!({"range": range, "newName": "other", "context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1}});
    let answer = editor.try_ask(method, params);
    assert!(answer.as_ref().err().is_none_or(|error| error["code"] == -32803), "{method}: {answer:?}");
}

fn assert_agrees_with_check(editor: &mut Editor) {
    let expected = checked(editor);
    // Shown only if the server never gets there.
    editor.wait_until(|editor| {
        let found = published(editor);
        let open = editor.buffers.keys();
        found.difference(&expected).for_each(|fault| eprintln!("only the server has {fault}, with {open:?} open"));
        expected.difference(&found).for_each(|fault| eprintln!("only check has {fault}, with {open:?} open"));
        found == expected
    });
}

fn published(editor: &mut Editor) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (name, diagnostics) in editor.diagnostics().clone() {
        for each in diagnostics.iter().filter(|each| each["severity"] != 4) {
            let severity = if each["severity"] == 1 { "error" } else { "warning" };
            let message = string(&each["message"]).replace(editor.tree.home.to_str().unwrap(), "~");
            found.insert(json!([name, each["range"], severity, each["code"], message]).to_string());
        }
    }
    found
}

/// Saves a copy of what the editor shows, and checks the files that are open.
fn checked(editor: &Editor) -> BTreeSet<String> {
    if editor.buffers.is_empty() {
        return BTreeSet::new();
    }
    let tree = Tree::new(&[]);
    let copy = tree.path(editor.tree.home.file_name().unwrap());
    for (name, _) in FILES {
        fs::create_dir_all(copy.join(name).parent().unwrap()).unwrap();
        if editor.buffers.contains_key(*name) || editor.tree.path(name).exists() {
            write(&copy.join(name), editor.text(name));
        }
    }
    let output =
        promptls(&copy).args(["check", "--output-format", "json"]).args(editor.buffers.keys()).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let fault = |each: &Value| {
        let text = editor.text(string(&each["file"]));
        let position = |end: &str| {
            let number = |name: &str| each[end][name].as_u64().unwrap() as usize - 1;
            let before = text.split('\n').nth(number("line")).unwrap().chars().take(number("column"));
            json!({"line": number("line"), "character": before.map(char::len_utf16).sum::<usize>()})
        };
        let message = string(&each["message"]).replace(copy.to_str().unwrap(), "~");
        // An editor has its own way to look a field up.
        let message = message.replace("`promptls list` prints the fields.", "Completion lists the fields.");
        json!([each["file"], {"start": position("start"), "end": position("end")}, each["severity"], each["rule"], message])
    };
    list(&report["diagnostics"]).iter().map(|each| fault(each).to_string()).collect()
}
