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
