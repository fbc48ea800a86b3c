import type { ChatTasks, Prepared, PrepareParams } from "./protocol.js";

interface Attachments {
  prepare(params: PrepareParams): Promise<Prepared>;
  commit(params: ChatTasks): Promise<unknown>;
}

/** Sees to it that a result goes with one prompt only. */
export class Prompts {
  /** The end of each busy chat's line of sends. */
  private readonly lines = new Map<string, Promise<unknown>>();
  /** By chat, the tasks that were sent but whose commit the server has not confirmed. */
  private readonly owed = new Map<string, string[]>();

  constructor(private readonly server: Attachments) {}

  send<T>(params: PrepareParams, send: (context: string, prepared: Prepared) => PromiseLike<T> | T): Promise<T> {
    const { chatId } = params;
    return this.inTurn(chatId, async () => {
      await this.commit(chatId);
      const prepared = await this.server.prepare(params);
      const result = await send([prepared.text, ...prepared.notices].filter(Boolean).join("\n\n"), prepared);
      if (prepared.taskIds.length > 0) this.owed.set(chatId, prepared.taskIds);
      await this.tryCommit(chatId);
      return result;
    });
  }

  /** Repeats the commits that a crash cut off. */
  settle(): void {
    for (const chatId of this.owed.keys()) void this.inTurn(chatId, () => this.tryCommit(chatId));
  }

  private async commit(chatId: string): Promise<void> {
    const taskIds = this.owed.get(chatId);
    if (!taskIds) return;
    await this.server.commit({ chatId, taskIds });
    this.owed.delete(chatId);
  }

  /** The prompt is out, so a failure here is not the caller's: the commit stays owed. */
  private tryCommit(chatId: string): Promise<void> {
    return this.commit(chatId).catch(() => undefined);
  }

  private inTurn<T>(chatId: string, work: () => Promise<T>): Promise<T> {
    const result = (this.lines.get(chatId) ?? Promise.resolve()).then(work);
    const leave = () => {
      if (this.lines.get(chatId) === end) this.lines.delete(chatId);
    };
    const end: Promise<void> = result.then(leave, leave);
    this.lines.set(chatId, end);
    return result;
  }
}
