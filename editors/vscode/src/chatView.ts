import { randomUUID } from "node:crypto";
import type { Client, State } from "chipd-client";
import * as vscode from "vscode";
import type { Agent } from "./agent.js";
import type { Calls } from "./calls.js";
import type { ChipActions } from "./chipActions.js";
import type { Conversation } from "./conversation.js";
import { openLog } from "./logs.js";
import type { FromView } from "./messages.js";
import type { Models } from "./models.js";
import { openPlace } from "./places.js";
import { messageOf, showError } from "./plainText.js";
import { namingSetting } from "./settings.js";
import { View } from "./view.js";

/** Connects the chat's webview to the conversation, the model loop and the chips. */
export class ChatView {
  readonly view: View;
  /** Counts the requests for the list of models, so that a slow answer does not replace a later one. */
  private modelListings = 0;

  constructor(
    context: vscode.ExtensionContext,
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly calls: Calls,
    private readonly agent: Agent,
    private readonly models: Models,
    private readonly actions: ChipActions,
  ) {
    this.view = new View(context, "chat", (message) => this.handle(message));
    conversation.on("change", (message) => this.view.post(message));
    conversation.on("switch", () => this.showAll());
    context.subscriptions.push(
      agent.onDidChange((message) => this.view.post(message)),
      client.onDidChangeState((state) => this.view.update({ trouble: troubleOf(state) })),
      client.chips.subscribe(({ chatId, chips }) => {
        if (chatId === conversation.chatId) this.view.update({ chips, now: Date.now() });
      }),
      vscode.lm.onDidChangeChatModels(() => this.showModels()),
      vscode.extensions.onDidChange(() => this.showModels()),
    );
  }

  private async handle(message: FromView): Promise<unknown> {
    switch (message.type) {
      case "ready":
        if (message.shownBefore) this.conversation.takeBack(message.shownBefore);
        return this.showAll();
      case "draft":
        this.conversation.draft = message.text;
        return;
      case "submit":
        return this.submit(message.text, message.modelId);
      case "retry":
        return this.agent.retry(await this.models.named(message.modelId));
      case "stop":
        return this.agent.stop();
      case "background":
        return this.calls.moveToBackground();
      case "listModels":
        return this.showModels();
      case "selectModel":
        return this.models.select(message.id).then(() => this.showModels());
      case "reconnect":
      case "showChips":
        return vscode.commands.executeCommand(`chipd.${message.type}`);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "openPlace":
        return openPlace(message.place, message.cwd);
      case "openLog":
        return openLog(message.taskId);
      case "chip":
        return this.actions.handle(message.action);
    }
  }

  private async submit(text: string, modelId: string): Promise<void> {
    try {
      if (text.startsWith("!")) return await this.calls.runCommand(text.slice(1).trimStart());
      this.agent.start(text, await this.models.named(modelId).finally(() => this.showModels()));
    } catch (error) {
      this.conversation.show({ id: randomUUID(), kind: "error", text: namingSetting(messageOf(error)) });
      this.view.post({ type: "unsent", text });
    }
  }

  private showAll(): void {
    this.view.update({
      chatId: this.conversation.chatId,
      entries: this.conversation.entries,
      chips: this.client.chips.of(this.conversation.chatId),
      now: Date.now(),
      busy: this.agent.busy,
      trouble: troubleOf(this.client.state),
    });
    this.view.post({ type: "draft", text: this.conversation.draft });
    this.showModels();
  }

  /** VS Code does not always say that a provider came or went, so the view also asks before a prompt is written. */
  private showModels(): void {
    if (!this.view.exists) return;
    this.modelListings++;
    const listing = this.modelListings;
    this.models.viewState().then((state) => {
      if (listing === this.modelListings) this.view.update(state);
    }, showError);
  }
}

function troubleOf(state: State): string {
  return "error" in state ? namingSetting(state.error.message) : "";
}
