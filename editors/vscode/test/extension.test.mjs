import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";

import { eventually, Workbench } from "./workbench.mjs";

// One session, in which each step builds on the last.
describe("editing the demo home", () => {
  const code = new Workbench();
  const errors = () => code.editor("config.toml").locator(".squiggly-error");
  const lines = (name) => code.editor(name).locator(".view-lines");
  const noErrors = () => errors().first().waitFor({ state: "detached" });
  const mistype = async () => {
    await code.goTo("config.toml", '"system.lan');
    await code.page.keyboard.insertText("j");
    await errors().first().waitFor();
  };

  before(async () => {
    await code.start();
    await code.status.getByText("default context").waitFor();
  });
  afterEach(({ name }) => code.screenshot(`after ${name}`));
  after(() => code.stop());

  it("shows a diagnostic, and clears it when the text is fixed", async () => {
    await mistype();
    await code.hover(/system\.lanjguage.*unknown-field/s);
    await code.screenshot("diagnostic");
    await code.goTo("config.toml", '"system.lan');
    await code.page.keyboard.press("Delete");
    await noErrors();
  });

  it("mends a misspelt id with a quick fix", async () => {
    await mistype();
    await eventually(async () => {
      await code.run("Quick Fix...");
      await code.page.locator(".action-widget").getByText("system.language").waitFor({ timeout: 5000 });
    });
    await code.screenshot("quick fix");
    await code.page.keyboard.press("Enter");
    await noErrors();
    assert.doesNotMatch(await lines("config.toml").innerText(), /lanjguage/);
  });

  it("completes a field id", async () => {
    await code.goTo("config.toml", '"system.');
    for (let left = "language".length; left > 0; left--) await code.page.keyboard.press("Delete");
    await code.page.keyboard.insertText("ult");
    await code.suggest("ultimate_reminders");
    await code.screenshot("completion");
    await code.page.keyboard.press("Enter");
    await lines("config.toml")
      .getByText(/^"system\.ultimate_reminders"\s=/)
      .waitFor();
    await code.run("File: Revert File");
    await lines("config.toml").getByText("ultimate_reminders").waitFor({ state: "detached" });
  });

  it("changes the hover with the context, and lists the six written layers", async () => {
    await code.goTo("config.toml", '"system.lan');
    await code.hover(/for agent agent/);
    await code.chooseContext("agent", "reviewer");
    await code.chooseContext("model", "fast");
    await code.goTo("config.toml", '"system.lan');
    const hover = await code.hover(/for agent reviewer, model fast/);
    const chain = await hover.locator("li").allInnerTexts();
    const sources = chain.flatMap((layer) => /[\w.]+(?=:\d)/.exec(layer) ?? []);
    assert.equal(sources.join(" "), "reviewer.md reviewer.md recipe.toml recipe.toml config.toml config.toml");
    assert.match(chain[0], /^effective/);
    await code.screenshot("hover");
  });

  it("keeps a picked model through its rename", async () => {
    await code.goTo("config.toml", "[models.fa");
    await code.run("Rename Symbol");
    await code.page.locator(".rename-box input").fill("swift");
    await code.page.keyboard.press("Enter");
    await code.status.getByText("reviewer · swift").waitFor();
    await code.run("File: Save All Files");
  });

  it("reopens the list after a folder", async () => {
    await code.goTo("config.toml", 'files = ["prom');
    for (let left = "pts/base.toml".length; left > 0; left--) await code.page.keyboard.press("Delete");
    await code.suggest("prompts/");
    await code.page.keyboard.press("Enter");
    await code.suggestion("base.toml").waitFor();
    await code.page.keyboard.press("Enter");
    await lines("config.toml").getByText("prompts/base.toml").waitFor();
    await code.run("File: Revert File");
  });

  it("updates the path that names a renamed file", async () => {
    await code.open("prompts/base.toml");
    await code.run("File: Reveal Active File in Explorer View");
    await code.page.locator(".explorer-folders-view .monaco-list-row.focused", { hasText: "base.toml" }).waitFor();
    await code.page.keyboard.press("F2");
    await code.page.locator(".explorer-folders-view input").fill("团队.toml");
    await code.page.keyboard.press("Enter");
    await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "OK" }).click();
    await code.editor(encodeURIComponent("团队.toml")).waitFor();
    await code.open("config.toml");
    await lines("config.toml").getByText("prompts/团队.toml").waitFor();
  });

  it("offers a skeleton in an empty profile", async () => {
    code.write("agents/planner.md", "");
    await code.open("agents/planner.md");
    await code.suggest(/profile/i);
    await code.page.keyboard.press("Enter");
    await lines("planner.md").getByText("description").waitFor();
    await code.run("File: Revert File");
  });

  it("checks a persona and both plugin manifests", async () => {
    const manifest = '{ "name": "tidy", "skills": "./absent" }';
    for (const [file, text] of Object.entries({
      "personas/guide/persona.md": "---\nname: 向导\ntools: [Read]\n---\nGuide the release.\n",
      "../one/kimi.plugin.json": manifest,
      "../two/.kimi-plugin/plugin.json": manifest,
    })) {
      code.write(file, text);
      await code.open(file);
      await code.editor(file.replace("..", "")).locator(".squiggly-error").first().waitFor();
    }
  });
});
