import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  type InitializeParams,
  State,
} from "vscode-languageclient/node";

import { PROGRAM_SETTING, serverProgram } from "./program";
import type { Commands, ContextRenamed } from "./protocol";
import type { Settings } from "./settings";
import { describe, withoutLinks } from "./wording";

/** By name, since plain VS Code has no language for TOML or Jinja. The server decides which of these are ours. */
export const DOCUMENTS = [
  "**/*.{toml,md,yaml,yml,j2,jinja,jinja2,txt}",
  "**/kimi.plugin.json",
  "**/.kimi-plugin/plugin.json",
  "**/plugins/installed.json",
].map((pattern) => ({ scheme: "file", pattern }));

/** The language server's process: starts it, keeps its settings current, and tells the user when it fails. */
export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("promptls", { log: true });
  /** Why the server is down, until it is started again. */
  failure: string | undefined;

  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the server's answers may have changed, and when it starts or fails. */
  readonly onDidChange = this.changed.event;

  private client: LanguageClient | undefined;
  /** Settles when the latest start has. Starts queue behind it, so that two servers never run at once. */
  private started: Promise<void> | undefined;
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly extensionPath: string,
    private readonly settings: Settings,
  ) {
    const restartIfStarted = (): unknown => this.started && this.restart();
    this.listeners = [
      settings.onDidChange(() => this.sendSettings()),
      vscode.workspace.onDidGrantWorkspaceTrust(restartIfStarted),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(PROGRAM_SETTING)) restartIfStarted();
      }),
    ];
  }

  /** Starts the server, unless that has been tried. */
  start(): void {
    this.started ??= this.launch();
  }

  restart(): Promise<void> {
    return (this.started = Promise.resolve(this.started).then(() => this.launch()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(describe(error));
    });
  }

  /** Runs one of the server's commands on a file or folder. A rejection's message is meant for the user. */
  async ask<Name extends keyof Commands>(
    name: Name,
    file: vscode.Uri,
    argument: Commands[Name]["argument"],
  ): Promise<Commands[Name]["answer"]> {
    this.start();
    await this.started;
    if (!this.client || this.failure)
      throw new Error(this.failure ?? vscode.l10n.t("The promptls server is restarting."));
    const request = { command: `promptls.server.${name}`, arguments: [{ uri: file.toString(), ...argument }] };
    return (await this.client.sendRequest(ExecuteCommandRequest.type, request)) as Commands[Name]["answer"];
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.changed, this.log).dispose();
  }

  private async launch(): Promise<void> {
    await this.stop();
    this.failure = undefined;
    const command = serverProgram(this.extensionPath);
    this.log.info(`Starting ${command}`);
    const client = new Client("promptls", "promptls", { command, args: ["server"] }, this.options());
    this.client = client;
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) setImmediate(this.announce);
    });
    client.onNotification("promptls/changed", this.announce);
    client.onNotification("promptls/contextRenamed", ({ key, to }: ContextRenamed) => this.settings.pick(key, to));
    await client.start().catch((error: unknown) => {
      this.log.error(describe(error));
      this.fail(
        vscode.l10n.t(
          'The promptls server "{0}" did not start. Install it again, or set {1} to a promptls program built for this machine.',
          command,
          PROGRAM_SETTING,
        ),
      );
    });
  }

  private options(): LanguageClientOptions {
    let crashes = 0;
    return {
      documentSelector: DOCUMENTS,
      outputChannel: this.log,
      initializationOptions: () => this.settings.section,
      initializationFailedHandler: () => false,
      middleware: { workspace: { configuration: ({ items }) => items.map(() => this.settings.section) } },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          // A server that ends while starting fails `start`, which has its own message.
          const wasRunning = this.client?.isRunning();
          if (wasRunning && ++crashes === 1) return { action: CloseAction.Restart, handled: true };
          if (crashes > 0) {
            this.fail(
              vscode.l10n.t(
                "The promptls server stopped unexpectedly, twice. Look in its log for the cause, then restart it.",
              ),
            );
          }
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    };
  }

  private readonly announce = (): void => {
    this.changed.fire();
  };

  private async sendSettings(): Promise<void> {
    await this.started;
    if (this.client?.isRunning()) {
      const settings = { promptls: this.settings.section };
      await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
    }
    this.announce();
  }

  private fail(message: string): void {
    this.failure = message;
    this.announce();
    const restart = vscode.l10n.t("Restart");
    const showLog = vscode.l10n.t("Show log");
    const openSetting = vscode.l10n.t("Open setting");
    void vscode.window.showErrorMessage(withoutLinks(message), restart, showLog, openSetting).then((choice) => {
      if (choice === restart) void this.restart();
      if (choice === showLog) this.log.show();
      if (choice === openSetting) vscode.commands.executeCommand("workbench.action.openSettings", PROGRAM_SETTING);
    });
  }
}

class Client extends LanguageClient {
  /** Keeps the library's errors to the log: it would raise several notices for one failure, none with a remedy. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** Asks for the server's own notifications, and for a command on its code lenses. */
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { promptls: true };
  }
}
