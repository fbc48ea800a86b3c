import { ResponseError, type Client, type Row, type Tool } from "chipd-client";

export interface ToolCall {
  id: string;
  name: string;
  arguments: object;
}

export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; calls: ToolCall[] }
  | { role: "tool"; callId: string; text: string; isError: boolean };

/** One request to your model's API. */
export type Model = (history: Message[], tools: Tool[]) => Promise<{ text: string; calls: ToolCall[] }>;

const maxSteps = 50;

/** One chat's model loop. Give the client the option `guard`, or chipd runs whatever the model sends. */
export class Agent {
  private readonly history: Message[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly chipd: Client,
    private readonly chatId: string,
    private readonly model: Model,
    private readonly showRow: (row: Row) => void,
  ) {}

  /** Runs a turn after those before it, and returns the model's last words. A wake has no prompt. */
  turn(prompt = "", stop?: AbortSignal): Promise<string> {
    const words = this.queue.then(() => this.loop(prompt, stop));
    this.queue = words.catch(() => undefined);
    return words;
  }

  private async loop(prompt: string, stop?: AbortSignal): Promise<string> {
    const { tools } = await this.chipd.request("tools/list", {});
    for (let step = 0; step < maxSteps && !stop?.aborted; step++) {
      const reply = await this.ask(step === 0 ? prompt : "", tools);
      if (!reply?.calls.length) return reply?.text ?? "";
      for (const call of reply.calls) {
        this.history.push({ role: "tool", callId: call.id, ...(await this.use(call, stop)) });
      }
    }
    return "";
  }

  /** Sends the history with any new results. If that fails, the history and the results stay as they were. */
  private ask(prompt: string, tools: Tool[]) {
    return this.chipd.sendPrompt({ chatId: this.chatId }, async (results) => {
      const news = [results, prompt].filter(Boolean).map((text) => ({ role: "user" as const, text }));
      // An earlier turn may have had the result that a wake was for.
      if (news.length === 0 && this.history.at(-1)?.role !== "tool") return undefined;
      const reply = await this.model([...this.history, ...news], tools);
      this.history.push(...news, { role: "assistant", ...reply });
      return reply;
    });
  }

  private async use(call: ToolCall, stop?: AbortSignal): Promise<{ text: string; isError: boolean }> {
    try {
      const params = { chatId: this.chatId, name: call.name, arguments: call.arguments };
      const { text, isError, row } = await this.chipd.request("tools/call", params, stop);
      this.showRow(row);
      return { text, isError };
    } catch (error) {
      // Model APIs want an answer to every call, also to a stopped one and to one of an unknown tool.
      if (stop?.aborted) return { text: "The user stopped the turn.", isError: true };
      if (error instanceof ResponseError) return { text: error.message, isError: true };
      throw error;
    }
  }
}
