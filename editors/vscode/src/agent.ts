import { randomUUID } from "node:crypto";
import type { Client } from "chipd-client";
import * as vscode from "vscode";
import { unlessAborted } from "./abort.js";
import type { Calls } from "./calls.js";
import type { Conversation } from "./conversation.js";
import { withContext, type Reply, type Turn } from "./history.js";
import type { ToView } from "./messages.js";
import { instructionsIn, roomOf, toMessages, type OtherParts } from "./modelMessages.js";
import { idOf, type Models } from "./models.js";
import { openStream } from "./modelStream.js";
import { messageOf } from "./plainText.js";
import { acrossReconnects } from "./reconnects.js";
import { folders, wakeLimit, whyNoCommands } from "./settings.js";
import { t } from "./words.js";

type Model = vscode.LanguageModelChat;

/** A model that keeps calling tools is paused after this many requests. */
const maxRequestsPerTurn = 50;

/** The bytes of results that one request may carry: the server's default, or a third of a small model's room. */
const resultBudget = (model: Model) => Math.max(2048, Math.min(32_768, Math.floor(roomOf(model) / 3)));

/**
 * The model loop: one turn at a time, from a prompt or a result to a reply that calls no tool. Its methods take the id of
 * the model that the person sees in the picker, or "" for the one that they chose last.
 */
export class Agent {
  private running?: { abort: AbortController; done: Promise<void> };
  /** For the next turn. */
  private modelId = "";
  /** Of the last turn only, and not saved. */
  private readonly otherParts: OtherParts = new Map();
  private readonly changes = new vscode.EventEmitter<ToView>();
  readonly onDidChange = this.changes.event;

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly calls: Calls,
    private readonly models: Models,
  ) {}

  get busy(): boolean {
    return this.running !== undefined;
  }

  /** Starts a turn, after those that are under way or wait. A prompt that does not reach the model goes back to the input. */
  send(prompt: string, modelId: string): void {
    this.modelId = modelId;
    this.conversation.enqueue(prompt);
    if (!this.running) this.sendNext();
  }

  /** Starts a turn for the pending results alone, unless one is under way. */
  wake(modelId: string): void {
    if (this.running) return;
    this.modelId = modelId;
    this.conversation.wakesLeft--;
    this.run({ context: "", prompt: "", replies: [] });
  }

  /** Takes up the last turn where an error ended it, without the reply that was cut off. */
  retry(modelId: string): void {
    const error = this.conversation.entries.findLast((entry) => entry.kind !== "call");
    if (this.running || error?.kind !== "error" || !error.retry) return;
    this.conversation.remove(error.id);
    this.conversation.allowWakes(wakeLimit());
    const turn = this.conversation.turns.at(-1);
    if (error.retry === "wake" || !turn) return this.wake(modelId);
    const last = turn.replies.at(-1);
    if (last?.calls.every((call) => call.result === undefined && !call.taskId)) {
      turn.replies.pop();
      if (last.id) this.conversation.remove(last.id);
    }
    this.modelId = modelId;
    this.run(turn);
  }

  /** Ends the turn, and lets no result start another until the next prompt. */
  async stop(): Promise<void> {
    this.conversation.pauseWakes();
    this.conversation.noteEndOfTurn();
    await this.endTurn();
  }

  /** Ends the turn at once, and has its foreground commands cancelled. It does not wait for the server. */
  async endTurn(): Promise<void> {
    if (!this.running) return;
    this.running.abort.abort();
    this.calls.cancelForeground();
    await this.running.done;
  }

  private sendNext(): void {
    this.conversation.allowWakes(wakeLimit());
    this.otherParts.clear();
    this.run({ context: "", prompt: this.conversation.outbox[0] ?? "", replies: [] });
  }

  private run(turn: Turn): void {
    this.conversation.save();
    this.calls.startTurn();
    const abort = new AbortController();
    const done = this.loop(turn, abort.signal)
      .catch((error: unknown) => {
        if (!abort.signal.aborted) this.showFailure(turn, error);
        this.conversation.returnOutbox();
      })
      .then(() => {
        this.running = undefined;
        if (!abort.signal.aborted) this.conversation.noteEndOfTurn();
        this.conversation.save();
        if (this.conversation.outbox.length > 0) this.sendNext();
        else this.changes.fire({ type: "state", state: { busy: false } });
      });
    this.running = { abort, done };
    this.changes.fire({ type: "state", state: { busy: true } });
  }

  /** A turn can be retried, unless its prompt is going back to the input. A failed wake is not repeated unasked. */
  private showFailure(turn: Turn, error: unknown): void {
    const begun = this.conversation.turns.includes(turn);
    if (!begun && turn.prompt) return this.conversation.refuse(t("The prompt was not sent: {0}", messageOf(error)));
    if (!begun) this.conversation.pauseWakes();
    this.conversation.show({ id: randomUUID(), kind: "error", text: messageOf(error), retry: begun || "wake" });
  }

  private async loop(turn: Turn, signal: AbortSignal): Promise<void> {
    const model = await unlessAborted(this.models.named(this.modelId), signal);
    for (let requests = 0; requests < maxRequestsPerTurn; requests++) {
      const { folder } = this.conversation;
      const asked = acrossReconnects(this.client, signal, () => this.ask(turn, model, signal));
      const stream = await unlessAborted(asked, signal);
      if (!stream) return;
      const reply = await this.readReply(stream, turn);
      if (reply.calls.length === 0 && !reply.text.trim()) throw new Error(t("The model's reply was empty."));
      if (reply.calls.length === 0) return this.changes.fire({ type: "announce", text: reply.text });
      for (const call of reply.calls) {
        signal.throwIfAborted();
        if (folder === this.conversation.folder) await this.calls.runTool(call, signal);
        else call.result = `error: This was not carried out, because ${folder} has just left the workspace.`;
      }
    }
    throw new Error(t("Paused after {0} requests to the model.", maxRequestsPerTurn));
  }

  /**
   * Sends the history with the pending results, which are committed once the history holds them. It gives no stream if
   * the turn is for results, and another window has had them.
   */
  private async ask(turn: Turn, model: Model, signal: AbortSignal): Promise<AsyncIterable<unknown> | undefined> {
    const { conversation } = this;
    const { chatId, turns } = conversation;
    const opening = !turns.includes(turn);
    const { tools } = await this.client.request("tools/list", {}, signal);
    return this.client.sendPrompt({ chatId, maxBytes: resultBudget(model) }, async (results, prepared) => {
      if (opening && !turn.prompt && !results) return undefined;
      const { folder, news } = conversation;
      const sent = withContext(turn, [news, results].filter(Boolean).join("\n\n"));
      const history = toMessages([...turns.filter((other) => other !== turn), sent], roomOf(model), this.otherParts);
      const messages = [instructionsIn(folder, folders()), ...history];
      const stream = await openStream(model, messages, whyNoCommands() ? [] : tools, signal);
      Object.assign(turn, sent);
      if (opening) turns.push(turn);
      const attached = prepared.attachments.map(({ label }) => label);
      conversation.noteSent(idOf(model), opening ? turn.prompt : "", attached, news);
      return stream;
    });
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
