//! `migrate`, as a command.

use crate::sandbox::Sandbox;

#[test]
fn the_new_files_pass_a_check_and_are_never_replaced() {
    let spec = "agent:\n  extend: default\n  name: scout\n  system_prompt_path: scout.md\n";
    let sandbox = Sandbox::with(&[("agent.yaml", spec), ("scout.md", "Look around.\n")]);
    sandbox.run("migrate agent.yaml --out .kimi-code/agents").exits(0).prints("Wrote .kimi-code/agents/scout.md\n");
    sandbox.run("check .kimi-code").exits(0).says("Kimi Code: ");
    sandbox.run("migrate agent.yaml --out .kimi-code/agents").exits(2).says("nothing was written");
    sandbox.run("migrate scout.md --out other").exits(1).says("not a Kimi CLI spec");
}
