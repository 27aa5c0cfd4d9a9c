import MarkdownIt from "markdown-it";
import * as vscode from "vscode";

import { Html, markup, onClick } from "./html";
import { LivePanel, type Page } from "./panel";
import type { Server } from "./server";

/** What the panel explains. The place matters beside the name, since it implies a context. */
interface Subject {
  uri: string;
  /** Kept on the same text as the user edits. */
  offset: number;
  /** `null` stands for every overridden field. */
  name: string | null;
}

// VS Code's own Markdown preview drops `file:` links, and would render HTML that a checked file got into the text.
const renderer = new MarkdownIt({ html: false }).disable("image");
renderer.validateLink = (link) => link.startsWith("file:");
renderer.normalizeLink = (link) => link;
renderer.renderer.rules.link_open = (tokens, index) => sourceLink(String(tokens[index]?.attrGet("href"))).source;

/** Shows which value of a name wins, and why. */
export class ExplainPanel extends LivePanel<Subject> {
  constructor(extension: vscode.ExtensionContext, server: Server) {
    super("promptls.explain", extension, server);
    this.listeners.push(
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        const { subject } = this;
        if (subject?.uri !== document.uri.toString()) return;
        this.subject = { ...subject, offset: contentChanges.reduce(offsetAfter, subject.offset) };
      }),
    );
  }

  async open(document: vscode.TextDocument, cursor: vscode.Position): Promise<void> {
    const offset = document.offsetAt(cursor);
    const { name } = await this.server.ask("explain", document.uri, { position: plain(cursor) });
    await this.show({ uri: document.uri.toString(), offset, name });
  }

  protected async render({ uri, offset, name }: Subject): Promise<Page> {
    const file = vscode.Uri.parse(uri);
    const position = plain((await vscode.workspace.openTextDocument(file)).positionAt(offset));
    const { markdown } = await this.server.ask("explain", file, name === null ? {} : { name, position });
    return {
      title: name === null ? vscode.l10n.t("Overridden fields") : vscode.l10n.t("Explain {0}", name),
      body: markup`<article>${new Html(renderer.render(markdown))}</article>`,
    };
  }
}

function offsetAfter(offset: number, change: vscode.TextDocumentContentChangeEvent): number {
  const { rangeOffset, rangeLength, text } = change;
  if (rangeOffset + rangeLength <= offset) return offset + text.length - rangeLength;
  return Math.min(offset, rangeOffset + text.length);
}

/** The opening tag for a link such as `file:///a/config.toml#L21`. */
function sourceLink(link: string): Html {
  const [uri = link, line = "1"] = link.split(/#L(\d+)/);
  return markup`<a role="link" tabindex="0" ${onClick({ kind: "open", uri, line: Number(line) - 1, character: 0 })}>`;
}

function plain({ line, character }: vscode.Position): { line: number; character: number } {
  return { line, character };
}
