//! `promptls diff` on real repositories.

use serde_json::{Value, json};

use crate::git::{commit, committed, git, replace};
use crate::support::{Run, Tree};

const CONFIG: &str = "kiki/config.toml";
const REVIEWER: &str = "kiki/agents/reviewer.md";
const KIMI_AGENT: &str = ".kimi-code/agents/helper.md";
const HELPER: &str = "---\nname: helper\ndescription: Helps\ntools: [Read, Bash]\n---\n每条意见不超过两句。\n";

fn home() -> Tree {
    let config = r#"default_model = "fast"
[prompt.variables]
team = "Platform"
[prompt.overrides.fields]
"system.language" = "Reply in German."
"system.shared" = "You work for ${team}."
[models.fast]
model = "k2"
parameters.temperature = 0.6
prompt_overrides.fields."system.language" = "Be brief."
[models.deep]
model = "k3"
cognition.steering = { text = "Plan first." }
"#;
    let reviewer = "---\ndescription: Reviews\nsystem_prompt_mode: append\n---\nReview for ${team}.\n";
    committed(&[(CONFIG, config), (REVIEWER, reviewer)])
}

fn changes(tree: &Tree, arguments: &str) -> Vec<Value> {
    tree.json(&format!("diff {arguments}"))["changes"].as_array().unwrap().clone()
}

#[track_caller]
fn change(tree: &Tree, name: &str) -> Value {
    let all = changes(tree, "");
    let named: Vec<_> = all.iter().filter(|change| change["name"] == name).collect();
    assert_eq!(named.len(), 1, "{name} in {all:#?}");
    named[0].clone()
}

