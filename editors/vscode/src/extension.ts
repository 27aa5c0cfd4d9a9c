import * as vscode from "vscode";

import { chooseContext, ContextItem } from "./context";
import { ExplainPanel } from "./explain";
import { PreviewPanel, type PreviewSubject } from "./preview/panel";
import { DOCUMENTS, Server } from "./server";
import { Settings } from "./settings";
import { InspectionTree } from "./tree/view";
import { describe, withoutLinks } from "./wording";

let running: Server | undefined;

export function activate(extension: vscode.ExtensionContext): void {
  const settings = new Settings(extension.workspaceState);
  const server = (running = new Server(extension.extensionPath, settings));
  const explanation = new ExplainPanel(extension, server);
  const preview = new PreviewPanel(extension, server);
  const tree = new InspectionTree(server, extension.workspaceState);

  // Most windows never hold a file that could be ours, and need no server.
  const startFor = (document: vscode.TextDocument): void => {
    if (vscode.languages.match(DOCUMENTS, document)) server.start();
  };
  vscode.workspace.textDocuments.forEach(startFor);

  extension.subscriptions.push(
    settings,
    server,
    explanation,
    preview,
    tree,
    new ContextItem(server, settings, (file) => tree.offerFor(file)),
    vscode.workspace.onDidOpenTextDocument(startFor),
    command("promptls.restart", () => server.restart()),
    command("promptls.showLog", () => {
      server.log.show();
    }),
    command("promptls.inspect", () => tree.reveal()),
    command("promptls.explain", () => {
      const { document, selection } = fileEditor();
      return explanation.open(document, selection.active);
    }),
    command("promptls.preview", (file?: vscode.Uri) => preview.open({ uri: (file ?? editedFile()).toString() })),
    command("promptls.previewSlot", () => preview.openSlot(editedFile())),
    command("promptls.showPrompt", (subject: PreviewSubject) => preview.open(subject)),
    command("promptls.chooseContext", (file?: vscode.Uri) => chooseContext(server, settings, file ?? editedFile())),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Registers a command that tells the user why it failed, if it does. */
function command(id: string, run: (argument: never) => Promise<void> | void): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (argument: never) => {
    try {
      await run(argument);
    } catch (error) {
      void vscode.window.showWarningMessage(withoutLinks(describe(error)));
    }
  });
}

function fileEditor(): vscode.TextEditor {
  // The focus may be in one of our panels, beside the file.
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((editor) => editor?.document.uri.scheme === "file");
  if (!editor) throw new Error(vscode.l10n.t("Open a saved configuration, profile, Recipe or spec first."));
  return editor;
}

function editedFile(): vscode.Uri {
  return fileEditor().document.uri;
}
