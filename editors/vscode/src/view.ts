import * as vscode from "vscode";
import type { FromView, ToView, ViewState } from "./messages.js";
import { loadPage } from "./page.js";
import { showError } from "./plainText.js";
import { t } from "./words.js";

/** One of the two webviews. VS Code makes it when it is first shown, and messages to it are dropped until then. */
export class View {
  private view?: vscode.WebviewView;
  private questions = 0;

  constructor(
    context: vscode.ExtensionContext,
    private readonly name: "chat" | "chips",
    handle: (message: FromView) => Promise<unknown>,
  ) {
    const resolveWebviewView = (view: vscode.WebviewView) => {
      this.view = view;
      loadPage(view.webview, context.extensionUri, name);
      view.webview.onDidReceiveMessage((message: FromView) => handle(message).catch(showError));
      view.onDidDispose(() => (this.view = undefined));
      this.showBadge(this.questions);
    };
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(`chipd.${name}`, { resolveWebviewView }, options),
    );
  }

  get exists(): boolean {
    return this.view !== undefined;
  }

  get visible(): boolean {
    return this.view?.visible === true;
  }

  get focusCommand(): string {
    return `chipd.${this.name}.focus`;
  }

  async focus(): Promise<void> {
    await vscode.commands.executeCommand(this.focusCommand);
  }

  showBadge(questions: number): void {
    this.questions = questions;
    const tooltip = questions > 0 ? t("Waiting for an answer: {0}", questions) : "";
    if (this.view) this.view.badge = { value: questions, tooltip };
  }

  update(state: Partial<ViewState>): void {
    this.post({ type: "state", state });
  }

  post(message: ToView): void {
    void this.view?.webview.postMessage(message);
  }
}
