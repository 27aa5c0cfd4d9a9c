// What the server offers beyond LSP. `docs/server.md` describes each part.

import type { Position, Range } from "vscode-languageclient/node";

export const CONTEXT_KEYS = ["agent", "model", "executor", "position", "caller", "persona"] as const;
export type ContextKey = (typeof CONTEXT_KEYS)[number];

export interface Commands {
  explain: { argument: { position?: Position; name?: string }; answer: { name: string | null; markdown: string } };
  preview: { argument: PreviewOptions; answer: Preview };
  inspect: { argument: object; answer: Inspection };
  choices: { argument: object; answer: Choices };
}

export interface PreviewOptions {
  slot?: string;
  agent?: string;
  host?: string;
}

export interface Preview {
  text: string | null;
  tokens: number;
  /** Whether markers stand for some of the text, so that the real one is longer. */
  partial: boolean;
  title: string;
  context: Record<ContextKey, string | null>;
  pieces: Piece[];
  layers: Layer[];
  slot: string;
  slots: { name: string; tokens: number | null }[];
  refusals: string[];
  notes: string[];
}

export interface Layer {
  layer: string;
  label: string;
  tokens: number;
}

export interface Piece extends Layer {
  text: string;
  kind: "written" | "built-in" | "run-time" | "framing";
  part: string | null;
  uri: string | null;
  range: Range | null;
}

export interface Inspection {
  agents: InspectedAgent[];
  files: InspectedFile[];
  notes: string[];
}

export interface InspectedAgent {
  host: string;
  hostTitle: string;
  name: string;
  uri: string | null;
  range: Range | null;
  model: string | null;
  mode: string | null;
  recipe: string | null;
  tools: string[];
  tokens: number;
  partial: boolean;
  refusals: string[];
}

export interface InspectedFile {
  host: string;
  hostTitle: string;
  uri: string;
  path: string;
  status: "loaded" | "shadowed" | "dropped" | "unread";
  statusTitle: string;
  reason: string | null;
  tokens: number;
}

export interface Choices {
  ours: boolean;
  agents: string[];
  models: string[];
  positions: string[];
  callers: string[];
  personas: string[];
}

export interface ContextRenamed {
  key: ContextKey;
  from: string;
  to: string;
}
