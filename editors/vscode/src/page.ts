import MarkdownIt from "markdown-it";

/** The only command that a page may run. Its argument is a `file:` link. */
export const OPEN_SOURCE = "promptls.openSource";

// VS Code's own Markdown preview drops `file:` links, and would render HTML that a checked file got into the text.
const renderer = new MarkdownIt({ html: false }).disable("image");
renderer.normalizeLink = (link) =>
  link.startsWith("file:") ? `command:${OPEN_SOURCE}?${encodeURIComponent(JSON.stringify([link]))}` : "";
renderer.validateLink = (link) => link !== "";

export function markdownPage(markdown: string): string {
  return page(renderer.render(markdown));
}

export function errorPage(message: string): string {
  return page(`<p>${renderer.utils.escapeHtml(message)}</p>`);
}

function page(body: string): string {
  return `<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  body { line-height: 1.6; }
  pre { padding: 0.6em 1em; white-space: pre-wrap; background: var(--vscode-textCodeBlock-background); }
  pre code { padding: 0; color: inherit; background: none; }
  hr { border: 0; border-top: 1px solid var(--vscode-panel-border); }
</style>
<body>${body}</body>`;
}
