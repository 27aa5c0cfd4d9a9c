import { homedir } from "node:os";
import * as path from "node:path";

import * as vscode from "vscode";

import { installedProgram, programName } from "./installed";

export const PROGRAM_SETTING = "promptls.server.path";

/** The server to run: the user's choice, else the project's own, else the one inside the extension. */
export function serverProgram(extensionPath: string): string {
  const bundled = path.join(extensionPath, "server", programName(process.platform));
  const chosen = vscode.workspace.getConfiguration().get<string | null>(PROGRAM_SETTING)?.trim();
  if (!chosen) return projectProgram() ?? bundled;
  if (/^~[/\\]/.test(chosen)) return path.join(homedir(), chosen.slice(2));
  if (path.isAbsolute(chosen)) return chosen;

  // VS Code hides an untrusted workspace's own value. But a relative path in the user's settings would still lead
  // into the workspace, and so would a bare name on Windows, which looks in the working directory first.
  if (!vscode.workspace.isTrusted) return bundled;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder && path.basename(chosen) !== chosen ? path.resolve(folder, chosen) : chosen;
}

function projectProgram(): string | undefined {
  if (!vscode.workspace.isTrusted) return undefined;
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    const program = installedProgram(folder.uri.fsPath, process.platform, process.arch);
    if (program) return program;
  }
  return undefined;
}
