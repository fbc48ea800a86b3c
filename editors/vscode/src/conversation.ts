import { EventEmitter } from "node:events";
import { emptyChat, type ChatStore, type Stored } from "./chatStore.js";
import { fit, shortChars, shorten, type Turn } from "./history.js";
import type { Call, Entry, ToView } from "./messages.js";

/** The most that is kept of the transcript, and of the model's history. Old outputs go first. */
const keptChars = 2_000_000;
const saveDelayMs = 300;
const titleChars = 60;

interface Events {
  /** The transcript changed as the message says. */
  change: [ToView];
  /** The conversation is another one, or has another id. */
  switch: [];
  /** Saving failed. The conversation goes on in memory. */
  unsaved: [unknown];
}

/** The start of the first thing that the person sent, or "". */
export function titleOf({ entries }: Pick<Stored, "entries">): string {
  const first = entries.find((entry) => entry.kind === "prompt" || entry.kind === "call");
  const text = first?.kind === "call" ? `!${first.subject}` : (first?.text ?? "");
  return text.replace(/\s+/g, " ").slice(0, titleChars).toWellFormed();
}

/** This window's chat: its id, what the person sees and what the model was told. It saves itself soon after a change. */
export class Conversation extends EventEmitter<Events> {
  private stored = emptyChat();
  private held = false;
  private timer?: NodeJS.Timeout;

  constructor(private readonly store: ChatStore) {
    super();
  }

  get chatId(): string {
    return this.stored.chatId;
  }

  get entries(): Entry[] {
    return this.stored.entries;
  }

  /** The model's history. Changes to it are stored by the next `save`. */
  get turns(): Turn[] {
    return this.stored.turns;
  }

  get draft(): string {
    return this.stored.draft ?? "";
  }

  set draft(text: string) {
    this.stored.draft = text;
    this.saveSoon();
  }

  get wakesLeft(): number {
    return this.stored.wakesLeft ?? 0;
  }

  set wakesLeft(count: number) {
    this.stored.wakesLeft = count;
    this.saveSoon();
  }

  get calls(): Call[] {
    return this.entries.filter((entry) => entry.kind === "call");
  }

  /** Closes the present chat, which can be opened again, and goes on with this one or an empty one. */
  open(stored = emptyChat()): void {
    this.stored.closed = true;
    this.release();
    this.stored = { ...stored, closed: false };
    for (const call of this.calls) {
      if (call.stage === "approval") call.stage = "skipped";
      if (call.stage === "running") call.stage = "abandoned";
    }
    this.save();
    this.emit("switch");
  }

  /**
   * Goes from an empty chat back to the one that this window had before a reload. After a lost connection that one is
   * still held, because the earlier extension host lives on and waits for the window.
   */
  takeBack(chatId: string): void {
    if (this.entries.length > 0 || chatId === this.chatId) return;
    const stored = this.store.read(chatId);
    if (stored && !stored.closed) this.open(stored);
  }

  /** Opens what release 0.1 kept in the workspace's state, where only the person's own commands kept their task. */
  import(stored: Stored): void {
    const isOwn = (entry: Entry) => entry.kind === "call" && entry.stage === "answered" && entry.taskId !== undefined;
    const entries = stored.entries.map((entry) => (isOwn(entry) ? { ...entry, own: true } : { ...entry }));
    this.open({ chatId: stored.chatId, entries, turns: structuredClone(stored.turns) });
  }

  /** Saves the chat and lets another window have it. */
  release(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.held && this.store.holds(this.chatId)) {
      this.save();
      if (this.stored.closed && this.entries.length === 0) this.store.delete(this.chatId);
      else this.store.release(this.chatId);
    }
    this.held = false;
  }

  /** Adds an entry, or replaces the one with its id. */
  show(entry: Entry): void {
    const index = this.entries.findIndex(({ id }) => id === entry.id);
    this.entries[index < 0 ? this.entries.length : index] = entry;
    this.emit("change", { type: "entry", entry });
    this.saveSoon();
  }

  /** Changes a call, if the transcript still has it. */
  update(id: string, changes: Partial<Call>): void {
    const call = this.calls.find((call) => call.id === id);
    if (call) this.show({ ...call, ...changes });
  }

  remove(id: string): void {
    this.setEntries(this.entries.filter((entry) => entry.id !== id));
    this.saveSoon();
  }

  /**
   * Returns the id under which commands may start or end. If another window has taken the chat, this one goes on as a
   * copy with a new id.
   */
  claim(): string {
    this.save();
    return this.chatId;
  }

  /** Saves now, which also claims the chat, and says whether that worked. */
  save(): boolean {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.fitEntries();
    fit(this.turns, keptChars);
    try {
      this.hold();
      this.store.write(this.stored);
      return true;
    } catch (error) {
      this.emit("unsaved", error);
      return false;
    }
  }

  private hold(): void {
    const taken = this.held && !this.store.holds(this.chatId);
    if (taken) {
      this.held = false;
      this.stored.chatId = emptyChat().chatId;
      this.emit("switch");
    }
    if (!this.held) this.store.hold(this.chatId);
    this.held = true;
  }

  private saveSoon(): void {
    this.timer ??= setTimeout(() => this.save(), saveDelayMs);
  }

  private fitEntries(): void {
    let excess = JSON.stringify(this.entries).length - keptChars;
    if (excess <= 0) return;
    for (const call of this.calls) {
      if (excess <= 0 || !call.output) continue;
      const output = shorten(call.output, shortChars);
      excess -= call.output.length - output.length;
      call.output = output;
    }
    while (excess > 0 && this.entries.length > 1) {
      const oldest = this.entries.shift();
      excess -= JSON.stringify(oldest).length;
    }
    this.setEntries(this.entries);
  }

  private setEntries(entries: Entry[]): void {
    this.stored.entries = entries;
    this.emit("change", { type: "state", state: { entries } });
  }
}
