//! Verdicts that the conformance suites leave out, each with its exact span.

use crate::support::Tree;
use crate::{NONE, agent};

fn config(text: &str) -> Vec<String> {
    Tree::new(&[(".kiki/config.toml", text)]).findings()
}

fn profile(keys: &str) -> Vec<String> {
    Tree::new(&[(".kiki/config.toml", "[models.m]\nmodel = \"m\""), (".kiki/agents/x.md", &agent(keys, "Body."))])
        .findings()
}

#[test]
fn a_syntax_error_leaves_the_other_findings_and_adds_none() {
    let rest = "\n[prompt.overrides.fields]\n\"system.shared\" = \"${team} ${gone}\"\n";
    for broken in [
        "[prompt.variables]\nteam = ",
        "[prompt.variables]\nteam",
        "[prompt.variables\nteam = \"x\"",
        "[prompt.variables]\nteam = \"x",
    ] {
        let found = config(&format!("{broken}{rest}"));
        assert!(found[0].starts_with("error syntax-error"), "{found:?}");
        assert_eq!(found[1..], ["error unknown-variable: ${gone}"], "{broken}");
    }
    assert_eq!(config("default_model = \"fast\"\n[models.fast\nmodel = \"k\"\n").len(), 1);
}

#[test]
fn one_slip_is_one_finding() {
    assert_eq!(
        config("prompt.overrides.fields.\"system.reply_style\" = \"${reply_style_guid}\""),
        ["error unknown-variable: ${reply_style_guid}"]
    );
    assert_eq!(
        config("prompt.overrides.fields.\"system.reply_style\" = \"\""),
        ["error empty-field: \"system.reply_style\" = \"\""]
    );
    assert_eq!(
        Tree::new(&[(".kiki/agents/x.md", "---\ndescripton: d\n---\nBody.")]).findings(),
        ["error unknown-key: descripton"]
    );
    for path in [".kimi-code/agents/x.md", ".kiki/skills/x/SKILL.md"] {
        assert_eq!(
            Tree::new(&[(path, "---\nname: x\nDescription: d\n---\nBody.")]).findings(),
            ["error missing-key: Description"]
        );
    }
    assert_eq!(
        profile("system_prompt_mod: append\nprompt_overrides: { fields: { system.coding: x } }"),
        ["error unknown-key: system_prompt_mod"]
    );
}

#[test]
fn each_unquoted_id_is_underlined_whole() {
    let found =
        config("[prompt.overrides.fields]\nsystem.language = \"a\"\nsystem.coding = \"b\"\ntool.bash.guidance = \"c\"");
    assert_eq!(
        found,
        ["system.language", "system.coding", "tool.bash.guidance"].map(|id| format!("error unquoted-field-id: {id}"))
    );
}

#[test]
fn a_model_is_found_in_four_ways() {
    let models = "[models.fast]\nprovider = \"managed:kimi\"\nmodel = \"org/k2\"\naliases = [\"quick\"]";
    for (name, is_known) in
        [("fast", true), ("quick", true), ("k2", true), ("kimi/fast", true), ("other/fast", false), ("org/k2", false)]
    {
        assert_eq!(config(&format!("default_model = \"{name}\"\n{models}")).is_empty(), is_known, "{name}");
    }
    assert_eq!(
        config(&format!("default_model = \"fast\"\n{models}\nenabled = false")),
        ["error unknown-model: \"fast\""]
    );
}

#[test]
fn an_external_executor_has_its_own_models_and_tools() {
    assert_eq!(profile("executor: claude-acp\nmodel_alias: opus\ntools: [WebFetch]\nthinking_effort: off"), NONE);
    assert_eq!(profile("executor: claude-acp\nrecipe: ./gone"), ["warning ineffective-setting: recipe"]);
}

