// Arranges a prompt's pieces, which can start and end anywhere, into blocks of whole lines.

import type { Position } from "vscode-languageclient/node";

import type { Piece } from "../protocol";

/** The part of a piece that lies on one line. */
export interface Run {
  piece: Piece;
  /** The piece's index in the prompt. */
  index: number;
  text: string;
  /** Where this part is written. */
  source: Position | undefined;
}

/** Consecutive lines from one source. Other pieces, such as a variable's value, can lie inside them. */
export interface Block {
  /** The run that names the block. A prompt of white space alone has none. */
  lead: Run | undefined;
  lines: Run[][];
}

export function blocksOf(pieces: Piece[]): Block[] {
  const blocks: Block[] = [];
  for (const line of linesOf(pieces)) {
    const visible = line.filter((run) => run.text.trim() !== "");
    const lead = visible.find((run) => run.piece.kind === "written") ?? visible[0];
    const last = blocks.at(-1);
    if (last && (!lead || !last.lead || isSameSource(last.lead.piece, lead.piece))) {
      last.lead ??= lead;
      last.lines.push(line);
    } else {
      blocks.push({ lead, lines: [line] });
    }
  }
  return blocks;
}

function linesOf(pieces: Piece[]): Run[][] {
  let line: Run[] = [];
  const lines = [line];
  for (const [index, piece] of pieces.entries()) {
    const texts = piece.text.split(/\r?\n/);
    for (const [row, text] of texts.entries()) {
      if (row > 0) lines.push((line = []));
      if (text !== "") line.push({ piece, index, text, source: sourceOf(piece, row, texts.length) });
    }
  }
  return lines;
}

/** A piece's lines are those of its file only if they are as many: an escape such as `\n` adds some. */
function sourceOf({ range }: Piece, row: number, rows: number): Position | undefined {
  if (!range) return undefined;
  const isLineForLine = range.end.line - range.start.line + 1 === rows;
  return row > 0 && isLineForLine ? { line: range.start.line + row, character: 0 } : range.start;
}

function isSameSource(one: Piece, other: Piece): boolean {
  if (one.kind !== "written" && other.kind !== "written") return true;
  return one.kind === other.kind && one.label === other.label && one.uri === other.uri && one.part === other.part;
}
