import * as path from "node:path";

import * as vscode from "vscode";

import { describe, type Server } from "./server";

const SCHEME = "promptls";

/** Read-only documents that hold the text a file produces, and follow every edit. */
export class Previews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly stale = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.stale.event;
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.listeners = [
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      server.onDidChange(() => {
        for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) this.stale.fire(uri);
      }),
    ];
  }

  async open(file: vscode.Uri, slot?: string): Promise<void> {
    // A file with no prompt gets a notice, not an editor.
    await this.server.ask("preview", file, { slot });
    const title = `${path.posix.basename(file.path)} (${slot ?? "prompt"})`;
    // The address says all that the document needs, so it outlives a reload of the window.
    const query = new URLSearchParams({ file: file.toString(), ...(slot && { slot }) }).toString();
    const document = await vscode.workspace.openTextDocument(vscode.Uri.from({ scheme: SCHEME, path: title, query }));
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, "markdown"), {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const query = new URLSearchParams(uri.query);
    try {
      const file = vscode.Uri.parse(query.get("file") ?? "", true);
      const { text } = await this.server.ask("preview", file, { slot: query.get("slot") ?? undefined });
      return text ?? "⟦This slot is absent in the chosen context.⟧";
    } catch (error) {
      return `⟦No preview: ${describe(error)}⟧`;
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.stale).dispose();
  }
}
