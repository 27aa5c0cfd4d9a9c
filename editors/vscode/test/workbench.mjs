// Real code-server on loopback, with the packaged extension installed, seen through Chromium.
// Needs `code-server` and `chromium` on PATH, and PROMPTLS_VSIX.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

/** Generous, for a loaded machine. Nothing waits this long unless it fails. The variable shortens a failing run. */
const PATIENCE_MS = Number(process.env.PROMPTLS_PATIENCE_MS ?? 120_000);
const SCREENSHOTS = path.join(import.meta.dirname, "../screenshots");

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "files.autoSave": "off",
  "window.autoDetectColorScheme": true,
  "editor.hover.above": false,
  "editor.occurrencesHighlight": "off",
  "workbench.hover.delay": 600_000,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.autoClosingQuotes": "never",
  "editor.wordBasedSuggestions": "off",
};

/** Repeats `attempt` until it stops throwing. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(200);
    }
  }
}

export class Workbench {
  scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "promptls-")));
  /** The opened folder: a copy of the demo home. */
  home = path.join(this.scratch, "用户 目录", ".kiki");

  constructor() {
    fs.cpSync(path.join(import.meta.dirname, "../../../fixtures/kiki-home"), this.home, { recursive: true });
  }

  async start({ trusted = true, settings = {}, language } = {}) {
    write(path.join(this.scratch, "data/User/settings.json"), JSON.stringify({ ...SETTINGS, ...settings }));
    const folders = ["--user-data-dir", `${this.scratch}/data`, "--extensions-dir", `${this.scratch}/extensions`];
    // An unset gallery would mean the public one.
    const env = { PATH: process.env.PATH, HOME: path.dirname(this.home), EXTENSIONS_GALLERY: "{}" };
    // code-server's launcher splits its arguments at spaces, which the checkout's path may hold.
    fs.copyFileSync(process.env.PROMPTLS_VSIX, `${this.scratch}/promptls.vsix`);
    execFileSync("code-server", [...folders, "--install-extension", `${this.scratch}/promptls.vsix`], { env });

    const flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
    if (trusted) flags.push("--disable-workspace-trust");
    const log = path.join(this.scratch, "code-server.log");
    const output = fs.openSync(log, "w");
    this.server = spawn("code-server", [...folders, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", output, output],
    });
    process.on("exit", () => this.killServer());
    const host = await eventually(() => {
      const text = fs.readFileSync(log, "utf8");
      return /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(text)?.[1] ?? assert.fail(text);
    });

    this.browser = await chromium.launch({
      executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 900 }, deviceScaleFactor: 1.5 });
    this.page.setDefaultTimeout(PATIENCE_MS);
    // A language pack would set this. Without one, only the extension's texts are translated.
    if (language) await this.page.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = "${language}"`);
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${this.home}/config.toml`]]);
    await this.page.goto(
      `http://${host}/?folder=${encodeURIComponent(this.home)}&payload=${encodeURIComponent(payload)}`,
    );
    await this.editor("config.toml").waitFor();
  }

  async stop() {
    await this.browser?.close();
    this.killServer();
    fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 10 });
  }

  async reload() {
    // While its address names a file to open, a window restores no other editor.
    await this.page.evaluate('history.replaceState(null, "", location.href.split("&payload=")[0])');
    const loaded = this.page.waitForEvent("load");
    await this.run("Developer: Reload Window");
    await loaded;
  }

  /** The whole process group: the extension host and the language server are in it. */
  killServer() {
    if (this.server?.exitCode === null) process.kill(-this.server.pid, "SIGKILL");
    this.server = undefined;
  }

  editor(name) {
    return this.page.locator(`.editor-instance .monaco-editor[data-uri*="${name}"]`);
  }

  get status() {
    return this.page.locator('.statusbar-item[id="promptls.promptls.context"]');
  }

  read(file) {
    return fs.readFileSync(path.join(this.home, file), "utf8");
  }

  /** Writes a file of the home, as another program would. */
  write(file, text) {
    write(path.join(this.home, file), text);
  }

  /** The page inside one of the extension's panels: `preview` or `explain`. */
  async panel(kind) {
    const selector = kind === "preview" ? "main" : "article";
    return eventually(async () => {
      for (const frame of this.page.frames()) {
        const isPanel = frame.parentFrame()?.parentFrame() && (await frame.locator(selector).isVisible());
        if (isPanel) return frame;
      }
      assert.fail(`no ${kind} panel`);
    });
  }

  suggestion(text) {
    return this.page.locator(".suggest-widget .monaco-list-row.focused", { hasText: text });
  }

  /** Opens the completion list, with this item first. */
  async suggest(text) {
    await eventually(async () => {
      await this.run("Trigger Suggest");
      await this.suggestion(text).waitFor({ timeout: 5000 });
    });
  }

  async chooseContext(part, value) {
    await this.status.click();
    await this.pick("promptls context", part);
    await this.pick(`promptls context: ${part}`, value);
    await this.status.getByText(value).waitFor();
  }

  /** Picks `label` in the quick pick that is open, or about to open, under `title`. */
  async pick(title, label) {
    await this.page.locator(".quick-input-title").getByText(title, { exact: true }).waitFor();
    await this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).click();
  }

  /** Runs a command by its name in the palette. */
  async run(command) {
    const row = this.page.locator(".quick-input-list .label-name").getByText(command, { exact: true }).first();
    await this.quickOpen(`>${command}`, () => row.click({ timeout: 5000 }));
  }

  async open(file) {
    const name = path.basename(file);
    const row = this.page.locator(".quick-input-list .label-name").getByText(name, { exact: true }).first();
    await this.quickOpen(path.join(this.home, file), () => row.click({ timeout: 5000 }));
    await this.editor(name).first().waitFor();
  }

  /** Puts the cursor just after the first occurrence of `text` in the file as it is on disk. */
  async goTo(file, text) {
    const whole = this.read(file);
    assert.ok(whole.includes(text), `${file} lacks ${text}`);
    const lines = whole.slice(0, whole.indexOf(text) + text.length).split("\n");
    const [line, column] = [lines.length, lines.at(-1).length + 1];
    await this.quickOpen(`:${line}:${column}`, async () => {
      await this.page.locator(".quick-input-list").getByText(`line ${line}`).waitFor({ timeout: 5000 });
      await this.page.keyboard.press("Enter");
      await this.page.locator(".statusbar").getByText(`Ln ${line}, Col ${column}`).waitFor({ timeout: 5000 });
    });
  }

  /** Starts again if the box closes, as it does when something else takes the focus. */
  async quickOpen(text, accept) {
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(text, { timeout: 5000 });
      await accept();
    });
  }

  /** The hover at the cursor, once its text matches. */
  async hover(pattern) {
    const hover = this.page.locator(".monaco-hover:visible").filter({ hasText: pattern });
    await eventually(async () => {
      await this.run("Show or Focus Hover");
      await hover.waitFor({ timeout: 5000 });
    });
    return hover;
  }

  async screenshot(name, options) {
    await this.page?.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`), ...options });
  }
}

export function write(file, text, options) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, options);
}
