import { l10n } from "vscode";

import type { ContextKey } from "./protocol";

export function contextTitle(key: ContextKey): string {
  const titles = {
    agent: l10n.t("agent"),
    model: l10n.t("model"),
    executor: l10n.t("executor"),
    position: l10n.t("position"),
    caller: l10n.t("caller"),
    persona: l10n.t("persona"),
  };
  return titles[key];
}

export function estimate(tokens: number): string {
  return `≈${tokens.toLocaleString("en")}`;
}

export function size({ tokens, partial }: { tokens: number; partial?: boolean }): string {
  if (partial) return l10n.t("{0} tokens, plus built-in text", estimate(tokens));
  return l10n.t("{0} tokens", estimate(tokens));
}

/** Labels would draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Notices would make a link of `[text](address)`, even to a command, and messages can quote a checked file. */
export function withoutLinks(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}
