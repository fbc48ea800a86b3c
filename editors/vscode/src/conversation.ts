import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { basename } from "node:path";
import { emptyChat, isBlank, type ChatStore, type Stored } from "./chatStore.js";
import { fit, shortChars, shorten, type Turn } from "./history.js";
import type { Call, Entry, ToView } from "./messages.js";
import { t } from "./words.js";

/** The most that is kept of the transcript, and of the model's history. Old outputs go first. */
const keptChars = 2_000_000;
const saveDelayMs = 300;
const titleChars = 60;
const maxOutbox = 20;

interface Events {
  /** The transcript changed as the message says. */
  change: [ToView];
  /** The conversation is another one, or has another id or folder. */
  switch: [];
  /** Whether results may start turns has changed. */
  wakes: [];
  /** Saving failed. The conversation goes on in memory. */
  unsaved: [unknown];
}

/** The start of the first thing that the person sent, or else of the draft. */
export function titleOf({ entries, draft = "" }: Pick<Stored, "entries" | "draft">): string {
  const first = entries.find((entry) => entry.kind === "prompt" || entry.kind === "call");
  const text = first?.kind === "call" ? `!${first.subject}` : (first?.text ?? draft);
  return text.replace(/\s+/g, " ").slice(0, titleChars).toWellFormed();
}

/** This window's chat: its id, what the person sees and what the model was told. It saves itself soon after a change. */
export class Conversation extends EventEmitter<Events> {
  private stored = emptyChat();
  private held = false;
  private timer?: NodeJS.Timeout;
  private lastRefusal = "";

  constructor(private store: ChatStore) {
    super();
  }

  /** Where its commands start. */
  get folder(): string {
    return this.store.folder;
  }

