import type { Action } from "./messages";

/** Markup that is safe to show. Anything else that goes into `markup` is escaped. */
export class Html {
  constructor(readonly source: string) {}
}

type Content = Html | string | number | Content[];

export function markup(fixed: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(String.raw({ raw: fixed }, ...contents.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  return String(content).replace(/[&<>"']/g, (character) => `&#${String(character.charCodeAt(0))};`);
}

/** The attribute that makes an element act on a click. */
export function onClick(action: Action): Html {
  return markup`data-action="${JSON.stringify(action)}"`;
}

/** One of the server's sentences, which are plain text but for their `code spans`. */
export function sentence(text: string): Html {
  const parts = text.split(/`([^`]+)`/);
  return markup`${parts.map((part, index) => (index % 2 === 1 ? markup`<code>${part}</code>` : part))}`;
}
