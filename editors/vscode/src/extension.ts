import * as vscode from "vscode";

import { chooseContext, ContextItem } from "./context";
import { ExplainPanel } from "./explain";
import { Previews } from "./preview";
import { describe, DOCUMENTS, Server } from "./server";
import { Settings } from "./settings";

const RECIPE_SLOTS = ["system", "steering", "anchor"];

let running: Server | undefined;

export function activate(extension: vscode.ExtensionContext): void {
  const settings = new Settings(extension.workspaceState);
  const server = (running = new Server(extension.extensionPath, settings));
  const explanation = new ExplainPanel(server);
  const previews = new Previews(server);

  // Most windows never hold a file that could be ours, and need no server.
  const startFor = (document: vscode.TextDocument): void => {
    if (vscode.languages.match(DOCUMENTS, document)) server.start();
  };
  vscode.workspace.textDocuments.forEach(startFor);

  extension.subscriptions.push(
    settings,
    server,
    explanation,
    previews,
    new ContextItem(server, settings),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.commands.registerCommand("promptls.restart", () => server.restart()),
    vscode.commands.registerCommand("promptls.showLog", () => {
      server.log.show();
    }),
    fileCommand("promptls.explain", ({ document, selection }) => explanation.open(document, selection.active)),
    fileCommand("promptls.preview", ({ document }) => previews.open(document.uri)),
    fileCommand("promptls.previewSlot", async ({ document }) => {
      const slot = await vscode.window.showQuickPick(RECIPE_SLOTS, { title: "Recipe slot" });
      if (slot) await previews.open(document.uri, slot);
    }),
    fileCommand("promptls.chooseContext", ({ document }) => chooseContext(server, settings, document.uri)),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Registers a command on the file being edited, and shows the user why it failed if it does. */
function fileCommand(id: string, run: (editor: vscode.TextEditor) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(id, async () => {
    // The focus may be in one of our views, beside the file.
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    const editor = editors.find((editor) => editor?.document.uri.scheme === "file");
    try {
      if (!editor) throw new Error("Open a saved configuration, profile, Recipe or spec first.");
      await run(editor);
    } catch (error) {
      void vscode.window.showWarningMessage(describe(error));
    }
  });
}
