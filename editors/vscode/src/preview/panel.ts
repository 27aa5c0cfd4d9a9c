import * as vscode from "vscode";

import type { Action } from "../messages";
import { LivePanel, type Page } from "../panel";
import type { Piece, PreviewOptions } from "../protocol";
import type { Server } from "../server";
import { size } from "../wording";
import { previewPage } from "./page";

export interface PreviewSubject extends PreviewOptions {
  uri: string;
}

/** Shows a whole prompt with the source of each piece, and highlights the piece that is being edited. */
export class PreviewPanel extends LivePanel<PreviewSubject> {
  private pieces: Piece[] = [];

  constructor(extension: vscode.ExtensionContext, server: Server) {
    super("promptls.preview", extension, server);
    const followCursor = (): void => {
      this.highlight({ reveal: true });
    };
    this.listeners.push(
      vscode.window.onDidChangeTextEditorSelection(followCursor),
      vscode.window.onDidChangeActiveTextEditor(followCursor),
    );
  }

  async open(subject: PreviewSubject): Promise<void> {
    // A file with no prompt gets a notice, not a panel.
    await this.render(subject);
    await this.show(subject);
  }

  /** Asks which of the file's slots to show. */
  async openSlot(file: vscode.Uri): Promise<void> {
    const { slots } = await this.server.ask("preview", file, {});
    const items = slots.map(({ name, tokens }) => ({
      label: name,
      description: tokens === null ? vscode.l10n.t("absent") : size({ tokens }),
    }));
    const slot = await vscode.window.showQuickPick(items, { title: vscode.l10n.t("Slot to preview") });
    if (slot) await this.open({ uri: file.toString(), slot: slot.label });
  }

  protected async render({ uri, ...options }: PreviewSubject): Promise<Page> {
    const preview = await this.server.ask("preview", vscode.Uri.parse(uri), options);
    this.pieces = preview.pieces;
    return { title: vscode.l10n.t("Prompt: {0}", preview.title), body: previewPage(preview) };
  }

  protected override onDidShow(): void {
    this.highlight({ reveal: false });
  }

  protected override async act(action: Action): Promise<void> {
    if (action.kind === "slot" && this.subject) await this.show({ ...this.subject, slot: action.name });
    else await super.act(action);
  }

  private highlight({ reveal }: { reveal: boolean }): void {
    const editor = vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0];
    const pieces = editor ? piecesAt(this.pieces, editor.document.uri, editor.selection.active) : [];
    this.post({ kind: "highlight", pieces, reveal });
  }
}

/** The indexes of the pieces that are written at the cursor or, if there are none, on its line. */
function piecesAt(pieces: Piece[], file: vscode.Uri, cursor: vscode.Position): number[] {
  const atCursor = [];
  const onLine = [];
  for (const [index, { uri, range }] of pieces.entries()) {
    if (!uri || !range || cursor.line < range.start.line || cursor.line > range.end.line) continue;
    if (vscode.Uri.parse(uri).toString() !== file.toString()) continue;
    onLine.push(index);
    const { start, end } = range;
    if (new vscode.Range(start.line, start.character, end.line, end.character).contains(cursor)) atCursor.push(index);
  }
  return atCursor.length > 0 ? atCursor : onLine;
}
