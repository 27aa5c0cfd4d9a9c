import * as vscode from "vscode";

import { CONTEXT_KEYS, type ContextKey } from "./protocol";

/** The binding that hovers and previews answer for. An empty string leaves that part to the host's default. */
export type Context = Record<ContextKey, string>;

/**
 * The user's settings, under what they picked in the status bar.
 * A pick is personal and passing, so it stays out of a `settings.json` that the team may share.
 */
export class Settings implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  private readonly listener = vscode.workspace.onDidChangeConfiguration((event) => {
    if (!event.affectsConfiguration("promptls")) return;
    // The user's latest word stands, be it a pick or a setting.
    void this.forget(CONTEXT_KEYS.filter((key) => event.affectsConfiguration(`promptls.context.${key}`)));
  });

  constructor(private readonly picks: vscode.Memento) {}

  get context(): Context {
    const configured = vscode.workspace.getConfiguration("promptls.context");
    const value = (key: ContextKey): string => this.picks.get<string>(key) ?? configured.get<string | null>(key) ?? "";
    return Object.fromEntries(CONTEXT_KEYS.map((key) => [key, value(key)])) as Context;
  }

  /** The `promptls` section as the server reads it. */
  get section(): object {
    const configured = vscode.workspace.getConfiguration("promptls");
    return { home: configured.get("home"), features: configured.get("features"), context: this.context };
  }

  async pick(key: ContextKey, value: string): Promise<void> {
    await this.picks.update(key, value);
    this.changed.fire();
  }

  async forget(keys: readonly ContextKey[]): Promise<void> {
    await Promise.all(keys.map((key) => this.picks.update(key, undefined)));
    this.changed.fire();
  }

  dispose(): void {
    this.listener.dispose();
    this.changed.dispose();
  }
}
