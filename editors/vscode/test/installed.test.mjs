import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { buildSync } from "esbuild";

import { write } from "./workbench.mjs";

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "promptls-")));
after(() => fs.rmSync(scratch, { recursive: true }));

const outfile = path.join(scratch, "installed.mjs");
buildSync({ entryPoints: [path.join(import.meta.dirname, "../src/installed.ts")], outfile });
const { installedProgram } = await import(pathToFileURL(outfile).href);

function project(...files) {
  const folder = fs.mkdtempSync(path.join(scratch, "项目 "));
  for (const file of files) write(path.join(folder, file), "");
  return folder;
}

const LAUNCHER = "node_modules/promptls/package.json";

for (const [platform, arch, program] of [
  ["linux", "x64", ".venv/bin/promptls"],
  ["win32", "x64", ".venv/Scripts/promptls.exe"],
  ["darwin", "arm64", "node_modules/promptls-darwin-arm64/promptls"],
  ["win32", "x64", "node_modules/promptls-win32-x64/promptls.exe"],
]) {
  test(`finds ${program}`, () => {
    const folder = project(LAUNCHER, program);
    assert.equal(installedProgram(folder, platform, arch), path.join(folder, program));
  });
}

test("follows pnpm's link to its store", () => {
  const store = "node_modules/.pnpm/promptls@1.0.0";
  const program = `${store}/node_modules/promptls-linux-x64/promptls`;
  const folder = project(`${store}/${LAUNCHER}`, program);
  fs.symlinkSync(
    path.join(folder, store, "node_modules/promptls"),
    path.join(folder, "node_modules/promptls"),
    "junction",
  );
  assert.equal(installedProgram(folder, "linux", "x64"), path.join(folder, program));
});

test("passes over a program that was installed for another system", () => {
  const folder = project(LAUNCHER, ".venv/Scripts/promptls.exe", "node_modules/promptls-win32-x64/promptls.exe");
  assert.equal(installedProgram(folder, "linux", "x64"), undefined);
});
