import { Client, type Chat } from "chipd-client";
import * as vscode from "vscode";
import { createStatusItem, showAllChips } from "./allChips.js";
import { builtinChatId, registerBuiltinTools } from "./builtinTools.js";
import { ChatView } from "./chatView.js";
import { ChipActions } from "./chipActions.js";
import { Conversation } from "./conversation.js";
import { Passwords } from "./passwords.js";
import { showError } from "./plainText.js";
import { changesServer, serverOptions } from "./settings.js";

export function activate(context: vscode.ExtensionContext): void {
  const client = startClient(context);
  const conversation = new Conversation(context.workspaceState);
  const passwords = new Passwords(client, (chatId) => [conversation.chatId, builtinChatId].includes(chatId));
  const actions = new ChipActions(client, passwords);
  const view = new ChatView(context, client, conversation, actions);
  const titleOf = ({ chatId, title }: Chat) => (chatId === conversation.chatId ? "chipd chat" : (title ?? chatId));

  const commands = {
    "chipd.newChat": () => view.newChat(),
    "chipd.showChips": () => showAllChips(client, actions, titleOf),
    "chipd.stop": () => view.handle({ type: "stop" }),
    "chipd.moveToBackground": () => view.handle({ type: "background" }),
    "chipd.reconnect": () => client.restart(),
  };
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider("chipd.chat", view, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    client.chips.subscribe(() => passwords.update()),
    createStatusItem(client),
    ...registerBuiltinTools(client, context.extension),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run)),
  );
}

/** Joins the workspace's shared host, whose tasks outlive this window by its linger time. */
function startClient(context: vscode.ExtensionContext): Client {
  const output = vscode.window.createOutputChannel("chipd");
  const options = () => ({ ...serverOptions(context), log: (text: string) => output.append(text) });
  const client = new Client(options());
  context.subscriptions.push(
    output,
    client.onDidChangeState((state) => {
      if ("error" in state) output.appendLine(state.error.message);
      if (state.kind === "failed") showError(state.error);
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (changesServer(event)) client.restart(options());
    }),
    { dispose: () => client.close() },
  );
  return client;
}