fn line(file: &str, line: usize) -> Value {
    json!([{ "file": file, "line": line, "removed": false }])
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn each_change_is_shown_once_with_its_audience_and_its_line() {
    let tree = home();
    replace(&tree, CONFIG, "Platform", "Infrastructure");
    replace(&tree, CONFIG, "0.6", "0.9");
    replace(&tree, CONFIG, "Plan first", "Act first");
    replace(&tree, REVIEWER, "append", "replace");

    let team = change(&tree, "team");
    assert_eq!([&team["before"], &team["after"]], ["Platform", "Infrastructure"]);
    assert_eq!((&team["tokens"], &team["sources"]), (&json!(2), &line(CONFIG, 3)));
    let steering = change(&tree, "steering");
    assert_eq!((&steering["audience"][0]["models"], &steering["sources"]), (&json!(["deep"]), &line(CONFIG, 13)));
    let built_in = change(&tree, "built-in");
    assert_eq!((&built_in["after"], &built_in["sources"]), (&Value::Null, &line(REVIEWER, 3)));
    assert_eq!(built_in["audience"][0]["agents"], json!(["reviewer"]));
    tree.run("diff")
        .exits(0)
        .prints("- 0.6\n  + 0.9")
        .prints("~ [-Plan-]{+Act+} first.")
        .prints("every agent, on `fast`");
    tree.run("diff --exit-code").exits(1);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn an_edit_that_changes_nothing_says_so() {
    let tree = home();
    replace(&tree, CONFIG, "[models.fast]", "# The cheap one.\n[models.fast]");
    tree.run("diff --exit-code").exits(0).prints("The edit to 1 file changes nothing that an agent gets.");
    committed(&[]).run("diff").exits(0).prints("nothing was compared");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn what_kiki_tells_a_caller_of_its_subagents_is_compared() {
    let tree = home();
    let keys = "description: Plans\nallowed_subagents: [explore, { name: general, whenToUse: For code }]";
    replace(&tree, REVIEWER, "description: Reviews", keys);
    let description = change(&tree, "description");
    assert_eq!([&description["before"], &description["after"]], ["Reviews", "Plans"]);
    assert_eq!(description["audience"][0]["agents"], json!(["reviewer"]));
    assert_eq!(change(&tree, "allowed_subagents")["after"], "explore, general");
    assert_eq!(change(&tree, "whenToUse")["audience"][0]["callers"], json!(["reviewer"]));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn who_may_start_an_agent_and_the_products_name_are_compared() {
    let tree = home();
    replace(&tree, REVIEWER, "description:", "private: true\ndeny_models: [deep]\ndescription:");
    replace(&tree, CONFIG, "[prompt.variables]", "identity.name = \"Momo\"\n[prompt.variables]");
    assert_eq!(change(&tree, "private")["sources"], line(REVIEWER, 2));
    assert_eq!(change(&tree, "deny_models")["after"], "deep");
    assert_eq!(change(&tree, "identity.name")["after"], "Momo");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn a_new_default_model_reaches_those_who_name_none() {
    let tree = home();
    replace(&tree, CONFIG, "default_model = \"fast\"", "default_model = \"deep\"");
    let model = change(&tree, "model");
    assert_eq!([&model["before"], &model["after"]], ["fast", "deep"]);
    assert_eq!((&model["audience"][0]["models"], &model["sources"]), (&json!([]), &line(CONFIG, 1)));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn agents_appear_vanish_and_stop_loading() {
    let tree = committed(&[(KIMI_AGENT, HELPER), (".kimi-code/agents/old.md", &HELPER.replace("helper", "old"))]);
    tree.write(".kimi-code/agents/new.md", HELPER.replace("helper", "new"));
    git(&tree, "rm --quiet .kimi-code/agents/old.md");
    replace(&tree, KIMI_AGENT, "name: helper", "name: Bad Name");
    tree.run("diff").prints("new agent `new`").prints("agent `old` is gone").prints("agent `helper` stops loading");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn chinese_tools_skills_and_instructions_are_compared() {
    let skill = ".kimi-code/skills/tidy/SKILL.md";
    let tree = committed(&[
        (KIMI_AGENT, HELPER),
        ("AGENTS.md", "Use tabs.\n"),
        (skill, "---\nname: tidy\ndescription: Tidies\n---\nSort imports.\n"),
    ]);
    replace(&tree, KIMI_AGENT, "两句", "三句");
    replace(&tree, KIMI_AGENT, ", Bash", "");
    replace(&tree, "AGENTS.md", "tabs", "spaces");
    replace(&tree, skill, "Sort", "Group");
    tree.run("diff").prints("每条意见不超过[-两-]{+三+}句。").prints("body of skill `tidy`");
    assert_eq!(change(&tree, "AGENTS.md")["sources"], line("AGENTS.md", 1));
    assert_eq!(change(&tree, "tools")["before"], "Bash");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn a_kimi_cli_argument_reaches_the_specs_that_use_it() {
    let base = "version: 1\nagent:\n  extend: default\n  name: base\n  system_prompt_path: a.md\n  \
                system_prompt_args:\n    ROLE: reviewer\n";
    let child = "version: 1\nagent:\n  extend: base.yaml\n  name: child\n  system_prompt_args:\n    ROLE: tester\n";
    let tree =
        committed(&[("base.yaml", base), ("child.yaml", child), ("a.md", "You are a ${ROLE} on ${KIMI_NOW}.\n")]);
    replace(&tree, "child.yaml", "tester", "writer");
    let all = changes(&tree, "");
    assert_eq!(all.len(), 1, "{all:#?}");
    assert_eq!((&all[0]["after"], &all[0]["sources"]), (&json!("writer"), &line("child.yaml", 6)));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn revisions_are_read_from_any_folder_and_nothing_is_touched() {
    let tree = committed(&[(KIMI_AGENT, HELPER), ("sub/.keep", "")]);
    git(&tree, "switch --quiet --create topic");
    replace(&tree, KIMI_AGENT, "两句", "三句");
    commit(&tree);
    git(&tree, "gc --quiet");
    replace(&tree, KIMI_AGENT, "三句", "四句");
    let index = std::fs::read(tree.path(".git/index")).unwrap();
    for revisions in ["main topic", "main..topic", "main...", "HEAD~1 HEAD"] {
        let mut command = tree.command(&format!("diff {revisions}"));
        Run::of(command.current_dir(tree.path("sub")), "").exits(0).prints("[-两-]{+三+}");
    }
    tree.run("diff main").prints("[-两-]{+四+}");
    assert_eq!(std::fs::read(tree.path(".git/index")).unwrap(), index);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn what_cannot_be_compared_is_an_error() {
    Tree::new(&[]).run("diff").exits(2).says("not in a git repository");
    let tree = committed(&[(KIMI_AGENT, HELPER)]);
    commit(&tree);
    tree.run("diff nowhere").exits(2).says("no revision `nowhere`");
    git(&tree, "clone --quiet --no-local --depth 1 . ../shallow");
    Run::of(tree.command("diff HEAD~1").current_dir(tree.home.join("shallow")), "").exits(2).says("shallow clone");

    let blob = git(&tree, &format!("rev-parse HEAD:{KIMI_AGENT}"));
    std::fs::remove_file(tree.path(format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()))).unwrap();
    // A file that still has its committed text is known by its hash, so only a changed one needs the old copy.
    tree.write(KIMI_AGENT, format!("{HELPER}More.\n"));
    tree.run("diff").exits(2).says("Cannot read `.kimi-code/agents/helper.md`");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn ignored_files_and_converted_line_ends_are_no_change() {
    let tree =
        committed(&[(".gitignore", "private/\n"), (".gitattributes", "* text eol=crlf\n"), ("AGENTS.md", "A\nB\n")]);
    tree.write(".kimi-code/agents/private/mine.md", HELPER);
    tree.write("AGENTS.md", "A\r\nB\r\n");
    tree.run("inspect").prints("helper");
    assert_eq!(changes(&tree, ""), [Value::Null; 0]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn links_lead_into_the_revision() {
    let tree = home();
    tree.symlink("../.kiki", tree.path("kiki"));
    tree.write("texts/a.md", "---\ndescription: Links\n---\nOld words.\n");
    tree.symlink("kiki/agents/linked.md", "../../texts/a.md");
    commit(&tree);
    replace(&tree, "texts/a.md", "Old", "New");
    assert_eq!(change(&tree, "body")["sources"], line("texts/a.md", 4));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn markdown_keeps_text_inert_and_secrets_and_outside_files_out() {
    let tree = committed(&[(KIMI_AGENT, HELPER)]);
    tree.write("../.kimi-code/agents/mine.md", "---\nname: private-name\ndescription: Mine\n---\n${base_prompt}\n");
    tree.write("../.kimi-code/agents/taken.md", "---\nname: taken\ndescription: Mine\n---\nconfidential\n");
    tree.write("../outside.md", "---\nname: linked\ndescription: Mine\n---\nconfidential\n");
    tree.symlink(".kimi-code/agents/linked.md", "../../../outside.md");
    tree.write(".kimi-code/agents/taken.md", HELPER.replace("helper", "taken"));
    tree.write("AGENTS.md", "a | b </details> @all\n```\n# Out\nUse sk-abcdefghijklmnop1234.\n");

    let run = tree.run("diff --output-format markdown").exits(0).says("Credentials are masked");
    for hidden in ["confidential", "private-name", "sk-abc", "我的 home"] {
        assert!(!run.stdout.contains(hidden), "{hidden} in {}", run.stdout);
    }
    let run = run.prints("````diff\n").prints("+ a | b </details> @all\n+ ```\n+ # Out\n");
    assert!(run.stdout.find("|---|") < run.stdout.find("<details>"));
    assert!(!tree.json("diff").to_string().contains("linked\",\"before"));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn markdown_fits_a_comment() {
    let tree = committed(&[(KIMI_AGENT, HELPER)]);
    for number in 0..300 {
        let text = HELPER.replace("helper", &format!("new-{number}")) + &"Many words.\n".repeat(200);
        tree.write(format!(".kimi-code/agents/new-{number}.md"), text);
    }
    let page = tree.run("diff --output-format markdown").exits(0).prints("do not fit here").stdout;
    assert!(page.len() < 65_536);
    assert_eq!(page.matches("<details>").count(), page.matches("</details>").count());
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn a_configuration_that_kiki_can_no_longer_read_is_a_change() {
    let tree = home();
    tree.write(CONFIG, tree.read(CONFIG) + "[broken\n");
    let start = change(&tree, "start");
    assert_eq!([&start["before"], &start["after"]], ["starts", "refused"]);
    assert_eq!(start["reasons"].as_array().unwrap().len(), 1, "{start}");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn a_plugin_is_compared_before_it_is_installed() {
    let manifest = r#"{ "name": "notes", "skills": "./skills/", "systemPrompt": "Take notes." }"#;
    let skill = "---\nname: tidy\ndescription: Tidies notes\n---\nSort them.\n";
    let tree = committed(&[("kimi.plugin.json", manifest), ("skills/tidy/SKILL.md", skill)]);
    replace(&tree, "kimi.plugin.json", "Take", "Burn");
    replace(&tree, "skills/tidy/SKILL.md", "Sort", "Shuffle");
    assert_eq!(change(&tree, "plugin notes")["after"], "Burn notes.");
    assert_eq!(change(&tree, "notes:tidy")["kind"], "skill-body");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn the_instructions_of_a_repository_that_holds_the_home_are_compared() {
    let config = "default_model = \"m\"\n[models.m]\nmodel = \"k2\"\n";
    let tree =
        committed(&[(".kiki/config.toml", config), (".kiki/SYSTEM.md", "Help.\n"), ("AGENTS.md", "Use tabs.\n")]);
    replace(&tree, "AGENTS.md", "tabs", "spaces");
    tree.run("diff").exits(0).prints("spaces");
}
