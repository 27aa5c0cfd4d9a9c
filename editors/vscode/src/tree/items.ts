import * as vscode from "vscode";

import type { PreviewSubject } from "../preview/panel";
import type { InspectedAgent, InspectedFile, Inspection } from "../protocol";
import type { Server } from "../server";
import { estimate, size } from "../wording";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

/** A row of the tree. Its `id` keeps it open or closed while the tree is rebuilt. */
export interface Item extends Pick<vscode.TreeItem, keyof vscode.TreeItem> {
  children?: () => Item[] | Promise<Item[]>;
  /** Where an agent is defined. */
  source?: vscode.Uri;
}

const PROBLEM = new vscode.ThemeColor("list.errorForeground");
const DOUBT = new vscode.ThemeColor("list.warningForeground");

/** In the order that files are listed: those that need attention come first. */
const STATUS_ICONS = {
  dropped: new vscode.ThemeIcon("error", PROBLEM),
  shadowed: new vscode.ThemeIcon("layers", DOUBT),
  unread: new vscode.ThemeIcon("eye-closed", DOUBT),
  loaded: new vscode.ThemeIcon("check"),
};

/** The agents and files of the project that `place` lies in. */
export function inspectionItems(server: Server, place: vscode.Uri, { agents, files, notes }: Inspection): Item[] {
  if (agents.length === 0 && files.length === 0) return [];
  const hasManyHosts = new Set([...agents, ...files].map(({ host }) => host)).size > 1;
  const sortedFiles = Object.keys(STATUS_ICONS).flatMap((status) => files.filter((file) => file.status === status));
  const group = (label: string, items: Item[]): Item => ({
    id: `${place.toString()} ${label}`,
    label,
    description: String(items.length),
    collapsibleState: Expanded,
    children: () => items,
  });
  return [
    group(
      vscode.l10n.t("Agents"),
      agents.map((agent) => agentItem(server, place, agent, hasManyHosts)),
    ),
    group(
      vscode.l10n.t("Files"),
      sortedFiles.map((file) => fileItem(file, hasManyHosts)),
    ),
    ...notes.map((note) => ({ label: note, iconPath: new vscode.ThemeIcon("info") })),
  ];
}

function agentItem(server: Server, place: vscode.Uri, agent: InspectedAgent, namesHost: boolean): Item {
  const { host, name, refusals } = agent;
  const subject: PreviewSubject = { uri: place.toString(), host, agent: name };
  const amount = estimate(agent.tokens) + (agent.partial ? "+" : "");
  return {
    id: JSON.stringify([subject, agent.uri]),
    label: name,
    description: joined(namesHost ? agent.hostTitle : null, agent.model, agent.mode, amount),
    tooltip: agentCard(agent),
    iconPath: refusals.length > 0 ? new vscode.ThemeIcon("error", PROBLEM) : new vscode.ThemeIcon("hubot"),
    command: { command: "promptls.showPrompt", title: name, arguments: [subject] },
    contextValue: agent.uri ? "definedAgent" : undefined,
    source: agent.uri ? vscode.Uri.parse(agent.uri) : undefined,
    collapsibleState: Collapsed,
    children: async () => {
      const { layers, tokens: total } = await server.ask("preview", place, { host, agent: name });
      return layers.map(({ label, tokens }) => ({
        label,
        description: joined(estimate(tokens), total > 0 ? `${String(Math.round((100 * tokens) / total))}%` : null),
      }));
    },
  };
}

/** Plain text, so that nothing in a checked file can become a link. */
function agentCard(agent: InspectedAgent): string {
  const lines = [joined(agent.name, agent.hostTitle), size(agent)];
  if (agent.model) lines.push(vscode.l10n.t("Model: {0}", agent.model));
  if (agent.mode) lines.push(vscode.l10n.t("Mode: {0}", agent.mode));
  if (agent.recipe) lines.push(vscode.l10n.t("Recipe: {0}", agent.recipe));
  if (agent.tools.length > 0) lines.push(vscode.l10n.t("Tools: {0}", agent.tools.join(", ")));
  return [...lines, ...agent.refusals].join("\n");
}

function fileItem(file: InspectedFile, namesHost: boolean): Item {
  const state = file.status === "loaded" ? estimate(file.tokens) : joined(file.statusTitle, file.reason);
  return {
    label: file.path,
    description: joined(namesHost ? file.hostTitle : null, state),
    tooltip: [joined(file.path, file.hostTitle, file.statusTitle), file.reason ?? size(file)].join("\n"),
    iconPath: STATUS_ICONS[file.status],
    command: { command: "vscode.open", title: file.path, arguments: [vscode.Uri.parse(file.uri)] },
    collapsibleState: None,
  };
}

function joined(...parts: (string | null)[]): string {
  return parts.filter(Boolean).join(" · ");
}
