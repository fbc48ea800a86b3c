import { randomUUID } from "node:crypto";
import type { Client, State } from "chipd-client";
import * as vscode from "vscode";
import { Agent } from "./agent.js";
import { Calls } from "./calls.js";
import type { ChipActions } from "./chipActions.js";
import type { Conversation } from "./conversation.js";
import type { FromView, ToView, ViewState } from "./messages.js";
import { Models } from "./models.js";
import { page } from "./page.js";
import { messageOf, showError } from "./plainText.js";

/** Connects the chat's webview to the conversation, the model loop and the chips. */
export class ChatView implements vscode.WebviewViewProvider {
  private readonly calls: Calls;
  private readonly agent: Agent;
  private readonly models: Models;
  private webview?: vscode.Webview;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly actions: ChipActions,
  ) {
    this.calls = new Calls(client, conversation);
    this.agent = new Agent(client, conversation, this.calls);
    this.models = new Models(context.globalState);
    context.subscriptions.push(
      conversation.onDidChange((message) => this.post(message)),
      this.agent.onDidChange((message) => this.post(message)),
      client.onDidChangeState((state) => this.update({ trouble: troubleOf(state) })),
      client.chips.subscribe(({ chatId, chips }) => {
        if (chatId !== conversation.chatId) return;
        this.update({ chips, now: Date.now() });
        this.calls.showFinishedOutput().catch(showError);
      }),
      vscode.lm.onDidChangeChatModels(() => this.showModels().catch(showError)),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const media = vscode.Uri.joinPath(this.context.extensionUri, "media");
    this.webview = view.webview;
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [media] };
    view.webview.html = page(view.webview, media);
    view.webview.onDidReceiveMessage((message: FromView) => this.handle(message).catch(showError));
    view.onDidDispose(() => (this.webview = undefined));
  }

  async handle(message: FromView): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.showAll();
      case "submit":
        return this.submit(message.text);
      case "stop":
        return this.agent.stop();
      case "background":
        return this.calls.moveToBackground();
      case "decide":
        return this.calls.decide(message.id, message.approved);
      case "selectModel":
        return this.models.select(message.id).then(() => this.showModels());
      case "reconnect":
        return this.client.restart();
      case "openChip":
        return this.actions.open(message.taskId);
      case "actOnChip":
        return this.actions.act(message.taskId);
      case "openUrl":
        return this.actions.openUrl(message.taskId);
    }
  }

  /** Closes the chat, which ends its commands, and starts an empty one. */
  async newChat(): Promise<void> {
    const { chatId } = this.conversation;
    if (this.client.chips.of(chatId).some((chip) => chip.status === "working")) {
      const question = "Starting a new chat cancels the commands that this one is running.";
      if (!(await vscode.window.showWarningMessage(question, { modal: true }, "New Chat"))) return;
    }
    await this.agent.stop();
    await this.conversation.reset();
    this.update({ chips: [] });
    await this.client.request("chat/close", { chatId });
  }

  private async submit(text: string): Promise<void> {
    try {
      if (text.startsWith("!")) return await this.calls.runCommand(text.slice(1).trimStart());
      const model = await this.models.current();
      if (!model) throw new Error("VS Code offers no language model. Add one, or run a command with !command.");
      this.agent.start(text, model);
    } catch (error) {
      this.conversation.show({ id: randomUUID(), kind: "error", text: messageOf(error) });
      this.post({ type: "unsent", text });
    }
  }

  private showAll(): Promise<void> {
    this.update({
      entries: this.conversation.entries,
      chips: this.client.chips.of(this.conversation.chatId),
      now: Date.now(),
      busy: this.agent.busy,
      trouble: troubleOf(this.client.state),
    });
    return this.showModels();
  }

  private async showModels(): Promise<void> {
    if (this.webview) this.update(await this.models.viewState());
  }

  private update(state: Partial<ViewState>): void {
    this.post({ type: "state", state });
  }

  private post(message: ToView): void {
    void this.webview?.postMessage(message);
  }
}

function troubleOf(state: State): string {
  return "error" in state ? state.error.message : "";
}
