//! Files as people really save and type them give the result of the clean file, or one finding that names the cause.

use std::fs;

use promptls_lint::Severity;

use crate::support::{Tree, files_under, fixtures};

/// A fault for each fixture that has this text, with wide characters before it.
const PLANTED: &[(&str, &str)] = &[
    ("${team}", "😀${taem}"),
    ("${cwd}", "中文😀 ${cdw}"),
    ("\"system.coding\"", "\"system.codign\""),
    ("section = \"Style\"", "section = \"Stlye\""),
    ("$target", "😀 $20"),
    ("${KIMI_WORK_DIR}", "中文😀 ${KIMI_WORKDIR}"),
];

/// The findings of every fixture with its faults planted, after `change`, under `folder`.
fn planted(folder: &str, change: impl Fn(&str, String) -> String) -> Vec<String> {
    let tree = Tree::new(&[]);
    for fixture in fixtures() {
        let root = tree.root.join(folder).join(fixture.file_name().unwrap());
        for path in files_under(&fixture) {
            let file = path.strip_prefix(&fixture).unwrap();
            let text = PLANTED
                .iter()
                .fold(fs::read_to_string(&path).unwrap(), |text, (clean, faulty)| text.replace(clean, faulty));
            tree.write(root.join(file), change(&file.to_str().unwrap().replace('\\', "/"), text));
        }
    }
    let (workspace, analysis) = tree.check();
    let loud = analysis.findings.iter().filter(|finding| finding.severity != Severity::Hint);
    let describe = |found: &promptls_lint::Finding| {
        let document = workspace.document(found.span.file);
        let path = document.path.strip_prefix(tree.root.join(folder)).unwrap().display().to_string();
        format!(
            "{path}:{:?} {} {}",
            document.line_and_column(found.span.start()),
            found.rule.name,
            document.slice(found.span)
        )
    };
    loud.map(describe).collect()
}

#[test]
fn line_ends_byte_order_marks_and_folder_names_change_nothing() {
    let clean = planted("plain", |_, text| text);
    assert!(clean.len() >= PLANTED.len(), "{clean:?}");
    assert_eq!(planted("我的 配置 (1)", |_, text| text), clean);
    assert_eq!(planted("crlf", |_, text| text.replace('\n', "\r\n")), clean);
    assert_eq!(planted("unended", |_, text| text.trim_end().to_owned()), clean);
    assert_eq!(
        planted("tabs", |file, text| if file.ends_with(".toml") { text.replace(" = ", "\t=\t") } else { text }),
        clean
    );
    // The two exceptions have a test of their own.
    let minds_a_bom = |file: &str| file.starts_with("prompts/base") || file.starts_with(".kimi/skills");
    assert_eq!(planted("bom", |file, text| if minds_a_bom(file) { text } else { format!("\u{feff}{text}") }), clean);
}

#[test]
fn what_a_host_minds_gets_one_finding_that_names_it() {
    let profile = |keys: &str| format!("---\ndescription: d\n{keys}\n---\nBody.\n").into_bytes();
    let field = |line: &str| format!("[prompt.overrides.fields]\n{line}\n").into_bytes();
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let gbk = |before: &str, after: &str| [before.as_bytes(), b"\xd6\xd0\xce\xc4", after.as_bytes()].concat();
    let cases = [
        (".kiki/o.toml", "\u{feff}schema_version = 1\n[fields]\n\"system.shared\" = \"x\"".into(), "byte order mark"),
        (".kimi/skills/a/SKILL.md", "\u{feff}---\nname: a\ndescription: d\n---\n".into(), "byte order mark"),
        (".kiki/config.toml", field("“system.language” = “中文，简短。”"), "full-width"),
        (".kiki/config.toml", field("\"system.language\" = \"中文”"), "full-width"),
        (".kiki/config.toml", field("\"system.language\" ＝ \"中文\""), "full-width"),
        (".kiki/config.toml", field("\"system.language\"\u{3000}= \"中文\""), "full-width"),
        (".kiki/config.toml", field("\"system。language\" = \"中文\""), "full-width"),
        (".kiki/config.toml", field("\"system.shared\" = \"${os｝\""), "full-width"),
        (".kiki/config.toml", "【prompt.variables】\n".into(), "full-width"),
        (".kiki/config.toml", "prompt.overrides.files = [\"C:\\Users\\a.toml\"]".into(), "backslash"),
        (".kiki/agents/x.md", "---\rdescription: d\r---\rBody.".into(), "carriage return"),
        (".kiki/agents/x.md", profile("name：x"), "full-width"),
        (".kiki/agents/x.md", profile("name: “x”"), "full-width"),
        (".kiki/agents/x.md", profile("system_prompt_mode: “append”"), "full-width"),
        (".kiki/agents/x.md", profile("tools: Read，Grep"), "full-width"),
        (".kimi-code/agents/x.md", profile("tools: [Read、Grep]"), "full-width"),
        (".kimi-code/agents/x.md", profile("tools:\n\t- Read"), "tab"),
        (".kimi-code/agents/x.md", "---\ndescription：审查代码\n---\nBody.".into(), "full-width"),
        (".kiki/config.toml", utf16("[prompt.variables]\n"), "UTF-8"),
        (".kiki/config.toml", gbk("[prompt.variables]\nteam = \"", "\""), "UTF-8"),
        (".kiki/agents/x.md", utf16("---\ndescription: d\n---\nBody."), "UTF-8"),
        (".kiki/agents/x.md", gbk("---\ndescription: ", "\n---\nBody."), "UTF-8"),
        (".kiki/skills/a/SKILL.md", utf16("---\nname: a\n"), "UTF-8"),
        (".kimi-code/SYSTEM.md", gbk("", ""), "UTF-8"),
    ];
    for (path, bytes, cause) in cases {
        let tree = Tree::new(&[]);
        tree.write(path, &bytes);
        if path == ".kiki/o.toml" {
            tree.write(".kiki/config.toml", "prompt.overrides.files = [\"o.toml\"]");
        }
        let messages: Vec<_> = tree
            .check()
            .1
            .findings
            .into_iter()
            .filter(|found| found.severity != Severity::Hint)
            .map(|found| found.message)
            .collect();
        assert!(
            matches!(messages.as_slice(), [one] if one.contains(cause)),
            "{}: {messages:?}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn other_spellings_of_a_block_give_the_same_finding() {
    let spellings = [
        (".kiki/config.toml", "[prompt.overrides.fields]\n'system.shared' = '''\n${gone}'''"),
        (
            ".kiki/config.toml",
            "prompt = { overrides = {\n  fields = { \"system\\x2eshared\" = \"\"\"\\u4e2d\\\n ${gone}\"\"\", },\n} }",
        ),
        (
            ".kiki/config.toml",
            "[models.m]\nname = \"m\"\n[ models . \"m\" . promptOverrides ]\nfields.\"system.shared\" = \"${gone}\"",
        ),
        (
            ".kiki/SYSTEM.md",
            "---\n{\"prompt_overrides\": {\"fields\": {\"system.shared\": \"\\t${gone}\"}}}\n---\nBody.",
        ),
        (
            ".kiki/SYSTEM.md",
            "---\nprompt_overrides:\n    fields:\n        ? system.shared\n        : >-\n          it's\n          ${gone}\n---\nBody.",
        ),
    ];
    for (path, text) in spellings {
        assert_eq!(Tree::new(&[(path, text)]).findings(), ["error unknown-variable: ${gone}"], "{text}");
    }
}
