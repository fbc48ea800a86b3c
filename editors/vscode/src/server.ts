import { isDeepStrictEqual } from "node:util";
import { Client, type ServerOptions } from "chipd-client";
import * as vscode from "vscode";
import { showError } from "./plainText.js";
import { namingSetting, serverOptions } from "./settings.js";

/** A client of the shared host that follows the settings and the window's folders. Tasks outlive it by the linger time. */
export class Server {
  readonly client: Client;
  private options: ServerOptions;
  private readonly log: (text: string) => void;

  /** `workspace` gives the folder in which commands start. */
  constructor(
    private readonly context: vscode.ExtensionContext,
    output: vscode.OutputChannel,
    private readonly workspace: () => string,
  ) {
    this.log = (text) => output.append(text);
    this.options = serverOptions(context, workspace());
    this.client = new Client({ ...this.options, log: this.log });
    context.subscriptions.push(
      this.client.onDidChangeState((state) => {
        if ("error" in state) output.appendLine(state.error.message);
        if (state.kind === "failed") showError(state.error);
      }),
      this.client.onNotification("window/showMessage", ({ message }) => output.appendLine(message)),
      vscode.workspace.onDidChangeConfiguration(() => this.update()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.update()),
      { dispose: () => this.client.close() },
    );
  }

  /** Why requests get no answer, or "". */
  get trouble(): string {
    const { state } = this.client;
    if (state.kind === "running") return state.frozen ?? "";
    return "error" in state ? namingSetting(state.error.message) : "";
  }

  /** Connects anew if the options have changed. */
  update(): void {
    const options = serverOptions(this.context, this.workspace());
    if (isDeepStrictEqual(options, this.options)) return;
    this.options = options;
    this.client.restart({ ...options, log: this.log });
  }
}
