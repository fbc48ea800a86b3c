// The directory to which `cd` has taken a chat.
import { isAbsolute, relative, sep } from "node:path";
import type { Client } from "chipd-client";
import type { Conversation } from "./conversation.js";

/** Where the chat's next command starts: "" for its folder, a relative path below that, or else an absolute one. */
export async function directoryOf(client: Client, { chatId, folder, moved }: Conversation): Promise<string> {
  const { cwd } = await client.request("chat/directory", { chatId });
  if (!cwd || moved) return "";
  const below = relative(folder, cwd);
  return isAbsolute(below) || below.split(sep)[0] === ".." ? cwd : below;
}

/**
 * Takes a chat that has moved to another folder out of its old directory. Call it before a command starts, since the
 * server stores a directory only with a task.
 */
export async function leaveOldDirectory(client: Client, conversation: Conversation): Promise<void> {
  const { chatId, moved } = conversation;
  if (!moved) return;
  await client.request("chat/directory", { chatId, reset: true });
  if (chatId === conversation.chatId) conversation.moved = false;
}