#[test]
fn lease_sources_may_not_loop_or_run_too_deep() {
    let leasing =
        |next: usize| agent(&format!("private: true\nallowed_subagents: [{{ name: n, source: p{next}.md }}]"), "Body.");
    let chain = |length: usize| {
        let tree = Tree::new(&[(&format!(".kiki/agents/p{length}.md"), &agent("private: true", "Body."))]);
        (0..length).for_each(|index| tree.write(format!(".kiki/agents/p{index}.md"), leasing(index + 1)));
        tree.findings()
    };
    assert_eq!(chain(8), NONE);
    assert_eq!(chain(9), ["error inheritance-cycle: p1.md"]);
    assert_eq!(Tree::new(&[(".kiki/agents/p0.md", &leasing(0))]).findings(), ["error inheritance-cycle: p0.md"]);
}

#[test]
fn a_projects_config_is_never_read_beside_a_real_home() {
    let project = [
        ("p/.git/HEAD", ""),
        ("p/.kiki/config.toml", "[prompt.variables]\n"),
        ("p/.kiki/agents/x.md", &agent("model_alias: m", "Body.")),
    ];
    let tree = Tree::new(&project);
    assert_eq!(tree.findings(), ["error unknown-model: m"]);
    tree.write(".kiki/config.toml", "[models.m]\nmodel = \"m\"");
    assert_eq!(tree.findings(), ["warning never-loaded: [prompt.variables]"]);
}

#[test]
fn the_old_prompt_keys_move_in_one_fix() {
    let tree = Tree::new(&[(
        ".kiki/config.toml",
        "[prompt]\r\nshared = \"中文\" # why\r\n\r\n[prompt.tools]\r\nFetchURL = '''\r\nx'''\r\n",
    )]);
    let mut workspace = tree.workspace();
    let settled =
        promptls_lint::fix::fix_all(&mut workspace, std::slice::from_ref(&tree.root), |_, fix| fix.safe, |_| true);
    let moved = "[prompt]\r\n\r\n\r\n[prompt.overrides.fields]\r\n\"system.shared\" = \"中文\" # why\r\n\"tool.fetch-url.guidance\" = '''\r\nx'''\r\n";
    assert_eq!(settled.changes[0].new.text, moved);
    assert!(settled.analysis.findings.is_empty());
}

#[test]
fn a_recipes_faults_are_all_named_and_none_twice() {
    let recipe = |rest: &str| {
        let text = format!("schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n{rest}");
        Tree::new(&[("r/recipe.toml", &text)]).findings()
    };
    let option = "[options.a]\nname = \"A\"\ndefault = true\nappend.common.steering = { text = \"x\" }";
    let prompts =
        "[prompts]\nsteering_on_turn = 1\nsystem = { text = \"x\", when = \"b\" }\nfields.\"system.x\" = \"x\"";
    let faults =
        ["wrong-type: 1", "unknown-option: \"b\"", "unknown-field: \"system.x\"", "missing-patch-target: steering"];
    assert_eq!(recipe(&format!("{prompts}\n{option}")), faults.map(|fault| format!("error {fault}")));
    assert_eq!(recipe(&format!("[prompts]\nsteerng = {{ text = \"x\" }}\n{option}")), ["error unknown-key: steerng"]);
    assert_eq!(recipe("[prompts]\nsystem = { text = \"x\", when = \"a\" }\n[option.a]"), ["error unknown-key: option"]);
}

#[test]
fn settings_in_the_wrong_place_are_pointed_out() {
    let one = |path: &str, text: &str| Tree::new(&[(path, text)]).findings();
    assert_eq!(one("p/.kiki/local.toml", "[workspace]\n[prompt.variables]"), ["warning ignored-key: prompt"]);
    assert_eq!(one(".kiki/skills/s.md", "Work in ${cwd}, not `${os}`."), ["warning literal-placeholder: ${cwd}"]);
    assert_eq!(profile("main: true\nmodel_alias: inherit"), ["warning ineffective-setting: inherit"]);
    assert_eq!(profile("tools: [mcp__my.server__get, mcp__a-b__get]"), ["warning unknown-tool: mcp__my.server__get"]);
}
