// Which conversation a window has when it opens, and when its folders change.
import * as vscode from "vscode";
import { storeOf } from "./chats.js";
import { holdMs, isBlank, type Stored } from "./chatStore.js";
import { Conversation } from "./conversation.js";
import { showError } from "./plainText.js";
import { folders } from "./settings.js";

/** Where release 0.1 kept its one conversation, in the workspace's state. */
const releasedKey = "conversation";
/** Names the workspace's last chat, whose folder may be gone from it by the next start. */
const lastKey = "lastChat";

const renewalMs = holdMs / 5;

/** Opens the chat that this window starts with, and keeps it in one of the window's folders. */
export function resumeConversation(context: vscode.ExtensionContext): Conversation {
  const conversation = new Conversation(storeOf(context)).on("unsaved", showError);
  conversation.on("switch", () => {
    const { chatId, folder } = conversation;
    if (folders().includes(folder)) void context.workspaceState.update(lastKey, { chatId, folder });
  });
  openLast(context, conversation);
  let hadFolder = folders().length > 0;
  context.subscriptions.push(
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      if (!hadFolder && conversation.isBlank) openLast(context, conversation);
      hadFolder = true;
      keepInWindow(context, conversation);
    }),
    holdWhileConnected(context, conversation),
    { dispose: () => conversation.release() },
  );
  return conversation;
}

function openLast(context: vscode.ExtensionContext, conversation: Conversation): void {
  const { workspaceState } = context;
  const store = storeOf(context);
  const released = workspaceState.get<Stored>(releasedKey);
  const last = workspaceState.get<{ chatId: string; folder: string }>(lastKey);
  const lastStore = last && folders().length > 0 ? storeOf(context, last.folder) : store;
  const own = last && lastStore.readIfFree(last.chatId);
  if (released && !store.read(released.chatId)) conversation.import(released);
  else if (own && lastStore.folder !== store.folder) conversation.open(lastStore, own);
  else conversation.open(store, store.latest());
  keepInWindow(context, conversation);
  if (released && conversation.save()) void workspaceState.update(releasedKey, undefined);
}

/** A chat stays in its folder wherever that stands among the window's, and moves to the first only if it has left. */
function keepInWindow(context: vscode.ExtensionContext, conversation: Conversation): void {
  if (folders().length > 0 && !folders().includes(conversation.folder)) conversation.moveTo(storeOf(context));
}

/**
 * Renews the hold on the chat for as long as the window answers. After a lost connection this process lives on for
 * hours, and the hold runs out. A window that opened just before that takes the chat up then.
 */
function holdWhileConnected(context: vscode.ExtensionContext, conversation: Conversation): vscode.Disposable {
  const newUntil = performance.now() + holdMs + 2 * renewalMs;
  const firstChatId = conversation.chatId;
  const renew = async () => {
    await vscode.commands.executeCommand("noop");
    conversation.renewHold();
    const isNew = performance.now() < newUntil && conversation.chatId === firstChatId && conversation.isBlank;
    const store = storeOf(context);
    const abandoned = isNew ? store.abandoned() : undefined;
    if (abandoned && !isBlank(abandoned)) conversation.open(store, abandoned);
    timer.refresh();
  };
  const timer = setTimeout(() => void renew().catch(showError), renewalMs);
  return new vscode.Disposable(() => clearTimeout(timer));
}
