import * as vscode from "vscode";

import { DOCUMENTS, type Server } from "./server";
import { type Context, CONTEXT_KEYS, type ContextKey, type Settings } from "./settings";

/** The status bar item: the context beside a file of ours, or a warning while the server is down. */
export class ContextItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("context", vscode.StatusBarAlignment.Right);
  private readonly listeners: vscode.Disposable[];
  private updates = 0;

  constructor(
    private readonly server: Server,
    private readonly settings: Settings,
  ) {
    this.item.name = "promptls context";
    const update = (): Promise<void> => this.update();
    this.listeners = [server.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update)];
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.item).dispose();
  }

  private async update(): Promise<void> {
    const update = ++this.updates;
    const isOurs = await this.isOurs(vscode.window.activeTextEditor?.document);
    if (update !== this.updates) return;

    const { failure } = this.server;
    this.item.text = failure ? "$(warning) promptls" : `promptls: ${summary(this.settings.context)}`;
    this.item.tooltip = failure ?? "Choose the agent, model, executor and position that promptls answers for";
    this.item.command = failure ? "promptls.restart" : "promptls.chooseContext";
    if (isOurs || failure) this.item.show();
    else this.item.hide();
    await vscode.commands.executeCommand("setContext", "promptls.isOurs", isOurs);
  }

  private async isOurs(document: vscode.TextDocument | undefined): Promise<boolean> {
    if (!document || !vscode.languages.match(DOCUMENTS, document)) return false;
    const choices = await this.server.ask("choices", document.uri, {}).catch(() => undefined);
    return choices?.ours ?? false;
  }
}

/** Asks which part of the context to change, then for its value. */
export async function chooseContext(server: Server, settings: Settings, file: vscode.Uri): Promise<void> {
  const { agents, models, positions } = await server.ask("choices", file, {});
  const { context } = settings;
  const parts: (vscode.QuickPickItem & { key?: ContextKey })[] = [
    ...CONTEXT_KEYS.map((key) => ({ key, label: key, description: literal(context[key]) || "default" })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: "reset", description: "to the context in the settings" },
  ];
  const part = await vscode.window.showQuickPick(parts, { title: "promptls context" });
  if (!part) return;
  if (!part.key) return settings.forget(CONTEXT_KEYS);

  const title = `promptls context: ${part.key}`;
  const value =
    part.key === "executor"
      ? await vscode.window.showInputBox({ title, value: context.executor, prompt: "Leave empty for the default." })
      : await chooseValue(title, { agent: agents, model: models, position: positions }[part.key], context[part.key]);
  if (value !== undefined) await settings.pick(part.key, value.trim());
}

async function chooseValue(title: string, values: string[], current: string): Promise<string | undefined> {
  const items = ["", ...values].map((value) => ({
    value,
    label: literal(value) || "(default)",
    description: value === current ? "current" : "",
  }));
  return (await vscode.window.showQuickPick(items, { title }))?.value;
}

function summary(context: Context): string {
  const chosen = CONTEXT_KEYS.map((key) => literal(context[key])).filter(Boolean);
  return chosen.join(" · ") || "default context";
}

/** Labels would draw `$(name)` as an icon. */
function literal(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
