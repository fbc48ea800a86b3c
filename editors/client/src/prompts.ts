import { DisconnectedError } from "./connection.js";
import type { CallResult, CommitParams, Prepared, PrepareParams, ReleaseParams } from "./protocol.js";

interface Attachments {
  prepare(params: PrepareParams): Promise<Prepared>;
  commit(params: CommitParams): Promise<unknown>;
  release(params: ReleaseParams): Promise<unknown>;
}

/** Sends results with prompts and tools' replies. The server's lease keeps each from every other send, in any window. */
export class Prompts {
  /** The commits of prompts that are out, until the server confirms them. */
  private readonly owed = new Set<CommitParams>();

  constructor(private readonly server: Attachments) {}

  async send<T>(params: PrepareParams, send: (context: string, prepared: Prepared) => PromiseLike<T> | T): Promise<T> {
    const prepared = await this.server.prepare({ ...params, lease: true });
    const context = [prepared.text, ...prepared.notices].filter(Boolean).join("\n\n");
    return this.deliver(params.chatId, prepared, () => send(context, prepared));
  }

  /** Commits what a lease holds if `send` succeeds, and otherwise releases it. */
  async deliver<T>(
    chatId: string,
    { taskIds, leaseId }: Pick<CallResult, "taskIds" | "leaseId">,
    send: () => PromiseLike<T> | T,
  ): Promise<T> {
    try {
      const result = await send();
      await this.commit({ chatId, taskIds, leaseId });
      return result;
    } catch (error) {
      // A release fails only with the connection, whose leases end with it.
      if (leaseId) await this.server.release({ leaseId }).catch(() => undefined);
      throw error;
    }
  }

  /** Repeats the commits that a crash cut off. A new server must have them before any prepare. */
  async repeatCommits(commit: Attachments["commit"]): Promise<void> {
    for (const params of this.owed) {
      await commit(params);
      this.owed.delete(params);
    }
  }

  /** The prompt is out, so a lost server is not the caller's trouble: the commit stays owed. */
  private async commit(params: CommitParams): Promise<void> {
    this.owed.add(params);
    try {
      await this.server.commit(params);
    } catch (error) {
      if (error instanceof DisconnectedError) return;
    }
    this.owed.delete(params);
  }
}
