import type { Chat, Client } from "chipd-client";
import type * as vscode from "vscode";
import { isOwnChat } from "./chatStore.js";
import type { ChipActions } from "./chipActions.js";
import type { Conversation } from "./conversation.js";
import { View } from "./view.js";
import type { Wakes } from "./wakes.js";
import { t } from "./words.js";

/** Creates the panel with the chips of every chat in the workspace, outside agents' included. */
export function createChipsPanel(
  context: vscode.ExtensionContext,
  client: Client,
  conversation: Conversation,
  wakes: Wakes,
  actions: ChipActions,
): View {
  const titleOf = ({ chatId, title }: Chat) => {
    if (chatId === conversation.chatId) return t("This window's chat");
    return title ?? (isOwnChat(chatId) ? t("Another chat") : chatId);
  };
  const showChips = () => {
    const groups = client.chips
      .all()
      .map((chat) => ({ chatId: chat.chatId, title: titleOf(chat), chips: wakes.chipsOf(chat.chatId) }));
    view.update({ groups, now: Date.now() });
  };
  const view = new View(context, "chips", async (message) => {
    if (message.type === "ready") showChips();
    if (message.type === "chip") await actions.handle(message.action);
  });
  context.subscriptions.push(client.chips.subscribe(showChips), wakes.onDidChange(showChips));
  conversation.on("switch", showChips);
  return view;
}
