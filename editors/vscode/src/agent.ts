import { randomUUID } from "node:crypto";
import type { Client } from "chipd-client";
import * as vscode from "vscode";
import type { Calls } from "./calls.js";
import type { Conversation } from "./conversation.js";
import { toMessages, type Reply, type Turn } from "./history.js";
import type { ToView } from "./messages.js";
import { openStream } from "./modelStream.js";
import { messageOf } from "./plainText.js";

/** A model that keeps calling tools is paused after this many requests. */
const maxRequestsPerTurn = 50;

/** The bytes of results that one prompt may carry: the server's default, or about a third of a small model's input. */
const resultBudget = (model: vscode.LanguageModelChat) => Math.max(2048, Math.min(32_768, model.maxInputTokens));

type Ask = (turns: Turn[]) => Promise<AsyncIterable<unknown>>;

/** The model loop: one turn at a time, from a prompt to a reply that calls no tool. */
export class Agent {
  private running?: { abort: AbortController; done: Promise<void> };
  private readonly changes = new vscode.EventEmitter<ToView>();
  readonly onDidChange = this.changes.event;

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly calls: Calls,
  ) {}

  get busy(): boolean {
    return this.running !== undefined;
  }

  /** Starts a turn. A prompt that does not reach the model goes back to the input. */
  start(prompt: string, model: vscode.LanguageModelChat): void {
    if (this.running) return this.changes.fire({ type: "unsent", text: prompt });
    this.changes.fire({ type: "state", state: { busy: true } });
    const abort = new AbortController();
    const done = this.runTurn(prompt, model, abort.signal)
      .catch((error: unknown) => {
        if (!abort.signal.aborted) this.conversation.show({ id: randomUUID(), kind: "error", text: messageOf(error) });
      })
      .then(() => {
        this.running = undefined;
        this.changes.fire({ type: "state", state: { busy: false } });
        return this.conversation.save();
      });
    this.running = { abort, done };
  }

  /** Ends the turn, and with it the command that it waits for in the foreground. */
  async stop(): Promise<void> {
    this.running?.abort.abort();
    await this.running?.done;
  }

  private async runTurn(prompt: string, model: vscode.LanguageModelChat, signal: AbortSignal): Promise<void> {
    const ask: Ask = async (turns) => {
      const { tools } = await this.client.request("tools/list", {});
      return openStream(model, toMessages(turns, model.maxInputTokens), tools, signal);
    };
    const turn: Turn = { context: "", prompt, replies: [] };
    let stream = await this.sendPrompt(turn, ask, resultBudget(model));
    for (;;) {
      const reply = await this.readReply(stream, turn);
      if (reply.calls.length === 0) return this.changes.fire({ type: "announce", text: reply.text });
      for (const call of reply.calls) {
        signal.throwIfAborted();
        call.result = await this.calls.runTool(call, signal);
        await this.conversation.save();
      }
      if (turn.replies.length >= maxRequestsPerTurn) {
        throw new Error(`Paused after ${maxRequestsPerTurn} requests to the model. Send a prompt to go on.`);
      }
      stream = await ask(this.conversation.turns);
    }
  }

  /** Sends the prompt with the pending results, which are committed once the history holds them. */
  private async sendPrompt(turn: Turn, ask: Ask, maxBytes: number): Promise<AsyncIterable<unknown>> {
    const entry = { id: randomUUID(), kind: "prompt", text: turn.prompt } as const;
    this.conversation.show({ ...entry, attached: [] });
    const { chatId } = this.conversation;
    try {
      return await this.client.sendPrompt({ chatId, maxBytes }, async (context, { attachments }) => {
        turn.context = context;
        const stream = await ask([...this.conversation.turns, turn]);
        this.conversation.turns.push(turn);
        this.conversation.show({ ...entry, attached: attachments.map(({ label }) => label) });
        await this.conversation.save();
        return stream;
      });
    } catch (error) {
      this.conversation.remove(entry.id);
      this.changes.fire({ type: "unsent", text: turn.prompt });
      throw new Error(`The prompt was not sent: ${messageOf(error)}`, { cause: error });
    }
  }

  private async readReply(stream: AsyncIterable<unknown>, turn: Turn): Promise<Reply> {
    const id = randomUUID();
    const reply: Reply = { text: "", calls: [] };
    turn.replies.push(reply);
    for await (const part of stream) {
      if (part instanceof vscode.LanguageModelToolCallPart) {
        reply.calls.push({ callId: part.callId, name: part.name, input: part.input });
      } else if (part instanceof vscode.LanguageModelTextPart) {
        reply.text += part.value;
        if (reply.text.trim()) this.conversation.show({ id, kind: "reply", text: reply.text.trim() });
      }
    }
    return reply;
  }
}