  get isBlank(): boolean {
    return isBlank(this.stored);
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

  /** The prompts that have not reached the model yet, oldest first. */
  get outbox(): readonly string[] {
    return this.stored.outbox ?? [];
  }

  /** Why the last prompt or command is back in the input, or "". It is not saved. */
  get refusal(): string {
    return this.lastRefusal;
  }

  /** What the model is to be told with its next request, or "". */
  get news(): string {
    return this.stored.news ?? "";
  }

  /** Whether the chat has moved to another folder, and no command has started since. */
  get moved(): boolean {
    return this.stored.moved === true;
  }

  set moved(moved: boolean) {
    this.stored.moved = moved;
    this.saveSoon();
  }

  /** The model that had the last request. */
  get modelId(): string | undefined {
    return this.stored.modelId;
  }

  get wakesPaused(): boolean {
    return this.stored.wakesPaused === true;
  }

  get wakesLeft(): number {
    return this.stored.wakesLeft ?? 0;
  }

  set wakesLeft(count: number) {
    this.stored.wakesLeft = count;
    this.saveSoon();
    this.emit("wakes");
  }

  get calls(): Call[] {
    return this.entries.filter((entry) => entry.kind === "call");
  }

  call(id: string | undefined): Call | undefined {
    return this.calls.find((call) => call.id === id);
  }

  allowWakes(count: number): void {
    this.stored.wakesPaused = false;
    this.wakesLeft = count;
  }

  pauseWakes(): void {
    this.stored.wakesPaused = true;
    this.wakesLeft = 0;
  }

  /** Puts a prompt in the outbox. It throws if that is full. */
  enqueue(prompt: string): void {
    if (this.outbox.length >= maxOutbox) throw new Error(t("{0} prompts are waiting already.", maxOutbox));
    this.stored.outbox = [...this.outbox, prompt];
    this.emit("change", { type: "state", state: { outbox: this.outbox } });
    this.saveSoon();
  }

  /** Saves that a model has a request: with the outbox's first prompt unless that is "", these results and this news. */
  noteSent(modelId: string, prompt: string, attached: string[], news: string): void {
    this.stored.modelId = modelId;
    this.stored.midTurn = true;
    if (this.news === news) this.stored.news = undefined;
    if (prompt) this.stored.outbox = this.outbox.slice(1);
    if (prompt || attached.length > 0) {
      this.entries.push({ id: randomUUID(), kind: "prompt", text: prompt, attached });
      this.emit("change", { type: "state", state: { entries: this.entries, outbox: this.outbox } });
    }
    this.save();
  }

  /** Notes that the turn is over. A chat that is left without this says that its turn was cut off. */
  noteEndOfTurn(): void {
    this.stored.midTurn = undefined;
  }

  /** Moves the outbox's prompts back to the input. */
  returnOutbox(): void {
    if (this.outbox.length === 0) return;
    this.returnToInput(this.outbox.join("\n"));
    this.stored.outbox = [];
    this.emit("change", { type: "state", state: { outbox: [] } });
  }

  /** Puts a text before the draft. The view does the same to its own, which may have newer keys. */
  returnToInput(text: string): void {
    this.draft = [text, this.draft].filter(Boolean).join("\n");
    this.emit("change", { type: "unsent", text });
  }

  refuse(why: string): void {
    this.lastRefusal = why;
    this.emit("change", { type: "state", state: { refusal: why } });
  }

  /** Closes the present chat, which can be opened again, and goes on with this one of the store's or an empty one. */
  open(store: ChatStore, stored = emptyChat()): void {
    this.stored.closed = true;
    this.release();
    this.store = store;
    this.stored = { ...stored, closed: false };
    this.lastRefusal = "";
    this.returnOutbox();
    for (const call of this.calls) {
      if (call.stage === "approval") call.stage = "skipped";
      if (call.stage === "running") call.stage = "abandoned";
    }
    if (this.stored.midTurn) {
      const text = t("The model's turn was cut off by a reload or a change of chat.");
      this.entries.push({ id: randomUUID(), kind: "error", text, retry: true });
      this.noteEndOfTurn();
    }
    this.save();
    this.emit("switch");
  }

  /**
   * Goes from an empty chat back to the one that this window had before a reload. After a lost connection that one is
   * still held, because the earlier extension host lives on and waits for the window.
   */
  takeBack(store: ChatStore, chatId: string | undefined): void {
    if (!this.isBlank || !chatId || chatId === this.chatId) return;
    const stored = store.read(chatId);
    if (stored && !stored.closed) this.open(store, stored);
  }

  /** Takes the chat to another folder, because its own has left the workspace, and has the model told of that. */
  moveTo(store: ChatStore): void {
    const [from, chatId] = [this.store, this.claim()];
    if (this.entries.length > 0) {
      this.stored.news = `Commands now start in ${store.folder} and not in ${from.folder}.`;
      this.moved = true;
      this.show({ id: randomUUID(), kind: "note", text: t("Commands now start in {0}.", basename(store.folder)) });
    }
    this.store = store;
    this.held = false;
    if (this.save()) from.delete(chatId);
    this.emit("switch");
  }

  renewHold(): void {
    this.store.renew(this.chatId);
  }

  /** Opens what release 0.1 kept in the workspace's state, where only the person's own commands kept their task. */
  import(stored: Stored): void {
    const isOwn = (entry: Entry) => entry.kind === "call" && entry.stage === "answered" && entry.taskId !== undefined;
    const entries = stored.entries.map((entry) => (isOwn(entry) ? { ...entry, own: true } : { ...entry }));
    this.open(this.store, { chatId: stored.chatId, entries, turns: structuredClone(stored.turns) });
  }

  /** Saves the chat and lets another window have it. */
  release(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.held && this.store.holds(this.chatId)) {
      this.save();
      if (this.stored.closed && this.isBlank) this.store.delete(this.chatId);
      else this.store.release(this.chatId);
    }
    this.held = false;
  }

  /** Adds an entry, or replaces the one with its id. */
  show(entry: Entry): void {
    this.put(entry);
    this.saveSoon();
  }

  /** Changes a call, if the transcript still has it. That alone makes no copy of a chat that another window has taken. */
  update(id: string, changes: Partial<Call>): void {
    const call = this.call(id);
    if (!call) return;
    this.put({ ...call, ...changes });
    if (this.store.holds(this.chatId)) this.saveSoon();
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

  private put(entry: Entry): void {
    const index = this.entries.findIndex(({ id }) => id === entry.id);
    this.entries[index < 0 ? this.entries.length : index] = entry;
    this.emit("change", { type: "entry", entry });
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
