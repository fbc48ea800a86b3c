import type { Chat, Client } from "chipd-client";
import type * as vscode from "vscode";
import type { ChipActions } from "./chipActions.js";
import type { Conversation } from "./conversation.js";
import { View } from "./view.js";
import { t } from "./words.js";

/** Creates the panel with the chips of every chat in the workspace, outside agents' included. */
export function createChipsPanel(
  context: vscode.ExtensionContext,
  client: Client,
  conversation: Conversation,
  actions: ChipActions,
): View {
  const titleOf = ({ chatId, title }: Chat) => {
    if (chatId === conversation.chatId) return t("This window's chat");
    return title ?? (chatId.startsWith("vscode-") ? t("Another chat") : chatId);
  };
  const showChips = () => {
    const groups = client.chips.all().map((chat) => ({ chatId: chat.chatId, title: titleOf(chat), chips: chat.chips }));
    view.update({ groups, now: Date.now() });
  };
  const view = new View(context, "chips", async (message) => {
    if (message.type === "ready") showChips();
    if (message.type === "chip") await actions.handle(message.action);
  });
  context.subscriptions.push(client.chips.subscribe(showChips));
  conversation.on("switch", showChips);
  return view;
}
