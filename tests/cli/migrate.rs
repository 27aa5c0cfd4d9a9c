//! `migrate`, as a command.

use crate::support::Tree;

#[test]
fn the_new_files_pass_a_check_and_are_never_replaced() {
    let spec = "agent:\n  extend: default\n  name: scout\n  system_prompt_path: scout.md\n";
    let tree = Tree::new(&[("agent.yaml", spec), ("scout.md", "Look around.\n")]);
    tree.run("migrate agent.yaml --out .kimi-code/agents").exits(0).prints("Wrote .kimi-code/agents/scout.md\n");
    tree.run("check .kimi-code").exits(0).says("Kimi Code: ");
    tree.run("migrate agent.yaml --out .kimi-code/agents").exits(2).says("nothing was written");
    tree.run("migrate scout.md --out other").exits(1).says("not a Kimi CLI spec");
}

#[test]
fn a_dry_run_shows_the_files_without_credentials_and_writes_none() {
    let spec =
        "agent:\n  extend: default\n  system_prompt_path: s.md\n  system_prompt_args: {API_KEY: hunter2hunter2}\n";
    let tree = Tree::new(&[("specs/scout.yaml", spec), ("specs/s.md", "Log in with ${API_KEY}.\n")]);
    let run = tree.run("migrate specs --dry-run").exits(0).prints("Would write .kimi-code/agents/scout.md:\n---\n");
    assert!(run.stdout.contains("Log in with **") && !run.stdout.contains("hunter2"), "{}", run.stdout);
    assert!(!tree.path(".kimi-code").exists());
    tree.run("migrate specs").exits(0);
    assert!(tree.read(".kimi-code/agents/scout.md").ends_with("Log in with hunter2hunter2.\n"));
}
