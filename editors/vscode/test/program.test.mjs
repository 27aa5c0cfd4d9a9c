import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { eventually, Workbench, write } from "./workbench.mjs";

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
