import * as path from "node:path";

import { l10n, Uri } from "vscode";

import { type Html, markup, onClick, sentence } from "../html";
import { CONTEXT_KEYS, type Piece, type Preview } from "../protocol";
import { contextTitle, estimate, size } from "../wording";
import { type Block, blocksOf, type Run } from "./blocks";

/** How many `colour-N` classes the style sheet has. */
const COLOURS = 7;
/** Each skill is a layer, so the legend names only the largest. */
const LEGEND_LENGTH = 8;

/** Gives the class that colours a layer, by its label. */
type Palette = (label: string) => string;

export function previewPage(preview: Preview): Html {
  const palette = paletteOf(preview.pieces);
  const refusals = preview.refusals.map((refusal) => markup`<p class="refusal">${sentence(refusal)}</p>`);
  const notes = preview.notes.map((note) => markup`<p>${sentence(note)}</p>`);
  return markup`<header>${heading(preview)}${layerSizes(preview, palette)}</header>${toolbar(preview)}
${refusals}<main>${prompt(preview, palette)}</main><footer>${notes}</footer>`;
}

/** Colours go by order of appearance, so that typing does not change them. */
function paletteOf(pieces: Piece[]): Palette {
  const labels = [...new Set(pieces.filter((piece) => piece.kind === "written").map((piece) => piece.label))];
  return (label) => (labels.includes(label) ? `colour-${String(labels.indexOf(label) % COLOURS)}` : "colour-host");
}

function heading(preview: Preview): Html {
  const parts = CONTEXT_KEYS.flatMap((key) => {
    const value = preview.context[key];
    return value ? markup`<span>${contextTitle(key)} <b>${value}</b></span> ` : [];
  });
  return markup`<div class="heading"><h1>${preview.title}</h1> <span class="muted">${size(preview)}</span></div>
<button class="context" title="${l10n.t("Choose context")}" ${onClick({ kind: "context" })}>${parts}</button>`;
}

/** A bar with each layer's share, and its legend. It is SVG because the page's policy forbids `style` attributes. */
function layerSizes(preview: Preview, palette: Palette): Html {
  const layers = preview.layers.filter((layer) => layer.tokens > 0);
  if (layers.length === 0) return markup``;
  const shares = [];
  const legend = [];
  let total = 0;
  for (const { label, tokens } of layers) {
    shares.push(markup`<rect class="${palette(label)}" x="${total}" width="${tokens}" height="1"/>`);
    legend.push(markup`<li class="${palette(label)}">${label} <span class="muted">${estimate(tokens)}</span></li>`);
    total += tokens;
  }
  return markup`<svg viewBox="0 0 ${total} 1" preserveAspectRatio="none" aria-hidden="true">${shares}</svg>
<ul class="legend">${legend.slice(0, LEGEND_LENGTH)}</ul>`;
}

function toolbar({ slot, slots, pieces }: Preview): Html {
  // Kiki has many slots, and most are absent.
  const offered = slots.filter(({ name, tokens }) => tokens !== null || name === slot);
  const tabs = offered.map(({ name, tokens }) => {
    const isChosen = String(name === slot);
    const amount = markup`<span class="muted">${tokens === null ? "–" : estimate(tokens)}</span>`;
    return markup`<button aria-pressed="${isChosen}" ${onClick({ kind: "slot", name })}>${name} ${amount}</button>`;
  });
  const fold = markup`<label><input type="checkbox" id="fold"> ${l10n.t("Fold built-in text")}</label>`;
  return markup`<nav>${tabs}${pieces.some((piece) => piece.kind !== "written") ? fold : ""}</nav>`;
}

function prompt({ text, pieces }: Preview, palette: Palette): Html {
  if (text === null) return markup`<p class="muted">${l10n.t("This slot is absent in the chosen context.")}</p>`;
  if (text === "") return markup`<p class="muted">${l10n.t("The text is empty.")}</p>`;
  return markup`${blocksOf(pieces).map((block) => section(block, palette))}`;
}

function section({ lead, lines }: Block, palette: Palette): Html {
  if (!lead) return markup``;
  const { piece } = lead;
  const rows = lines.map((line) =>
    line.length > 0 ? markup`<div>${line.map(span)}</div>` : markup`<div class="blank"><br></div>`,
  );
  const text = markup`<div class="text">${rows}</div>`;
  if (piece.kind !== "written") {
    const labels = new Set(lines.flat().map((run) => run.piece.label));
    const summary = markup`<summary>${[...labels].join(" · ")}</summary>`;
    return markup`<details class="block colour-host" open>${summary}${text}</details>`;
  }

  const guests = lines.flat().filter((run) => run.piece.kind === "written" && run.piece.label !== piece.label);
  const guestLabels = [...new Set(guests.map((run) => run.piece.label))];
  const names = [
    markup`<b>${piece.label}</b>`,
    piece.part && piece.part !== piece.label ? markup` <span class="muted">${piece.part}</span>` : "",
    guestLabels.map((label) => markup` <span class="guest ${palette(label)}">${label}</span>`),
    markup` <a role="link" tabindex="0" ${opens(lead)}>${placeOf(lead)}</a>`,
  ];
  return markup`<section class="block ${palette(piece.label)}"><div class="origin">${names}</div>${text}</section>`;

  function span(run: Run): Html {
    const { label, kind, tokens } = run.piece;
    const classes = [kind, palette(label)];
    if (kind === "written" && label !== piece.label) classes.push("guest");
    const tip = [label, placeOf(run), size({ tokens })].filter(Boolean).join(" · ");
    const attributes = markup`class="${classes.join(" ")}" data-piece="${run.index}" title="${tip}" ${opens(run)}`;
    return markup`<span ${attributes}>${run.text}</span>`;
  }
}

function opens({ piece: { uri }, source }: Run): Html {
  return uri && source ? onClick({ kind: "open", uri, ...source }) : markup``;
}

/** With its folder, since many files are called `recipe.toml` or `SKILL.md`. */
function placeOf({ piece: { uri }, source }: Run): string {
  if (!uri || !source) return "";
  const { dir, base } = path.posix.parse(Uri.parse(uri).path);
  return `${path.posix.basename(dir)}/${base}:${String(source.line + 1)}`;
}
