// Runs inside the preview and explanation panels. The extension writes their HTML; this shows it and reports clicks.

import type { Action, FromPage, ToPage } from "../src/messages";

/** What the reader has done to the page. VS Code keeps it while the panel is hidden, and through a reload. */
interface State {
  isFolded: boolean;
  /** The built-in blocks, by number, that were folded or unfolded against `isFolded`. */
  exceptions: number[];
  scroll: number;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): State | undefined;
  setState(state: State): void;
};

const editor = acquireVsCodeApi();
let state = editor.getState() ?? { isFolded: false, exceptions: [], scroll: 0 };
let shownHtml = "";

function remember(change: Partial<State>): void {
  state = { ...state, ...change };
  editor.setState(state);
}

function builtInBlocks(): HTMLDetailsElement[] {
  return [...document.querySelectorAll("details")];
}

function applyFolds(): void {
  const checkbox = document.querySelector<HTMLInputElement>("#fold");
  if (checkbox) checkbox.checked = state.isFolded;
  for (const [number, block] of builtInBlocks().entries()) {
    block.open = state.exceptions.includes(number) ? state.isFolded : !state.isFolded;
  }
}

function show(html: string): void {
  // Leaving an unchanged page alone keeps the reader's selection and focus.
  if (html !== shownHtml) document.body.innerHTML = shownHtml = html;
  applyFolds();
  window.scrollTo(0, state.scroll);
}

function highlight(pieces: number[], reveal: boolean): void {
  for (const run of document.querySelectorAll<HTMLElement>("[data-piece]")) {
    run.classList.toggle("current", pieces.includes(Number(run.dataset.piece)));
  }
  const runs = [...document.querySelectorAll(".current")];
  if (reveal && !runs.some(isInView)) runs[0]?.scrollIntoView({ block: "center" });
}

function isInView(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < window.innerHeight;
}

function act({ target }: Event): void {
  const action = (target as Element).closest<HTMLElement>("[data-action]")?.dataset.action;
  if (action) editor.postMessage(JSON.parse(action) as Action);
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.kind === "highlight") {
    highlight(data.pieces, data.reveal);
    return;
  }
  if (data.isNewSubject) remember({ exceptions: [], scroll: 0 });
  show(data.html);
});

document.addEventListener("click", (event) => {
  // Dragging over a piece, to copy it, also ends in a click.
  const isSelecting = event.target instanceof HTMLSpanElement && !document.getSelection()?.isCollapsed;
  if (!isSelecting) act(event);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target instanceof HTMLAnchorElement) act(event);
});

document.addEventListener("change", ({ target }) => {
  remember({ isFolded: (target as HTMLInputElement).checked, exceptions: [] });
  applyFolds();
});

document.addEventListener(
  "toggle",
  () => {
    remember({ exceptions: builtInBlocks().flatMap(({ open }, number) => (open === state.isFolded ? number : [])) });
  },
  { capture: true },
);

document.addEventListener("scroll", () => {
  remember({ scroll: window.scrollY });
});

editor.postMessage({ kind: "ready" });
