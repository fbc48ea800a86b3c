import { Client } from "chipd-client";
import * as vscode from "vscode";
import { Agent } from "./agent.js";
import { registerBuiltinTools } from "./builtinTools.js";
import { Calls } from "./calls.js";
import { Chats, storeOf } from "./chats.js";
import { ChatView } from "./chatView.js";
import { ChipActions } from "./chipActions.js";
import { createChipsPanel } from "./chipsPanel.js";
import { Conversation } from "./conversation.js";
import { registerLogs } from "./logs.js";
import { Models } from "./models.js";
import { showError } from "./plainText.js";
import { showProblems } from "./problems.js";
import { Questions } from "./questions.js";
import { Rows } from "./rows.js";
import { changesServer, folders, serverOptions } from "./settings.js";
import { createStatusItem } from "./statusItem.js";
import { wakeForResults } from "./wakes.js";
import { setLanguage } from "./words.js";

export function activate(context: vscode.ExtensionContext): void {
  setLanguage(vscode.env.language);
  const client = startClient(context);
  const store = storeOf(context);
  const conversation = new Conversation(store).on("unsaved", showError);
  const calls = new Calls(client, conversation);
  const agent = new Agent(client, conversation, calls);
  const models = new Models(context.globalState);
  const actions = new ChipActions(client, conversation, calls);
  const chat = new ChatView(context, client, conversation, calls, agent, models, actions).view;
  const panel = createChipsPanel(context, client, conversation, actions);
  const chats = new Chats(client, store, conversation, agent);
  const questions = new Questions(client, conversation, chat, panel);
  const rows = new Rows(client, conversation);

  // A refresh fails if the server is gone, whose return brings the next one.
  const refreshRows = () => void rows.refresh().catch(() => undefined);
  const followChips = () => {
    questions.update();
    refreshRows();
  };
  conversation.on("switch", followChips).on("change", (message) => {
    if (message.type === "entry" && message.entry.kind === "call") refreshRows();
  });
  chats.resume(context.workspaceState);

  const commands = {
    "chipd.newChat": () => chats.startNew(),
    "chipd.openChat": () => chats.pick(),
    "chipd.showChips": () => panel.focus(),
    "chipd.stop": () => agent.stop(),
    "chipd.moveToBackground": () => calls.moveToBackground(),
    "chipd.reconnect": () => client.restart(),
  };
  context.subscriptions.push(
    { dispose: () => conversation.release() },
    client.chips.subscribe(followChips),
    client.onDidChangeState(refreshRows),
    wakeForResults(client, conversation, agent, models),
    createStatusItem(client),
    registerLogs(client),
    showProblems(client),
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
    vscode.workspace.onDidChangeWorkspaceFolders(() => client.setOtherFolders(folders().slice(1)).catch(showError)),
    { dispose: () => client.close() },
  );
  return client;
}
