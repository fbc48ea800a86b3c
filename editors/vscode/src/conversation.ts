import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { newestThatFit, type Turn } from "./history.js";
import type { Entry, ToView } from "./messages.js";

interface Stored {
  chatId: string;
  entries: Entry[];
  turns: Turn[];
}

const key = "conversation";
/** Past this many characters, of the transcript or of the model's history, the oldest part is forgotten. */
const keptChars = 500_000;

const empty = (): Stored => ({ chatId: `vscode-${randomUUID()}`, entries: [], turns: [] });

/** The view's chat: its id, what the person sees and what the model was told. It survives a window reload. */
export class Conversation {
  private stored: Stored;
  private readonly changes = new vscode.EventEmitter<ToView>();
  readonly onDidChange = this.changes.event;

  constructor(private readonly memento: vscode.Memento) {
    this.stored = structuredClone(memento.get<Stored>(key)) ?? empty();
    for (const entry of this.stored.entries) {
      if (entry.kind !== "call") continue;
      if (entry.stage === "approval") entry.stage = "skipped";
      if (entry.stage === "running") entry.stage = "abandoned";
    }
    void this.save();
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

  /** Adds an entry, or replaces the one with its id. It is stored by the next `save`. */
  show(entry: Entry): void {
    const index = this.entries.findIndex(({ id }) => id === entry.id);
    this.entries[index < 0 ? this.entries.length : index] = entry;
    this.changes.fire({ type: "entry", entry });
  }

  remove(id: string): void {
    this.setEntries(this.entries.filter((entry) => entry.id !== id));
  }

  /** Starts an empty chat under a new id. */
  async reset(): Promise<void> {
    this.stored = empty();
    this.setEntries([]);
    await this.save();
  }

  async save(): Promise<void> {
    const entries = newestThatFit(this.entries, keptChars);
    if (entries.length < this.entries.length) this.setEntries(entries);
    this.stored.turns = newestThatFit(this.turns, keptChars);
    await this.memento.update(key, this.stored);
  }

  private setEntries(entries: Entry[]): void {
    this.stored.entries = entries;
    this.changes.fire({ type: "state", state: { entries } });
  }
}
