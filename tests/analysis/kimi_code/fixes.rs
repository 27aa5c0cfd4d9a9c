//! Each remedy that a message names, applied.

use promptls_lint::fix;

use super::{project, skill};
use crate::agent;
use crate::support::Tree;

/// With LF and with CRLF, the fixes make `mended` of the file at `path`, and leave no finding.
#[track_caller]
fn assert_mends(tree: &Tree, path: &str, faulty: &str, mended: &str) {
    for line_end in ["\n", "\r\n"] {
        tree.write(path, tree.expand(faulty).replace('\n', line_end));
        let mut workspace = tree.workspace();
        let fixed = fix::fix_all(&mut workspace, std::slice::from_ref(&tree.home), |_, _| true, |_| true);
        let texts: Vec<&str> = fixed.changes.iter().map(|change| change.new.text.as_str()).collect();
        assert_eq!(texts, [tree.expand(mended).replace('\n', line_end)]);
        assert_eq!(fixed.analysis.findings, []);
    }
}

#[test]
fn an_agents_keys() {
    let tree = Tree::project(&[]);
    let cases = [
        ("a", "tools: Read\nsubagents: coder", "tools: Read, Agent\nsubagents: coder"),
        ("a", "tools: [Read] # 只读\nsubagents: coder", "tools: [Read, Agent] # 只读\nsubagents: coder"),
        ("a", "subagents: coder\ndisallowedTools: Agent, AgentSwarm", "disallowedTools: Agent, AgentSwarm"),
        ("a", "subagents: [explor]", "subagents: [explore]"),
        ("a", "tools: mcp__acme.db__*, mcp__git, Bash(git *)", "tools: mcp__acme_db__*, mcp__git__*, Bash"),
        ("a", "name: plan", "name: plan\noverride: true"),
        ("a", "name: plan\noverride: false", "name: plan\noverride: true"),
        ("a", "name: My Helper", "name: my-helper"),
    ];
    for (name, faulty, mended) in cases {
        assert_mends(&tree, &format!(".kimi-code/agents/{name}.md"), &agent(faulty, "Body."), &agent(mended, "Body."));
    }
}

#[test]
fn a_name_that_the_file_gives() {
    let mended = agent("tools: Read\nname: my-helper", "Body.");
    assert_mends(&Tree::project(&[]), ".kimi-code/agents/My_Helper.md", &agent("tools: Read", "Body."), &mended);
}

#[test]
fn the_system_file() {
    let tree = project("", &[("AGENTS.md", "Be brief.")]);
    let path = "../.kimi-code/SYSTEM.md";
    assert_mends(&tree, path, "简短。\n", "简短。\n\n${agents_section}\n");
    assert_mends(&tree, path, "---\nname: agent\n---\n${base_prompt}${now}\n", "${base_prompt}\n");
}

#[test]
fn a_skill() {
    let tree = Tree::project(&[(".kimi-code/skills/a/references/x.md", "")]);
    let cases = [
        (skill("a", "type: reference\nlicense: MIT", ""), skill("a", "license: MIT", "")),
        (skill("a", "arguments: from, to", ""), skill("a", "arguments: from to", "")),
        (skill("a", "", "`awk '{print $1}'`"), skill("a", "", "`awk '{print $(1)}'`")),
        (skill("a", "", "```sh\ncd \"$1\"\n```"), skill("a", "", "```sh\ncd \"${1}\"\n```")),
        (
            skill("a", "", "${CLAUDE_SKILL_DIR} ${CLAUDE_SKILL_DIR}"),
            skill("a", "", "${KIMI_SKILL_DIR} ${KIMI_SKILL_DIR}"),
        ),
        (skill("a", "", "[x](x.md#top)"), skill("a", "", "[x](references/x.md#top)")),
    ];
    for (faulty, mended) in cases {
        assert_mends(&tree, ".kimi-code/skills/a/SKILL.md", &faulty, &mended);
    }
}

#[test]
fn the_config() {
    let tree = Tree::new(&[("team/tidy-imports/SKILL.md", &skill("tidy-imports", "", ""))]);
    let switch =
        |selector: &str| format!("extra_skill_dirs = [\"~/team\"]\n[[skills.config]]\n{selector}\nenabled = false\n");
    let hook = |matcher: &str| format!("[[hooks]]\nevent = \"Stop\"\ncommand = \"true\"\nmatcher = \"{matcher}\"\n");
    let by_path = switch("path = \"{ROOT}/team/tidy-imports/SKILL.md\"");
    let cases = [
        ("extra_skill_dirs = [\"$HOME/team\"]\n".to_owned(), "extra_skill_dirs = [\"~/team\"]\n".to_owned()),
        ("[tools]\nenabled = [\"*\"]\n".to_owned(), "[tools]\nenabled = []\n".to_owned()),
        (switch("name = \"tidy-import\""), switch("name = \"tidy-imports\"")),
        (switch("path = \"{ROOT}/team/tidy-imports\""), by_path.clone()),
        (switch("path = \"~/team/tidy-imports\""), by_path),
        (hook("*"), hook(".*")),
    ];
    for (faulty, mended) in cases {
        assert_mends(&tree, ".kimi-code/config.toml", &faulty, &mended);
    }
}

#[test]
fn the_local_settings() {
    let tree = project("", &[("lib/a.txt", "")]);
    let local = |folders: &str| format!("[workspace]\nadditional_dir = [{folders}]\n");
    assert_mends(&tree, ".kimi-code/local.toml", &local("\"lib\", \"{ROOT}/gone\""), &local("\"lib\""));
    assert_mends(&tree, ".kimi-code/local.toml", &format!("\u{feff}{}", local("\"lib\"")), &local("\"lib\""));
}

#[test]
fn a_manifest() {
    let tree = Tree::project(&[("skills/tidy/SKILL.md", &skill("tidy", "", "")), ("crew/a.md", &agent("", "Body."))]);
    let manifest = |keys: &str| format!("{{\n  \"name\": \"kit\"{keys}\n}}\n");
    let sound = manifest(",\n  \"skills\": \"./skills\"");
    let with = |key: &str| manifest(&format!(",\n  \"skills\": \"./skills\",\n  {key}"));
    let cases = [
        (manifest(""), manifest(",\n  \"skills\": \"./skills/\"")),
        (manifest(",\n  \"skills\": \"skills\""), sound.clone()),
        (manifest(",\n  \"skills\": \"./skill\""), sound.clone()),
        (with("\"tools\": []"), sound),
        (with("\"agents\": \"./crew/a.md\""), with("\"agents\": \"./crew\"")),
        (with("\"sessionStart\": {\"skill\": \"kit:tidy\"}"), with("\"sessionStart\": {\"skill\": \"tidy\"}")),
    ];
    for (faulty, mended) in cases {
        assert_mends(&tree, "kimi.plugin.json", &faulty, &mended);
    }
}
