// Packs the extension and a server for this platform into a .vsix.
// Usage: npm run package -- [--server PROGRAM] [--out FILE]

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";

const { values } = parseArgs({
  options: { server: { type: "string" }, out: { type: "string", default: "promptls.vsix" } },
});

const server = values.server ?? buildServer();
rmSync("server", { recursive: true, force: true });
mkdirSync("server");
copyFileSync(server, path.join("server", process.platform === "win32" ? "promptls.exe" : "promptls"));
copyFileSync("../../LICENSE", "LICENSE");
// The server's version is the extension's, so a release states it once.
const version = execFileSync(path.resolve(server), ["--version"], { encoding: "utf8" }).trim().split(" ")[1];
await createVSIX({
  version,
  updatePackageJson: false,
  packagePath: values.out,
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});

/** @returns {string} The path of a fresh release build, wherever cargo keeps its output. */
function buildServer() {
  const build = ["build", "--release", "--locked", "--bin", "promptls", "--message-format=json-render-diagnostics"];
  const output = execFileSync("cargo", build, { cwd: "../..", encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  const messages = output.trim().split("\n");
  return messages.map((line) => JSON.parse(line)).findLast((message) => message.executable).executable;
}
