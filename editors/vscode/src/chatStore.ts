import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Turn } from "./history.js";
import type { Entry } from "./messages.js";

/** A conversation as it is saved. Fields may be added, but what an earlier release saved must open. */
export interface Stored {
  chatId: string;
  entries: Entry[];
  turns: Turn[];
  draft?: string;
  /** The prompts that have not reached the model yet, oldest first. */
  outbox?: string[];
  /** What the model is to be told with its next request. */
  news?: string;
  /** The chat has moved to another folder, and no command has started since. */
  moved?: boolean;
  /** The model has had a request of a turn that has not come to its end. */
  midTurn?: boolean;
  /** The model that had the last request. */
  modelId?: string;
  /** Until the next prompt, no result starts a turn. */
  wakesPaused?: boolean;
  /** How many more turns may start without a prompt. */
  wakesLeft?: number;
  /** The person went on to another chat, so no window opens this one by itself. */
  closed?: boolean;
}

/** Past this many chats of a folder, the oldest that no window holds are deleted. */
const keptChats = 50;

/** How long a window holds a chat without renewing that. */
export const holdMs = 15_000;

const idPrefix = "vscode-";

export const emptyChat = (): Stored => ({ chatId: idPrefix + randomUUID(), entries: [], turns: [] });

/** Whether a chat of the server is one of this extension's. */
export const isOwnChat = (chatId: string) => chatId.startsWith(idPrefix);

/** Whether nothing has been typed in the chat. */
export const isBlank = ({ entries, draft, outbox }: Stored) => entries.length === 0 && !draft && !outbox?.length;

/**
 * The conversations of one folder, a file each. A window saves only the chat that it holds, which a second file with
 * its process id says. All calls are synchronous, so that a window that is closing can still save.
 */
export class ChatStore {
  constructor(
    private readonly dir: string,
    readonly folder: string,
    private readonly pid = process.pid,
  ) {}

  /** The chats that can be read, the last saved first. */
  *list(): Generator<{ stored: Stored; savedAt: Date }> {
    for (const { chatId, savedAt } of this.files()) {
      const stored = this.read(chatId);
      if (stored) yield { stored, savedAt };
    }
  }

  /** The chat for a window that opens: the last one that is not closed, and that no other window holds. */
  latest(): Stored | undefined {
    return this.firstFree(this.files());
  }

  /** The last such chat that a window has failed to let go of. */
  abandoned(): Stored | undefined {
    return this.firstFree(this.files().filter(({ chatId }) => this.holder(chatId) > 0));
  }

  /** Gives the chat unless it is closed or another window holds it. */
  readIfFree(chatId: string): Stored | undefined {
    const stored = this.isHeld(chatId) ? undefined : this.read(chatId);
    return stored?.closed ? undefined : stored;
  }

  /** A file that is gone or damaged gives undefined, and stays as it is. */
  read(chatId: string): Stored | undefined {
    try {
      const stored = JSON.parse(readFileSync(this.path(chatId, "json"), "utf8")) as Stored;
      return Array.isArray(stored.entries) && Array.isArray(stored.turns) ? stored : undefined;
    } catch {
      return undefined;
    }
  }

  /** Takes the chat, also from another window. */
  hold(chatId: string): void {
    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    writeFileSync(this.path(chatId, "holder"), String(this.pid));
    for (const old of this.files().slice(keptChats)) {
      if (!this.isHeld(old.chatId)) this.delete(old.chatId);
    }
  }

  renew(chatId: string): void {
    if (this.holds(chatId)) utimesSync(this.path(chatId, "holder"), new Date(), new Date());
  }

  holds(chatId: string): boolean {
    return this.holder(chatId) === this.pid;
  }

  release(chatId: string): void {
    rmSync(this.path(chatId, "holder"), { force: true });
  }

  write(stored: Stored): void {
    const draft = this.path(stored.chatId, `${this.pid}.new`);
    writeFileSync(draft, JSON.stringify(stored));
    renameSync(draft, this.path(stored.chatId, "json"));
  }

  delete(chatId: string): void {
    rmSync(this.path(chatId, "json"), { force: true });
    this.release(chatId);
  }

  private firstFree(files: { chatId: string }[]): Stored | undefined {
    for (const { chatId } of files) {
      const stored = this.readIfFree(chatId);
      if (stored) return stored;
    }
    return undefined;
  }

  private files(): { chatId: string; savedAt: Date }[] {
    const names = existsSync(this.dir) ? readdirSync(this.dir).filter((name) => name.endsWith(".json")) : [];
    const files = names.flatMap((name) => {
      const savedAt = statSync(join(this.dir, name), { throwIfNoEntry: false })?.mtime;
      return savedAt ? [{ chatId: name.slice(0, -".json".length), savedAt }] : [];
    });
    return files.sort((a, b) => b.savedAt.getTime() - a.savedAt.getTime());
  }

  /** Whether a living window holds the chat. One that crashed or lost its connection has left its file behind. */
  private isHeld(chatId: string): boolean {
    const pid = this.holder(chatId);
    try {
      const renewed = Date.now() - statSync(this.path(chatId, "holder")).mtimeMs < holdMs;
      return renewed && pid > 0 && process.kill(pid, 0); // 0 only asks whether the process exists
    } catch {
      return false;
    }
  }

  private holder(chatId: string): number {
    const path = this.path(chatId, "holder");
    return existsSync(path) ? Number(readFileSync(path, "utf8")) : 0;
  }

  private path(chatId: string, extension: string): string {
    return join(this.dir, `${chatId}.${extension}`);
  }
}
