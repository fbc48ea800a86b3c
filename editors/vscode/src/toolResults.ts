import type { CallParams, Client } from "chipd-client";

/** How many answers wait for a call to ride on; older ones are dropped. */
const maxUnread = 10;

/** Answers tool calls for a caller that cannot attach to prompts, and that drops the answer to a call it cancels. */
export class ToolResults {
  /** Answers that the server counts as delivered, but whose calls were cancelled. */
  private unread: string[] = [];

  constructor(private readonly client: Client) {}

  /** Gives the call's answer, then all that the model has missed. It throws if `signal` is aborted by then. */
  async call(params: CallParams, signal: AbortSignal): Promise<string[]> {
    const { text } = await this.client.request("tools/call", params, signal);
    try {
      return await this.client.sendPrompt({ chatId: params.chatId }, (context) => {
        signal.throwIfAborted();
        return [text, ...this.unread.splice(0), context].filter(Boolean);
      });
    } catch (error) {
      const missed = `An earlier call of ${params.name} was cancelled, but had this result: ${text}`;
      this.unread = [...this.unread, missed].slice(-maxUnread);
      throw error;
    }
  }
}
