import { Emitter, type Disposable } from "vscode-jsonrpc/node";
import type { Chat, Chip } from "./protocol.js";

/** The chips of every chat, as the server last reported them. */
export interface Chips {
  /** The chats that have chips. */
  all(): Chat[];
  /** One chat's chips, oldest first. */
  of(chatId: string): readonly Chip[];
  find(taskId: string): Chip | undefined;
  /** Calls the listener with each chat that has chips now, then with a chat's whole list whenever it changes. */
  subscribe(listener: (chat: Chat) => void): Disposable;
}

/** Keeps the newest list of each chat, across connections. */
export class ChipStore implements Chips {
  private readonly chats = new Map<string, Chat>();
  /** What this connection has told of each chat. Revisions of different connections do not compare. */
  private readonly revisions = new Map<string, number>();
  private readonly changed = new Emitter<Chat>();

  all(): Chat[] {
    return [...this.chats.values()];
  }

  of(chatId: string): readonly Chip[] {
    return this.chats.get(chatId)?.chips ?? [];
  }

  find(taskId: string): Chip | undefined {
    return this.all()
      .flatMap((chat) => chat.chips)
      .find((chip) => chip.taskId === taskId);
  }

  subscribe(listener: (chat: Chat) => void): Disposable {
    for (const chat of this.all()) listener(chat);
    return this.changed.event(listener);
  }

  /** Takes a chat's list, unless a newer one is shown. */
  update(chat: Chat): void {
    if (chat.revision <= (this.revisions.get(chat.chatId) ?? -1)) return;
    this.revisions.set(chat.chatId, chat.revision);
    this.show(chat);
  }

  /** Takes the list of all chats, and empties those that only an earlier connection knew. */
  updateAll(chats: Chat[]): void {
    for (const chat of chats) this.update(chat);
    for (const chat of this.all()) {
      if (!this.revisions.has(chat.chatId)) this.show({ ...chat, chips: [] });
    }
  }

  /** Notes that the connection ended. The chips stay until `updateAll`. */
  disconnect(): void {
    this.revisions.clear();
  }

  private show(chat: Chat): void {
    if (chat.chips.length > 0) this.chats.set(chat.chatId, chat);
    else this.chats.delete(chat.chatId);
    this.changed.fire(chat);
  }
}
