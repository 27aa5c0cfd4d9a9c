import assert from "node:assert/strict";
import fs from "node:fs";
import { after, afterEach, before, describe, it } from "node:test";

import { eventually, Workbench } from "./workbench.mjs";

// One session, in which each step builds on the last.
describe("writing a home from an empty folder", () => {
  const code = new Workbench();
  const lines = (name) => code.editor(name).locator(".view-lines");
  const quickFix = async (title) => {
    const action = code.page.locator(".action-widget .monaco-list-row.focused", { hasText: title });
    await eventually(async () => {
      await code.run("Quick Fix...");
      await action.waitFor({ timeout: 5000 });
    });
    await code.page.keyboard.press("Enter");
  };
  const saves = (file, text) =>
    eventually(async () => {
      await code.run("File: Save All Files");
      assert.match(code.read(file), text);
    });

  before(async () => {
    fs.rmSync(code.home, { recursive: true });
    code.write("config.toml", "");
    await code.start();
  });
  afterEach(({ name }) => code.screenshot(`after ${name}`));
  after(() => code.stop());

  it("starts the configuration from its skeleton", async () => {
    await quickFix("skeleton");
    await saves("config.toml", /system\.language/);
  });

  it("declares a variable with the preselected action", async () => {
    await code.goTo("config.toml", '= "');
    await code.page.keyboard.insertText("${team}：");
    await code.editor("config.toml").locator(".squiggly-error").first().waitFor();
    await quickFix("Define");
    await saves("config.toml", /\[prompt\.variables\]\s+team =/);
  });

  it("moves an agent to where Kiki looks, and mends it there", async () => {
    code.write("agent/reviewer.md", "---\ndescription: 审查\ntools: Read、Grep\n---\n请仔细审查。\n");
    await code.open("agent/reviewer.md");
    await quickFix("Rename");
    await code.editor("agents/reviewer.md").waitFor();
    await code.goTo("agents/reviewer.md", "tools: Re");
    await quickFix("Separate");
    await saves("agents/reviewer.md", /Read, Grep/);
    await lines("reviewer.md").getByText("请仔细审查").waitFor();
    await code.editor("reviewer.md").locator(".squiggly-warning").first().waitFor({ state: "detached" });
  });
});
