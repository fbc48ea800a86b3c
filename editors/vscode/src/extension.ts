import * as vscode from "vscode";
import { Agent } from "./agent.js";
import { registerBuiltinTools } from "./builtinTools.js";
import { Calls } from "./calls.js";
import { Chats } from "./chats.js";
import { ChatView } from "./chatView.js";
import { ChipActions } from "./chipActions.js";
import { createChipsPanel } from "./chipsPanel.js";
import { registerLogs } from "./logs.js";
import { Models } from "./models.js";
import { showProblems } from "./problems.js";
import { Questions } from "./questions.js";
import { resumeConversation } from "./resume.js";
import { Rows } from "./rows.js";
import { pickRule } from "./rules.js";
import { Server } from "./server.js";
import { firstFolder } from "./settings.js";
import { createStatusItem } from "./statusItem.js";
import { Wakes } from "./wakes.js";
import { setLanguage } from "./words.js";

export function activate(context: vscode.ExtensionContext): void {
  setLanguage(vscode.env.language);
  const output = vscode.window.createOutputChannel("chipd");
  const conversation = resumeConversation(context);
  const server = new Server(context, output, () => conversation.folder);
  const { client } = server;
  const calls = new Calls(client, conversation);
  const models = new Models(context.globalState);
  const agent = new Agent(client, conversation, calls, models);
  const wakes = new Wakes(context, client, conversation, agent, models);
  const actions = new ChipActions(client, calls);
  const chat = new ChatView(context, { server, conversation, calls, agent, models, wakes, actions }).view;
  const panel = createChipsPanel(context, client, conversation, wakes, actions);
  const chats = new Chats(context, client, conversation, agent);
  const questions = new Questions(client, conversation, chat, panel);
  const rows = new Rows(client, conversation);

  // These two fail if the server is gone, whose return makes up for it.
  const refreshRows = () => void rows.refresh().catch(() => undefined);
  const followChat = () => void client.follow(conversation.chatId).catch(() => undefined);
  const followChips = () => {
    questions.update();
    refreshRows();
  };
  // The server must have the chat before any other listener asks about it.
  conversation.prependListener("switch", () => {
    server.update();
    followChat();
  });
  conversation.on("switch", followChips);
  conversation.on("change", (message) => {
    if (message.type === "entry" && message.entry.kind === "call") refreshRows();
  });
  followChat();

  // The built-in chat starts in the first folder, whichever this window's own chat is in.
  let builtin: Server | undefined;
  const builtinClient = () => (builtin ??= new Server(context, output, firstFolder)).client;
  const commands = {
    "chipd.newChat": () => chats.startNew(),
    "chipd.openChat": () => chats.pick(),
    "chipd.showChips": () => panel.focus(),
    "chipd.showRules": () => pickRule(client),
    "chipd.stop": () => agent.stop(),
    "chipd.moveToBackground": () => calls.moveToBackground(),
    "chipd.reconnect": () => [server, builtin].forEach((each) => each?.client.restart()),
  };
  context.subscriptions.push(
    output,
    client.chips.subscribe(followChips),
    client.onDidChangeState(refreshRows),
    createStatusItem(client),
    registerLogs(client),
    showProblems(client),
    ...registerBuiltinTools(builtinClient, context.extension),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run)),
  );
}
