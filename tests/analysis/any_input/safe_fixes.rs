//! A safe fix changes no word that reaches the model and no comment, and adds no finding.

use std::collections::BTreeSet;
use std::path::Path;

use promptls_lint::{Analysis, Severity, fix};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{Tree, random_cases};

/// The text of `file` after the safe fixes.
fn fixed(files: &[(&str, &str)], file: &str) -> String {
    let tree = Tree::new(files);
    let mut workspace = tree.workspace();
    fix::fix_all(&mut workspace, std::slice::from_ref(&tree.root), |_, fix| fix.safe, |_| true);
    workspace.read_path(&tree.path(file)).unwrap().text.to_string()
}

const CONFIG: &str = ".kiki/config.toml";
const AGENT: &str = ".kimi-code/agents/a.md";

#[test]
fn only_the_punctuation_that_is_syntax_becomes_ascii() {
    for value in ["'先写测试，再写代码：说“好”（简短）'", "\"x\" # 团队约定：不要改", r#""说\"你好，世界\"""#]
    {
        let text = format!("[prompt.overrides.fields]\n\"system.coding\" ＝ {value}\n");
        assert_eq!(fixed(&[(CONFIG, &text)], CONFIG), text.replace('＝', "="));
    }
}

#[test]
fn a_wrapped_line_is_not_made_a_key() {
    for line in ["https://go.dev/doc first.", "Note:read it first.", "API：先读文档"] {
        let text = format!("---\ndescription: Use for Go code. See\n{line}\n---\nx\n");
        assert_eq!(fixed(&[(AGENT, &text)], AGENT), text);
    }
    assert_eq!(fixed(&[(AGENT, "---\ndescription：好\n---\nx\n")], AGENT), "---\ndescription: 好\n---\nx\n");
}

#[test]
fn a_second_key_on_a_line_is_not_made_text() {
    let text = "---\ndescription: Reviews code tools: Read\n---\nx\n";
    assert_eq!(fixed(&[(AGENT, text)], AGENT), text);
}

#[test]
fn a_key_that_is_ignored_is_not_switched_on() {
    let (file, text) = ("tools/kimi.plugin.json", r#"{ "name": "tools", "system_prompt": "Be brief." }"#);
    assert_eq!(Tree::new(&[(file, text)]).findings(), ["warning ignored-key: \"system_prompt\""]);
    assert_eq!(fixed(&[(file, text)], file), text);
}

#[test]
fn a_fix_that_leaves_a_new_finding_is_taken_back_and_the_others_stay() {
    let text = "[prompt.overrides.fields]\n\"system.nothing\" ＝ \"a\"\n\"system.coding\" ＝ \"b\"\n";
    assert_eq!(fixed(&[(CONFIG, text)], CONFIG), text.replace("＝ \"b\"", "= \"b\""));
    Tree::new(&[(CONFIG, text)]).run("check --fix").exits(1).says("--unsafe-fixes");
}

#[test]
fn no_fix_touches_a_file_that_may_not_be_written() {
    let spec = "version: 1\nagent:\n  extend: ./new/base.yaml\n";
    let tree = Tree::new(&[(CONFIG, "[prompt.variables]\na ＝ \"b\"\n"), (".kimi/agent.yaml", spec)]);
    let changed = |may_write: fn(&Path) -> bool| {
        fix::fix_all(&mut tree.workspace(), std::slice::from_ref(&tree.root), |_, _| true, may_write).changes.len()
    };
    assert_eq!((changed(|_| true), changed(|path| path.ends_with("config.toml")), changed(|_| false)), (2, 1, 0));
}

const PROSE: &[&str] = &[
    "Review the code",
    "See",
    " ",
    " ",
    ", ",
    ". ",
    ": ",
    "https://go.dev/doc",
    "a:b",
    "(briefly)",
    "it's",
    "#412",
    "{{ os }}",
    "{{cwd}}",
    "${Cwd}",
    "$HOME",
    "`x`",
    "@team",
    "50%",
    "先写测试",
    "再写代码",
    "，",
    "。",
    "：",
    "、",
    "（简短）",
    "“好”",
    "‘是’",
    "【注意】",
    "！",
    "　",
    "＝",
    "＃",
];

/// Files with one slip each. `§` stands for prose that reaches the model, and `¶` for a comment.
const SLIPS: &[(&str, &str)] = &[
    (CONFIG, "[prompt.overrides.fields]\n\"system.coding\" ＝ \"§\" # ¶\n"),
    (CONFIG, "[prompt.overrides.fields]\n\"system.coding\" = “§” # ¶\n"),
    (CONFIG, "[prompt.overrides.fields]\n\"system.coding\" = \"§”\n"),
    (CONFIG, "[prompt.overrides.fields]\n\"system.coding\" = \"Start\n§\n"),
    (CONFIG, "【prompt.variables】 ＃ ¶\nteam = \"\"\"\n§\n\"\"\"\n"),
    (CONFIG, "[prompt]\nvariables = { a = \"§\"， b = \"x\" } # ¶\n"),
    (".kiki/SYSTEM.md", "§\n"),
    (".kiki/SYSTEM.md", "§\n---\nMore.\n"),
    (".kiki/agents/a.md", "---\n# ¶\ndescription：§\n---\nx\n"),
    (".kiki/agents/a.md", "---\ndescription: d\nsystemPromptMode: append # ¶\n---\n§\n"),
    (AGENT, "---\ndescription: Use when: §\n---\nx\n"),
    (AGENT, "---\ndescription: Use it.\n§\n---\nx\n"),
    (AGENT, "\n---\ndescription: d # ¶\n---\n§\n"),
    (".kimi-code/skills/s/SKILL.md", "---\nname:s\ndescription: d\n---\n§\n"),
    (".kimi/agent.yaml", "version: 1\nagent:\n  extend:default\n  system_prompt_args:\n    ROLE_ADDITIONAL: `a` §\n"),
];

fn loud_rules(analysis: &Analysis) -> BTreeSet<&'static str> {
    let loud = analysis.findings.iter().filter(|finding| finding.severity != Severity::Hint);
    loud.map(|finding| finding.rule.name).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), ..random_cases(600) })]
    #[test]
    fn prose_and_comments_survive_safe_fixes(
        (file, frame) in select(SLIPS),
        prose in prop::collection::vec(select(PROSE), 1..7),
        comment in prop::collection::vec(select(PROSE), 1..4),
        line_end in select(&["\n", "\r\n"][..]),
    ) {
        let (prose, comment) = (prose.concat(), comment.concat());
        let text = frame.replace('§', &prose).replace('¶', &comment).replace('\n', line_end);
        let tree = Tree::new(&[(file, &text)]);
        let (mut workspace, before) = tree.check();
        let result = fix::fix_all(&mut workspace, std::slice::from_ref(&tree.root), |_, fix| fix.safe, |_| true);
        let now = workspace.read_path(&tree.path(file)).unwrap().text.to_string();

        prop_assert!(now.contains(prose.trim()), "{:?} became {:?}", text, now);
        prop_assert!(!frame.contains('¶') || now.contains(comment.trim()), "{:?} became {:?}", text, now);
        prop_assert!(loud_rules(&result.analysis).is_subset(&loud_rules(&before)), "{:?} became {:?}", text, now);
    }
}
