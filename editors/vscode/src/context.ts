import * as vscode from "vscode";

import { CONTEXT_KEYS, type ContextKey } from "./protocol";
import { DOCUMENTS, type Server } from "./server";
import type { Context, Settings } from "./settings";
import { contextTitle, withoutIcons } from "./wording";

/** The status bar item: the context beside a file of ours, or a warning while the server is down. */
export class ContextItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("context", vscode.StatusBarAlignment.Right);
  private readonly listeners: vscode.Disposable[];
  private updates = 0;

  constructor(
    private readonly server: Server,
    private readonly settings: Settings,
    private readonly onOurFile: (file: vscode.Uri) => Promise<void>,
  ) {
    this.item.name = vscode.l10n.t("promptls context");
    const update = (): Promise<void> => this.update();
    this.listeners = [server.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update)];
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.item).dispose();
  }

  private async update(): Promise<void> {
    const update = ++this.updates;
    const document = vscode.window.activeTextEditor?.document;
    const isOurs = document !== undefined && (await this.isOurs(document));
    if (update !== this.updates) return;

    const { failure } = this.server;
    this.item.text = failure ? "$(warning) promptls" : `promptls: ${summary(this.settings.context)}`;
    this.item.tooltip = failure ?? vscode.l10n.t("Choose the agent, model and position that promptls answers for");
    this.item.command = failure ? "promptls.restart" : "promptls.chooseContext";
    if (isOurs || failure) this.item.show();
    else this.item.hide();
    await vscode.commands.executeCommand("setContext", "promptls.isOurs", isOurs);
    if (isOurs) await this.onOurFile(document.uri);
  }

  private async isOurs(document: vscode.TextDocument): Promise<boolean> {
    if (!vscode.languages.match(DOCUMENTS, document)) return false;
    const choices = await this.server.ask("choices", document.uri, {}).catch(() => undefined);
    return choices?.ours ?? false;
  }
}

/** Asks which part of the context to change, then for its value. */
export async function chooseContext(server: Server, settings: Settings, file: vscode.Uri): Promise<void> {
  const { agents, models, positions, callers, personas } = await server.ask("choices", file, {});
  const { context } = settings;
  const parts: (vscode.QuickPickItem & { key?: ContextKey })[] = [
    ...CONTEXT_KEYS.map((key) => ({ key, label: contextTitle(key), description: valueTitle(context[key]) })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    { label: vscode.l10n.t("reset"), description: vscode.l10n.t("Go back to the context in the settings") },
  ];
  const part = await vscode.window.showQuickPick(parts, { title: vscode.l10n.t("promptls context") });
  if (!part) return;
  const { key } = part;
  if (!key) return settings.forget(CONTEXT_KEYS);

  const title = vscode.l10n.t("promptls context: {0}", part.label);
  let value;
  if (key === "executor") {
    const prompt = vscode.l10n.t("Leave empty for the default.");
    value = await vscode.window.showInputBox({ title, value: context.executor, prompt });
  } else {
    const values = { agent: agents, model: models, position: positions, caller: callers, persona: personas };
    value = await chooseValue(title, values[key], context[key]);
  }
  if (value !== undefined) await settings.pick(key, value.trim());
}

async function chooseValue(title: string, values: string[], current: string): Promise<string | undefined> {
  const items = ["", ...values].map((value) => ({
    value,
    label: valueTitle(value),
    description: value === current ? vscode.l10n.t("current") : "",
  }));
  return (await vscode.window.showQuickPick(items, { title }))?.value;
}

function valueTitle(value: string): string {
  return withoutIcons(value) || vscode.l10n.t("(default)");
}

function summary(context: Context): string {
  const chosen = CONTEXT_KEYS.map((key) => withoutIcons(context[key])).filter(Boolean);
  return chosen.join(" · ") || vscode.l10n.t("default context");
}
