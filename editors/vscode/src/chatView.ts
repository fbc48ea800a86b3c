import * as vscode from "vscode";
import type { Agent } from "./agent.js";
import type { Calls } from "./calls.js";
import { storesOf } from "./chats.js";
import type { ChipActions } from "./chipActions.js";
import type { Conversation } from "./conversation.js";
import { directoryOf } from "./directory.js";
import { openLog } from "./logs.js";
import type { FromView } from "./messages.js";
import type { Models } from "./models.js";
import { openPlace } from "./places.js";
import { messageOf, showError } from "./plainText.js";
import type { Server } from "./server.js";
import { namingSetting, whyNoCommands } from "./settings.js";
import { View } from "./view.js";
import type { Wakes } from "./wakes.js";

interface Parts {
  server: Server;
  conversation: Conversation;
  calls: Calls;
  agent: Agent;
  models: Models;
  wakes: Wakes;
  actions: ChipActions;
}

/** Connects the chat's webview to the conversation, the model loop and the chips. */
export class ChatView {
  readonly view: View;
  /** Counts the requests for the list of models, so that a slow answer does not replace a later one. */
  private modelListings = 0;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly parts: Parts,
  ) {
    const { server, conversation, agent, wakes } = parts;
    this.view = new View(context, "chat", (message) => this.handle(message));
    conversation.on("change", (message) => {
      this.view.post(message);
      if (message.type === "entry" && message.entry.kind === "call" && !message.entry.awaitsOutput)
        this.showDirectory();
    });
    conversation.on("switch", () => this.showAll());
    context.subscriptions.push(
      agent.onDidChange((message) => {
        this.view.post(message);
        this.showModels();
      }),
      server.client.onDidChangeState(() => {
        this.showState();
        this.showDirectory();
      }),
      server.client.chips.subscribe(({ chatId }) => {
        if (chatId === conversation.chatId) this.showState();
      }),
      wakes.onDidChange(() => this.showState()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.showState()),
      vscode.lm.onDidChangeChatModels(() => this.showModels()),
      vscode.extensions.onDidChange(() => this.showModels()),
    );
  }

  private async handle(message: FromView): Promise<unknown> {
    const { conversation, calls, agent, models, wakes, actions } = this.parts;
    switch (message.type) {
      case "ready":
        for (const store of storesOf(this.context)) conversation.takeBack(store, message.shownBefore);
        return this.showAll();
      case "draft":
        if (message.chatId === conversation.chatId) conversation.draft = message.text;
        return;
      case "submit":
        return this.submit(message.text, message.modelId);
      case "retry":
        return agent.retry(message.modelId);
      case "proceed":
        return wakes.proceed(message.modelId);
      case "stop":
        return agent.stop();
      case "background":
        return calls.moveToBackground();
      case "listModels":
        return this.showModels();
      case "selectModel":
        return models.select(message.id).then(() => this.showModels());
      case "reconnect":
      case "showChips":
        return vscode.commands.executeCommand(`chipd.${message.type}`);
      case "openFolder":
        return vscode.commands.executeCommand("vscode.openFolder");
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "openPlace":
        return openPlace(message.place, conversation.folder, conversation.call(message.callId));
      case "openLog":
        return openLog(message.taskId);
      case "chip":
        return actions.handle(message.action);
    }
  }

  private async submit(text: string, modelId: string): Promise<void> {
    const { conversation, calls, agent } = this.parts;
    conversation.draft = "";
    conversation.refuse("");
    try {
      if (text.startsWith("!")) await calls.runCommand(text.slice(1).trimStart());
      else agent.send(text, modelId);
    } catch (error) {
      conversation.refuse(namingSetting(messageOf(error)));
      this.showDirectory(); // if that was gone, the chat is back in its folder
      conversation.returnToInput(text);
    }
  }

  private showAll(): void {
    const { chatId, entries, outbox, refusal, draft } = this.parts.conversation;
    this.view.update({ chatId, entries, outbox, refusal, busy: this.parts.agent.busy });
    this.view.post({ type: "draft", chatId, text: draft });
    this.showState();
    this.showDirectory();
    this.showModels();
  }

  /** It fails if the server is gone, whose return makes up for that. */
  private showDirectory(): void {
    const { server, conversation } = this.parts;
    const { chatId } = conversation;
    if (!this.view.exists || server.client.state.kind !== "running") return;
    directoryOf(server.client, conversation).then(
      (directory) => chatId === conversation.chatId && this.view.update({ directory }),
      () => undefined,
    );
  }

  /** Shows all that follows from the chips, the server's state and the folders. */
  private showState(): void {
    const { server, conversation, wakes } = this.parts;
    const chips = wakes.chipsOf(conversation.chatId);
    this.view.update({
      chips,
      now: Date.now(),
      wakes: wakes.state,
      trouble: server.trouble,
      noFolder: whyNoCommands(),
    });
  }

  /** VS Code does not always say that a provider came or went, so the view also asks before a prompt is written. */
  private showModels(): void {
    if (!this.view.exists) return;
    this.modelListings++;
    const listing = this.modelListings;
    this.parts.models.viewState().then((state) => {
      if (listing === this.modelListings) this.view.update(state);
    }, showError);
  }
}
