import * as vscode from "vscode";

import { errorPage, markdownPage, OPEN_SOURCE } from "./page";
import { describe, type Server } from "./server";

/** What the panel explains. The place matters beside the name, since it implies a context. */
interface Subject {
  file: vscode.Uri;
  /** Kept on the same text as the user edits. */
  offset: number;
  /** `null` stands for every overridden field. */
  name: string | null;
}

/** The panel beside the editor that shows one explanation, and follows every edit. */
export class ExplainPanel implements vscode.Disposable {
  private shown: { panel: vscode.WebviewPanel; subject: Subject; column?: vscode.ViewColumn } | undefined;
  private refreshes = 0;
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.listeners = [
      server.onDidChange(() => this.refresh()),
      vscode.workspace.onDidChangeTextDocument((event) => {
        if (this.shown?.subject.file.toString() === event.document.uri.toString()) follow(this.shown.subject, event);
      }),
      vscode.commands.registerCommand(OPEN_SOURCE, (link: string) => openSource(link, this.shown?.column)),
    ];
  }

  async open(document: vscode.TextDocument, cursor: vscode.Position): Promise<void> {
    const offset = document.offsetAt(cursor);
    const column = vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.viewColumn;
    const { name } = await this.server.ask("explain", document.uri, { position: plain(cursor) });
    const panel = this.shown?.panel ?? this.createPanel();
    this.shown = { panel, subject: { file: document.uri, offset, name }, column };
    panel.title = `Explain ${name ?? "overridden fields"}`;
    panel.reveal(undefined, true);
    await this.refresh();
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
    this.shown?.panel.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "promptls.explain",
      "Explain",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableCommandUris: [OPEN_SOURCE], enableFindWidget: true, localResourceRoots: [] },
    );
    panel.onDidDispose(() => (this.shown = undefined));
    return panel;
  }

  private async refresh(): Promise<void> {
    if (!this.shown) return;
    const { panel, subject } = this.shown;
    const refresh = ++this.refreshes;
    const html = await this.explain(subject).then(markdownPage, (error: unknown) => errorPage(describe(error)));
    if (refresh === this.refreshes && this.isShown(panel)) panel.webview.html = html;
  }

  private isShown(panel: vscode.WebviewPanel): boolean {
    return this.shown?.panel === panel;
  }

  private async explain({ file, offset, name }: Subject): Promise<string> {
    const position = plain((await vscode.workspace.openTextDocument(file)).positionAt(offset));
    return (await this.server.ask("explain", file, name === null ? {} : { name, position })).markdown;
  }
}

function follow(subject: Subject, { contentChanges }: vscode.TextDocumentChangeEvent): void {
  for (const { rangeOffset, rangeLength, text } of contentChanges) {
    if (rangeOffset + rangeLength <= subject.offset) subject.offset += text.length - rangeLength;
    else subject.offset = Math.min(subject.offset, rangeOffset + text.length);
  }
}

/** Opens a link such as `file:///a/config.toml#L21`. */
async function openSource(link: string, viewColumn: vscode.ViewColumn | undefined): Promise<void> {
  const uri = vscode.Uri.parse(link, true);
  const line = Number(/\d+/.exec(uri.fragment)?.[0] ?? 1) - 1;
  const selection = new vscode.Range(line, 0, line, 0);
  await vscode.window.showTextDocument(uri.with({ fragment: "" }), { viewColumn, selection });
}

function plain({ line, character }: vscode.Position): { line: number; character: number } {
  return { line, character };
}
