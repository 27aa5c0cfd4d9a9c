//! From a spec to Kimi Code's agent files.

use promptls_lint::migrate::{Migration, convert};

use super::with_template;
use crate::support::Tree;

const MAIN: &str = "agent:
  name: Shop_Keeper
  system_prompt_path: system.md
  system_prompt_args: {TEAM: core}
  tools: [kimi_cli.tools.multiagent:Task, kimi_cli.tools.shell:Shell, kimi_cli.tools.think:Think, acme:Ticket]
  exclude_tools: [kimi_cli.tools.shell:Shell]
  temperature: 0.2
  subagents:
    coder: {path: sub.yaml, description: \"Codes: well\\n---\"}
";
const SUB: &str = "agent:
  extend: default
  model: fast
  allowed_tools: [kimi_cli.tools.file:ReadFile]
  system_prompt_args: {ROLE_ADDITIONAL: Be brief.}
";

/// The migration, and the text that each loss points at.
fn migrated() -> (Tree, Migration, Vec<String>) {
    let template = "${ TEAM | upper } in ${ KIMI_WORK_DIR } at ${KIMI_NOW}.\n{% if KIMI_OS == 'Windows' %}W{% endif %}";
    let project = Tree::project(&[("agent.yaml", MAIN), ("sub.yaml", SUB), ("system.md", template)]);
    let workspace = project.workspace();
    let migration = convert(&workspace, &project.root.join("agent.yaml")).unwrap();
    let places = migration.losses.iter().map(|loss| workspace.document(loss.span.file).slice(loss.span).to_owned());
    let places = places.collect();
    (project, migration, places)
}

#[test]
fn the_files_keep_the_meaning_and_pass_check() {
    let (project, migration, _) = migrated();
    let main = "---\nname: shop-keeper\ndescription: \"The shop-keeper agent.\"\ntools:\n  - Agent\n  - Skill\n  - \"mcp__*\"\n\
                disallowedTools:\n  - Bash\nsubagents:\n  - coder\n---\n\nCORE in ${cwd} at (unknown).\n";
    let sub = "---\nname: coder\ndescription: \"Codes: well\\n---\"\noverride: true\ntools:\n  - Read\n  - Skill\n---\n\n\
               ${base_prompt}\n\nBe brief.\n";
    let files: Vec<_> = migration.files.iter().map(|file| (&*file.name, &*file.text)).collect();
    assert_eq!(files, [("shop-keeper.md", main), ("coder.md", sub)]);
    for file in &migration.files {
        project.write(format!(".kimi-code/agents/{}", file.name), &file.text);
    }
    assert_eq!(project.findings_in(".kimi-code"), [""; 0]);
}

#[test]
fn everything_that_is_lost_or_changed_is_listed() {
    let think = "kimi_cli.tools.think:Think";
    let expected = [
        "agent",
        "Shop_Keeper",
        think,
        "acme:Ticket",
        "temperature",
        "coder",
        "model",
        "ROLE_ADDITIONAL",
        "KIMI_NOW",
        "KIMI_OS",
    ];
    assert_eq!(migrated().2, expected);
}

#[test]
fn one_file_in_the_way_stops_all_of_them() {
    let (project, ..) = migrated();
    project.write("out/coder.md", "mine");
    project.run("migrate agent.yaml --out out").exits(2).says("coder.md");
    assert_eq!(std::fs::read_dir(project.root.join("out")).unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(project.root.join("out/coder.md")).unwrap(), "mine");
}

#[test]
fn a_broken_spec_is_refused_with_its_reason() {
    let project = with_template("${OWNER}");
    let reason = convert(&project.workspace(), &project.root.join("agent.yaml")).err().unwrap();
    assert!(reason.contains("system.md:2") && reason.contains("`OWNER` is not defined"), "{reason}");
}

#[test]
fn a_folder_gives_each_main_agent_and_each_subagent_once() {
    let main = "agent:\n  extend: base.yaml\n  subagents:\n    helper: {path: helper.yaml, description: Helps.}\n";
    let plain = "agent:\n  extend: default\n";
    let project = Tree::project(&[
        ("specs/base.yaml", plain),
        ("specs/helper.yaml", plain),
        ("specs/one.yaml", main),
        ("specs/two.yaml", main),
        ("specs/compose.yaml", "services: {}\n"),
    ]);
    let migration = convert(&project.workspace(), &project.path("specs")).unwrap();
    assert_eq!(migration.files.iter().map(|file| &file.name).collect::<Vec<_>>(), ["one.md", "helper.md", "two.md"]);
}
