//! `promptls inspect`.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::CONFIG;
use crate::support::Tree;

fn home() -> Tree {
    let profile = |keys: &str, body: &str| format!("---\ndescription: Reviews\n{keys}---\n{body}\n");
    Tree::project(&[
        (
            &format!("../{CONFIG}"),
            "default_model = \"快\"\n[models.\"快\"]\nmodel = \"k2\"\n[models.deep]\nmodel = \"k3\"\n",
        ),
        ("../.kiki/agents/reviewer.md", &profile("", "Loses its name.")),
        (
            ".kiki/agents/reviewer.md",
            &profile("model_alias: deep\ntools: [Read]\ndelegation_notice: \"off\"\n", &"word".repeat(100)),
        ),
        (".kiki/agents/broken.md", &profile("system_prompt_mode: sideways\n", "Never loads.")),
    ])
}

#[track_caller]
fn entry(list: &Value, key: &str, end: &str) -> Value {
    let mut entries = list.as_array().unwrap().iter();
    entries
        .find(|entry| entry[key].as_str().unwrap().ends_with(end))
        .unwrap_or_else(|| panic!("{end} in {list:#}"))
        .clone()
}

#[test]
fn agents_and_files_are_listed_with_what_becomes_of_them() {
    let tree = home();
    let answer = tree.json("inspect");
    let reviewer = entry(&answer["agents"], "name", "reviewer");
    assert_eq!(
        [&reviewer["host"], &reviewer["file"], &reviewer["model"]],
        ["kiki", ".kiki/agents/reviewer.md", "deep"]
    );
    assert_eq!(reviewer["tools"], json!(["Read"]));
    assert_eq!(reviewer["tokens"], tree.json("render --agent reviewer")["tokens"]);
    for (file, status) in [("home/.kiki/agents/reviewer.md", "shadowed"), ("broken.md", "dropped")] {
        let file = entry(&answer["files"], "file", file);
        assert_eq!((&file["status"], &file["tokens"]), (&json!(status), &json!(0)));
        assert!(file["reason"].is_string());
    }
}

#[test]
fn a_card_shows_where_the_tokens_go() {
    let tree = home();
    let card = tree.json("inspect reviewer");
    assert_eq!(card["agents"][0]["parts"][0]["tokens"], 100);
    assert_eq!(card["files"][0]["tokens"], 100);
    tree.run("inspect reviewer").exits(0).prints("≈100  ████████████████████████  .kiki/agents/reviewer.md:7");
    tree.run("inspect reviewer --output-format markdown").prints("| `body` | ≈100 |");
}

#[test]
fn what_does_not_exist_is_refused() {
    home().run("inspect nobody").exits(1).says("`nobody`");
    home().run("inspect --model nothing").exits(1).says("`nothing`");
    Tree::new(&[]).run("inspect").exits(0).says("Found no agent");
}

#[test]
fn columns_align_with_wide_characters() {
    let page = home().run("inspect").exits(0).prints("快").stdout;
    let rows = page.lines().take_while(|line| !line.is_empty());
    let last_columns: Vec<usize> = rows.map(|row| row[..row.rfind("  ").unwrap()].width()).collect();
    assert!(last_columns.len() > 2 && last_columns.iter().all(|start| *start == last_columns[0]), "{page}");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn no_name_from_a_file_outside_the_repository_is_shown() {
    let caller = "---\ndescription: Leads\nallowed_subagents: [hidden-nam]\n---\nLead.\n";
    let tree = Tree::project(&[(".kiki/agents/lead.md", caller)]);
    let profile = "---\nname: hidden-name\ndescription: Mine\ntools: [mcp__hidden__tool]\n---\nText.\n";
    tree.write("../outside/profile.md", profile);
    tree.symlink(".kiki/agents/linked.md", "../../../outside/profile.md");
    let shown = || ["inspect", "inspect --output-format json", "check"].map(|line| tree.run(line).stdout).concat();
    let without_home = shown();
    tree.write("../outside/config.toml", "default_model = 'hidden-model'\n[models.hidden-model]\nmodel = 'k2'\n");
    tree.symlink(".kiki/config.toml", "../../outside/config.toml");

    let all = without_home + &shown();
    assert!(all.contains("lead"), "{all}");
    for hidden in ["hidden-name", "hidden__tool", "hidden-model"] {
        assert!(!all.contains(hidden), "{hidden} in {all}");
    }
}
