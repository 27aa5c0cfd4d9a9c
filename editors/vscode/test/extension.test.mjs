import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, describe, it, test } from "node:test";

import { eventually, Workbench, write } from "./workbench.mjs";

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
    const suggestion = code.page.locator(".suggest-widget .monaco-list-row", { hasText: "ultimate_reminders" });
    await eventually(async () => {
      await code.run("Trigger Suggest");
      await suggestion.waitFor({ timeout: 5000 });
    });
    await code.screenshot("completion");
    await code.page.keyboard.press("Enter");
    await lines("config.toml")
      .getByText(/^"system\.ultimate_reminders"\s=/)
      .waitFor();
    await code.run("File: Revert File");
    await lines("config.toml").getByText("ultimate_reminders").waitFor({ state: "detached" });
  });

  it("changes the hover with the context, and lists six layers", async () => {
    await code.goTo("config.toml", '"system.lan');
    await code.hover(/for agent agent/);
    for (const [part, value] of Object.entries({ agent: "reviewer", model: "fast" })) {
      await code.status.click();
      await code.pick("promptls context", part);
      await code.pick(`promptls context: ${part}`, value);
      await code.status.getByText(value).waitFor();
    }
    await code.goTo("config.toml", '"system.lan');
    const hover = await code.hover(/for agent reviewer, model fast/);
    const chain = await hover.locator("li").allInnerTexts();
    const sources = chain.flatMap((layer) => /[\w.]+(?=:\d)/.exec(layer) ?? []);
    assert.equal(sources.join(" "), "reviewer.md reviewer.md recipe.toml recipe.toml config.toml config.toml");
    assert.match(chain[0], /^effective/);
    await code.screenshot("hover");
  });

  it("explains a field beside the editor, follows edits, and opens sources", async () => {
    await code.goTo("config.toml", '"system.lan');
    await code.run("promptls: Explain field");
    const panel = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await panel.getByText("for agent reviewer, model fast").waitFor();
    const line = Number(/Ln (\d+)/.exec(await code.page.locator(".statusbar").innerText())[1]);
    await panel.getByText(`config.toml:${line}`, { exact: true }).waitFor();
    await code.screenshot("explain");

    await code.goTo("config.toml", "");
    await code.page.keyboard.insertText("\n".repeat(100));
    await panel.getByText(`config.toml:${line + 100}`, { exact: true }).waitFor();
    await eventually(async () => {
      await panel.getByText("reviewer.md:").first().click({ timeout: 5000 });
      await code.editor("reviewer.md").waitFor({ timeout: 5000 });
    });
  });

  it("previews a prompt beside the editor, and follows edits", async () => {
    await code.open("agents/reviewer.md");
    await code.run("promptls: Preview prompt");
    await lines("promptls:").waitFor();
    await code.goTo("agents/reviewer.md", "\n---\n");
    await code.page.keyboard.insertText("签名：${product_name}\n");
    await lines("promptls:").getByText("签名：Kiki").waitFor();
  });
});

/**
 * Runs `body` on a new workbench whose workspace holds a server: the real one, with its ids noted.
 * It lies at `installedAt`, or else at `./server`, which the workspace settings then name.
 */
function withOwnServer(name, { installedAt, ...options }, body) {
  test(name, async (context) => {
    const code = new Workbench();
    context.after(async () => {
      await code.screenshot(`after ${name}`);
      await code.stop();
    });
    const [real, noted] = [path.join(import.meta.dirname, "../server/promptls"), path.join(code.scratch, "ids")];
    write(noted, "");
    write(path.join(code.home, installedAt ?? "server"), `#!/bin/sh\necho $$ >>'${noted}'\nexec '${real}' "$@"\n`, {
      mode: 0o755,
    });
    if (!installedAt) {
      write(path.join(code.home, ".vscode/settings.json"), JSON.stringify({ "promptls.server.path": "./server" }));
    }
    await code.start(options);
    await code.status.getByText("default context").waitFor();
    await body(code, () => fs.readFileSync(noted, "utf8").split("\n").filter(Boolean).map(Number));
  });
}

withOwnServer(
  "an untrusted workspace cannot supply the server",
  { trusted: false, settings: { "promptls.server.path": "./server" } },
  async (code, started) => {
    await code.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
    assert.deepEqual(started(), []);
  },
);

withOwnServer("a trusted workspace's installed server is run", { installedAt: ".venv/bin/promptls" }, (_, started) => {
  assert.equal(started().length, 1);
});

withOwnServer(
  "an untrusted workspace's installed server is not run",
  { installedAt: ".venv/bin/promptls", trusted: false },
  async (code, started) => {
    await code.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
    assert.deepEqual(started(), []);
  },
);

withOwnServer("a crashed or missing server gets a message with a remedy", {}, async (code, started) => {
  const notice = (text) => code.page.locator(".notification-toast", { hasText: text });
  process.kill(started()[0], "SIGKILL");
  await eventually(() => assert.equal(started().length, 2));
  await code.goTo("config.toml", '"system.lan');
  await code.hover(/Precedence/);

  process.kill(started()[1], "SIGKILL");
  await notice("stopped unexpectedly").waitFor();
  const program = path.join(code.home, "server");
  fs.renameSync(program, `${program}.away`);
  await notice("stopped unexpectedly").getByRole("button", { name: "Restart" }).click();
  await notice(/did not start.*promptls\.server\.path/s).waitFor();
  await code.screenshot("missing server");

  fs.renameSync(`${program}.away`, program);
  await notice("did not start").getByRole("button", { name: "Restart" }).click();
  await code.status.getByText("default context").waitFor();
  assert.equal(started().length, 3);
});
