import * as vscode from "vscode";

import { type Html, markup, onClick, sentence } from "./html";
import type { Action, FromPage, ToPage } from "./messages";
import type { Server } from "./server";
import { describe } from "./wording";

export interface Page {
  title?: string;
  body: Html;
}

/** A panel beside the editor that shows the server's answer about one subject, and asks again when that may differ. */
export abstract class LivePanel<Subject extends { uri: string }> implements vscode.Disposable {
  protected readonly listeners: vscode.Disposable[];
  private panel: vscode.WebviewPanel | undefined;
  private isRefreshing = false;
  private isStale = false;
  private isNewSubject = false;

  constructor(
    private readonly viewType: string,
    private readonly extension: vscode.ExtensionContext,
    protected readonly server: Server,
  ) {
    this.listeners = [
      server.onDidChange(() => this.refresh()),
      vscode.workspace.onDidRenameFiles((event) => {
        this.followMoves(event);
      }),
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (panel) => {
          this.adopt(panel);
          return Promise.resolve();
        },
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  protected abstract render(subject: Subject): Promise<Page>;

  /** Runs each time that a page has been sent. */
  protected onDidShow?(): void;

  /** The workspace's state holds it, so it outlives a reload of the window. */
  protected get subject(): Subject | undefined {
    return this.extension.workspaceState.get<Subject>(this.viewType);
  }

  protected set subject(subject: Subject | undefined) {
    void this.extension.workspaceState.update(this.viewType, subject);
  }

  protected async show(subject: Subject): Promise<void> {
    this.subject = subject;
    this.isNewSubject = true;
    if (this.panel) {
      this.panel.reveal(undefined, true);
      await this.refresh();
      return;
    }
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.adopt(vscode.window.createWebviewPanel(this.viewType, "promptls", place, { enableFindWidget: true }));
  }

  protected post(message: ToPage): void {
    if (this.panel?.visible) void this.panel.webview.postMessage(message);
  }

  protected async act(action: Action): Promise<void> {
    if (action.kind === "open") {
      const cursor = new vscode.Position(action.line, action.character);
      const selection = new vscode.Range(cursor, cursor);
      await vscode.window.showTextDocument(vscode.Uri.parse(action.uri), { selection, viewColumn: this.otherColumn() });
    } else if (action.kind === "context" && this.subject) {
      await vscode.commands.executeCommand("promptls.chooseContext", vscode.Uri.parse(this.subject.uri));
    }
  }

  private adopt(panel: vscode.WebviewPanel): void {
    // VS Code restores a hidden panel only when it is first shown, which can be after a new one was opened.
    if (this.panel) {
      panel.dispose();
      return;
    }
    this.panel = panel;
    const assets = vscode.Uri.joinPath(this.extension.extensionUri, "dist");
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    panel.webview.html = emptyPage(panel.webview, assets).source;
    panel.webview.onDidReceiveMessage((message: FromPage) =>
      message.kind === "ready" ? this.refresh() : this.act(message),
    );
    panel.onDidDispose(() => (this.panel = undefined));
  }

  /** Asks one question at a time, so that fast typing builds no queue in the server. */
  private async refresh(): Promise<void> {
    this.isStale = true;
    if (this.isRefreshing) return;
    this.isRefreshing = true;
    while (this.isStale && this.subject && this.panel?.visible) {
      this.isStale = false;
      const { isNewSubject } = this;
      this.isNewSubject = false;
      this.display(await this.render(this.subject).catch(failurePage), isNewSubject);
    }
    this.isRefreshing = false;
  }

  private display({ title, body }: Page, isNewSubject: boolean): void {
    if (!this.panel) return;
    if (title) this.panel.title = title;
    this.post({ kind: "show", html: body.source, isNewSubject });
    this.onDidShow?.();
  }

  /** Where a source can open without covering the panel. */
  private otherColumn(): vscode.ViewColumn {
    const columns = vscode.window.tabGroups.all.map((group) => group.viewColumn);
    return columns.find((column) => column !== this.panel?.viewColumn) ?? vscode.ViewColumn.Beside;
  }

  private followMoves({ files }: vscode.FileRenameEvent): void {
    const { subject } = this;
    if (!subject) return;
    for (const { oldUri, newUri } of files) {
      const moved = oldUri.toString();
      if (!`${subject.uri}/`.startsWith(`${moved}/`)) continue;
      this.subject = { ...subject, uri: newUri.toString() + subject.uri.slice(moved.length) };
      void this.refresh();
    }
  }
}

/** The page may load the extension's own script and style sheet, and nothing else. */
function emptyPage(webview: vscode.Webview, assets: vscode.Uri): Html {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  return markup`<!DOCTYPE html>
<html lang="${vscode.env.language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link nonce="${nonce}" rel="stylesheet" href="${asset("page.css")}">
<script nonce="${nonce}" defer src="${asset("page.js")}"></script>
</head>
<body></body>
</html>`;
}

function failurePage(error: unknown): Page {
  const choose = markup`<button ${onClick({ kind: "context" })}>${vscode.l10n.t("Choose context")}</button>`;
  return { body: markup`<p class="refusal">${sentence(describe(error))}</p><p>${choose}</p>` };
}
