import * as vscode from "vscode";

import type { Server } from "../server";
import { describe } from "../wording";
import { inspectionItems, type Item } from "./items";

const VIEW = "promptls.inspection";
/** The context key that shows the view, and the key under which the workspace remembers that. */
const IS_OFFERED = "promptls.isInUse";
/** An inspection covers every agent, so it waits for a pause in the typing. */
const PAUSE_MS = 300;

/** The side bar's view of agents and files. VS Code asks for rows only while the view can be seen. */
export class InspectionTree implements vscode.TreeDataProvider<Item>, vscode.Disposable {
  private readonly stale = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.stale.event;
  private readonly listeners: vscode.Disposable[];
  private pause: NodeJS.Timeout | undefined;
  /** Stands in for a folder in a window that has none. */
  private latestFile: vscode.Uri | undefined;

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
  ) {
    this.listeners = [
      vscode.window.createTreeView(VIEW, { treeDataProvider: this }),
      server.onDidChange(this.refreshSoon),
      vscode.workspace.onDidChangeWorkspaceFolders(this.refreshSoon),
      vscode.commands.registerCommand("promptls.openAgent", ({ source }: Item) =>
        vscode.commands.executeCommand("vscode.open", source),
      ),
    ];
    if (state.get(IS_OFFERED)) void this.offer();
  }

  /** Most workspaces have no agents, so the view stays away until a file that a host reads has been opened. */
  async offerFor(file: vscode.Uri): Promise<void> {
    if (!vscode.workspace.workspaceFolders && file.toString() !== this.latestFile?.toString()) this.refreshSoon();
    this.latestFile = file;
    if (!this.state.get(IS_OFFERED)) await this.offer();
  }

  async reveal(): Promise<void> {
    await this.offer();
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  getTreeItem(item: Item): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(""), item);
  }

  async getChildren(parent?: Item): Promise<Item[]> {
    try {
      return parent ? ((await parent.children?.()) ?? []) : await this.roots();
    } catch (error) {
      return [{ label: describe(error), iconPath: new vscode.ThemeIcon("warning") }];
    }
  }

  dispose(): void {
    clearTimeout(this.pause);
    vscode.Disposable.from(...this.listeners, this.stale).dispose();
  }

  private async offer(): Promise<void> {
    await this.state.update(IS_OFFERED, true);
    await vscode.commands.executeCommand("setContext", IS_OFFERED, true);
  }

  private readonly refreshSoon = (): void => {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.stale.fire(undefined);
    }, PAUSE_MS);
  };

  private async roots(): Promise<Item[]> {
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (folders.length > 1) {
      return folders.map(({ name, uri }) => ({
        id: uri.toString(),
        label: name,
        iconPath: new vscode.ThemeIcon("root-folder"),
        collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
        children: () => this.inspect(uri),
      }));
    }
    const place = folders[0]?.uri ?? this.latestFile;
    return place ? this.inspect(place) : [];
  }

  private async inspect(place: vscode.Uri): Promise<Item[]> {
    return inspectionItems(this.server, place, await this.server.ask("inspect", place, {}));
  }
}
