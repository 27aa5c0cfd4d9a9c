import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import typescript from "typescript";

import { Workbench } from "./workbench.mjs";

const ROOT = path.join(import.meta.dirname, "..");
const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");

/** What a translation must keep: `{0}` and `code spans`. */
const placeholders = (text) => (text.match(/\{\w+\}|`[^`]+`/g) ?? []).sort();

function assertTranslated(english, chinese) {
  assert.deepEqual(Object.keys(chinese).sort(), Object.keys(english).sort());
  for (const [key, text] of Object.entries(english)) {
    assert.notEqual(chinese[key], text);
    assert.deepEqual(placeholders(chinese[key]), placeholders(text), key);
  }
}

/** The first argument of each `l10n.t(…)` under a node. */
function* messagesIn(node) {
  if (typescript.isCallExpression(node) && node.expression.getText().endsWith("l10n.t")) {
    assert.ok(typescript.isStringLiteral(node.arguments[0]), `not written out: ${node.getText()}`);
    yield node.arguments[0].text;
  }
  for (const child of node.getChildren()) yield* messagesIn(child);
}

test("each message has a translation with its placeholders", () => {
  const english = {};
  for (const file of fs.globSync("src/**/*.ts", { cwd: ROOT })) {
    const source = typescript.createSourceFile(file, read(file), typescript.ScriptTarget.Latest, true);
    for (const message of messagesIn(source)) english[message] = message;
  }
  assertTranslated(english, JSON.parse(read("l10n/bundle.l10n.zh-cn.json")));
});

test("each command and setting has a translation with its placeholders", () => {
  const used = new Set();
  JSON.parse(read("package.json"), (key, value) => {
    if (typeof value !== "string") return value;
    const reference = /^%(.+)%$/.exec(value)?.[1];
    if (reference) used.add(reference);
    const isShown = /^(title|name|contents|description|markdownDescription)$/.test(key);
    assert.ok(reference || !isShown || value === "promptls", `not in package.nls.json: ${value}`);
    return value;
  });
  const english = JSON.parse(read("package.nls.json"));
  assert.deepEqual(Object.keys(english).sort(), [...used].sort());
  assertTranslated(english, JSON.parse(read("package.nls.zh-cn.json")));
});

test("an editor in Chinese gets Chinese commands, views and answers", async (context) => {
  const code = new Workbench();
  context.after(async () => {
    await code.screenshot("chinese");
    await code.stop();
  });
  await code.start({ language: "zh-cn" });
  await code.status.getByText("默认上下文").waitFor();
  await code.editor("config.toml").getByText(/遮蔽/).first().waitFor();
  await code.run("promptls: 预览提示词");
  await (await code.panel("preview")).getByText("折叠内置文本").waitFor();
});
