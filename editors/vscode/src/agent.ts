import { randomUUID } from "node:crypto";
import type { Client } from "chipd-client";
import * as vscode from "vscode";
import type { Calls } from "./calls.js";
import type { Conversation } from "./conversation.js";
import { withContext, type Reply, type Turn } from "./history.js";
import type { ToView } from "./messages.js";
import { roomOf, toMessages, type OtherParts } from "./modelMessages.js";
import { openStream } from "./modelStream.js";
import { messageOf } from "./plainText.js";
import { wakeLimit } from "./settings.js";
import { t } from "./words.js";

type Model = vscode.LanguageModelChat;

/** A model that keeps calling tools is paused after this many requests. */
const maxRequestsPerTurn = 50;

/** The bytes of results that one request may carry: the server's default, or a third of a small model's room. */
const resultBudget = (model: Model) => Math.max(2048, Math.min(32_768, Math.floor(roomOf(model) / 3)));

/** The model loop: one turn at a time, from a prompt or a result to a reply that calls no tool. */
export class Agent {
  private running?: { abort: AbortController; done: Promise<void> };
  /** Of the last turn only, and not saved. */
  private readonly otherParts: OtherParts = new Map();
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
  start(prompt: string, model: Model): void {
    if (this.running) return this.changes.fire({ type: "unsent", text: prompt });
    this.conversation.wakesLeft = wakeLimit();
    this.otherParts.clear();
    this.run({ context: "", prompt, replies: [] }, model);
  }

  /** Starts a turn for the pending results alone. Only an idle agent may be woken. */
  wake(model: Model): void {
    this.conversation.wakesLeft--;
    this.run({ context: "", prompt: "", replies: [] }, model);
  }

  /** Takes up the last turn where an error ended it, without the reply that was cut off. */
  retry(model: Model): void {
    const turn = this.conversation.turns.at(-1);
    const error = this.conversation.entries.findLast((entry) => entry.kind !== "call");
    if (this.running || !turn || error?.kind !== "error" || !error.retry) return;
    this.conversation.remove(error.id);
    const last = turn.replies.at(-1);
    if (last?.calls.every((call) => call.result === undefined)) {
      turn.replies.pop();
      if (last.id) this.conversation.remove(last.id);
    }
    this.conversation.wakesLeft = wakeLimit();
    this.run(turn, model);
  }

  /** Ends the turn and its foreground commands. No result starts another until the next prompt. */
  async stop(): Promise<void> {
    if (!this.running) return;
    this.conversation.wakesLeft = 0;
    this.running.abort.abort();
    await Promise.all([this.running.done, this.calls.cancelForeground()]);
  }

  private run(turn: Turn, model: Model): void {
    this.conversation.claim();
    this.calls.startTurn();
    const abort = new AbortController();
    const done = this.loop(turn, model, abort.signal)
      .catch((error: unknown) => {
        if (!abort.signal.aborted) this.showFailure(turn, error);
      })
      .then(() => {
        this.running = undefined;
        this.conversation.save();
        this.changes.fire({ type: "state", state: { busy: false } });
      });
    this.running = { abort, done };
    this.changes.fire({ type: "state", state: { busy: true } });
  }

  /** A turn that has reached the model can be retried; the prompt of any other is back in the input. */
  private showFailure(turn: Turn, error: unknown): void {
    const retry = this.conversation.turns.includes(turn);
    const text = retry ? messageOf(error) : t("The prompt was not sent: {0}", messageOf(error));
    this.conversation.show({ id: randomUUID(), kind: "error", text, retry });
  }

  private async loop(turn: Turn, model: Model, signal: AbortSignal): Promise<void> {
    for (let requests = 0; requests < maxRequestsPerTurn; requests++) {
      const stream = await this.ask(turn, model, signal);
      if (!stream) return;
      const reply = await this.readReply(stream, turn);
      if (reply.calls.length === 0 && !reply.text.trim()) throw new Error(t("The model's reply was empty."));
      if (reply.calls.length === 0) return this.changes.fire({ type: "announce", text: reply.text });
      for (const call of reply.calls) {
        signal.throwIfAborted();
        call.result = await this.calls.runTool(call, signal);
        this.conversation.save();
      }
    }
    throw new Error(t("Paused after {0} requests to the model.", maxRequestsPerTurn));
  }

  /**
   * Sends the history with the pending results, which are committed once the history holds them. It gives no stream if
   * the turn is for results, and another window has had them.
   */
  private async ask(turn: Turn, model: Model, signal: AbortSignal): Promise<AsyncIterable<unknown> | undefined> {
    const { chatId, turns } = this.conversation;
    const opening = !turns.includes(turn);
    const entry = { id: randomUUID(), kind: "prompt", text: opening ? turn.prompt : "" } as const;
    if (entry.text) this.conversation.show({ ...entry, attached: [] });
    try {
      const { tools } = await this.client.request("tools/list", {});
      return await this.client.sendPrompt({ chatId, maxBytes: resultBudget(model) }, async (context, prepared) => {
        if (opening && !turn.prompt && !context) return undefined;
        const sent = withContext(turn, context);
        const history = [...turns.filter((other) => other !== turn), sent];
        const stream = await openStream(model, toMessages(history, roomOf(model), this.otherParts), tools, signal);
        Object.assign(turn, sent);
        if (opening) turns.push(turn);
        const attached = prepared.attachments.map(({ label }) => label);
        if (attached.length > 0) this.conversation.show({ ...entry, attached });
        this.conversation.save();
        return stream;
      });
    } catch (error) {
      if (entry.text) {
        this.conversation.remove(entry.id);
        this.changes.fire({ type: "unsent", text: entry.text });
      }
      throw error;
    }
  }

  private async readReply(stream: AsyncIterable<unknown>, turn: Turn): Promise<Reply> {
    const id = randomUUID();
    const reply: Reply = { id, text: "", calls: [] };
    const others: unknown[] = [];
    turn.replies.push(reply);
    for await (const part of stream) {
      if (part instanceof vscode.LanguageModelToolCallPart) {
        reply.calls.push({ callId: part.callId, name: part.name, input: part.input });
      } else if (part instanceof vscode.LanguageModelTextPart) {
        reply.text += part.value;
        if (reply.text.trim()) this.conversation.show({ id, kind: "reply", text: reply.text.trim() });
      } else {
        others.push(part);
      }
    }
    if (reply.calls.length > 0) this.otherParts.set(id, others);
    return reply;
  }
}
