import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";

import { eventually, Workbench } from "./workbench.mjs";

// One session, in which each step builds on the last.
describe("the views of the demo home", () => {
  const code = new Workbench();
  const block = (panel, text) => panel.locator(".block", { hasText: text });
  const row = (text) => code.page.locator(".sidebar .customview-tree .monaco-list-row", { hasText: text });
  const isAtLine = (line) => code.page.locator(".statusbar").getByText(`Ln ${line},`).waitFor();
  let preview;

  before(async () => {
    await code.start();
    await code.status.getByText("default context").waitFor();
  });
  afterEach(({ name }) => code.screenshot(`after ${name}`));
  after(() => code.stop());

  it("opens the whole prompt from a code lens, with the layer of each piece", async () => {
    await code.open("agents/reviewer.md");
    await code.editor("reviewer.md").getByRole("button", { name: /≈\d+/ }).click();
    preview = await code.panel("preview");
    assert.match(await block(preview, "每条不超过两句").innerText(), /profile.*agents\/reviewer\.md:15/s);
    assert.match(await block(preview, "Lead with the answer").innerText(), /Recipe.*concise\/system\.md:1/s);
  });

  it("highlights the piece under the editor's cursor", async () => {
    await code.goTo("agents/reviewer.md", "        system.lan");
    await eventually(async () => {
      assert.deepEqual(await preview.locator(".current").allInnerTexts(), ["用中文写评审意见，每条不超过两句。"]);
    });
    await code.screenshot("preview light");
    await code.page.emulateMedia({ colorScheme: "dark" });
    await preview.locator("body.vscode-dark").waitFor();
    await code.screenshot("preview dark");
  });

  it("dims built-in text, and folds it", async () => {
    const marker = preview.locator("details .built-in").first();
    assert.equal(await marker.evaluate((run) => run.ownerDocument.defaultView.getComputedStyle(run).opacity), "0.6");
    await preview.getByLabel("Fold built-in text").check();
    await marker.waitFor({ state: "hidden" });
    await preview.getByText("只报告真正的缺陷").waitFor();
  });

  it("follows edits, and shows markup as text", async () => {
    await code.editor("reviewer.md").click();
    await code.goTo("agents/reviewer.md", "\n---\n");
    await code.page.keyboard.insertText("<b id=made>签名</b>：${product_name}\n");
    await preview.getByText("<b id=made>签名</b>：Kiki").waitFor();
    assert.equal(await preview.locator("#made, details[open]").count(), 0);
    await code.run("File: Revert File");
  });

  it("follows the disk and the context", async () => {
    code.write("recipes/concise/system.md", "# Style\n\nWritten by another program.\n");
    await preview.getByText("Written by another program.").waitFor();
    code.write("personas/guide/persona.md", "---\nname: 向导\n---\nGuide the release.\n");
    await eventually(async () => {
      await preview.locator("button.context").click();
      await code.pick("promptls context", "persona");
      await code.page.locator(".quick-input-list").getByText("guide").click({ timeout: 5000 });
    });
    await preview.getByText("Guide the release.").waitFor();
    await code.editor("reviewer.md").click();
    await code.status.click();
    await code.pick("promptls context", "reset");
    await code.chooseContext("caller", "agent");
    await preview.locator("button.context", { hasText: "caller agent" }).waitFor();
    await code.status.click();
    await code.pick("promptls context", "reset");
  });

  it("opens the source of a piece, and of a variable inside it", async () => {
    await preview.getByText("Written by another program.").click();
    await code.editor("concise/system.md").waitFor();
    await isAtLine(3);
    await preview.getByText("平台组", { exact: true }).first().click();
    await code.editor("config.toml").waitFor();
    await isAtLine(4);
  });

  it("shows a chosen slot, also after a reload", async () => {
    await code.open("agents/reviewer.md");
    await code.run("promptls: Preview slot");
    await code.pick("Slot to preview", "anchor");
    await preview.getByText("This slot is absent").waitFor();
    await preview.getByRole("button", { name: /^steering / }).click();
    await preview.getByText("Report defects, not preferences.").waitFor();
    await code.reload();
    preview = await code.panel("preview");
    await preview.getByText("Report defects, not preferences.").waitFor();
  });

  it("explains a field, follows edits and the disk, survives a reload, and opens sources", async () => {
    await code.open("config.toml");
    await code.chooseContext("agent", "reviewer");
    await code.goTo("config.toml", '"system.lan');
    await code.run("promptls: Explain field");
    let panel = await code.panel("explain");
    await panel.getByText("for agent reviewer, model fast").waitFor();
    await panel.getByText("config.toml:11", { exact: true }).waitFor();
    await code.screenshot("explain");

    await code.goTo("config.toml", "");
    await code.page.keyboard.insertText("\n".repeat(100));
    await panel.getByText("config.toml:111", { exact: true }).waitFor();
    await code.run("File: Save");
    code.write("agents/reviewer.md", code.read("agents/reviewer.md").replace("两句", "三句"));
    await panel.getByText("每条不超过三句").waitFor();

    await code.reload();
    panel = await code.panel("explain");
    await panel.getByText("agents/reviewer.md:15").click();
    await code.editor("reviewer.md").waitFor();
    await isAtLine(15);
  });

  it("lists agents and files in a tree that follows edits", async () => {
    await code.run("promptls: Show agents and files");
    await row(/^reviewer\s*fast/).waitFor();
    await code.editor("reviewer.md").click();
    await code.goTo("agents/reviewer.md", "---\n");
    await code.page.keyboard.insertText("model_alias: deep\n");
    await row(/^reviewer\s*deep/).waitFor();

    await row(/^auditor/).click();
    await (await code.panel("preview")).getByText("List each dependency").waitFor();
    await row(/^auditor/)
      .locator(".monaco-tl-twistie")
      .click();
    await row(/^profile.*%/)
      .first()
      .waitFor();
    code.write("agents/broken.md", "No frontmatter.\n");
    await row(/^Agents/).click();
    await row(/broken\.md\s*dropped/).waitFor();
  });
});
