import { randomUUID } from "node:crypto";
import { ResponseError, type CallParams, type CallResult, type Client, type Task } from "chipd-client";
import { unlessAborted } from "./abort.js";
import { titleOf, type Conversation } from "./conversation.js";
import { leaveOldDirectory } from "./directory.js";
import type { ToolCall } from "./history.js";
import type { Call } from "./messages.js";
import { showError } from "./plainText.js";
import { acrossReconnects } from "./reconnects.js";
import { labelOf, toldOf } from "./rows.js";
import { whyNoCommands } from "./settings.js";
import { callTool, newTaskId, outputOf, subjectOf } from "./toolCalls.js";

/** Runs the model's tool calls and the person's `!` commands, and writes them into the transcript. */
export class Calls {
  /** The tasks that this turn has started or waited for. */
  private awaited = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
  ) {}

  startTurn(): void {
    this.awaited = new Set();
  }

  /** Runs one tool call, and gives it its result, which is saved before it counts as delivered. */
  async runTool(call: ToolCall, signal: AbortSignal): Promise<void> {
    const found = acrossReconnects(this.client, signal, () => this.entryFor(call));
    const entry = await unlessAborted(found, signal);
    const answer = (text: string, answered: Call) => {
      call.result = text;
      this.conversation.show(answered);
      this.conversation.save();
    };
    const refuse = (why: string) =>
      answer(`error: ${why}`, { ...entry, ...withoutTask, row: { label: entry.subject, failed: true }, output: why });
    if (whyNoCommands()) return refuse(whyNoCommands());

    if (entry.taskId) this.awaited.add(entry.taskId);
    call.taskId = entry.taskId;
    this.conversation.show(entry);
    this.conversation.save();
    try {
      const keep = (result: CallResult) => answer(result.text, answered(entry, result));
      await unlessAborted(callTool(this.client, this.paramsOf(call, entry), signal, keep), signal);
    } catch (error) {
      if (error instanceof ResponseError) return refuse(error.message);
      if (call.result === undefined) this.conversation.update(entry.id, { stage: "abandoned" });
      throw error;
    }
  }

  /** Lets the turn go on without waiting for the command that it waits for. */
  async moveToBackground(): Promise<void> {
    const taskId = this.conversation.calls.findLast((call) => call.stage === "running")?.taskId;
    if (taskId) await this.client.request("task/background", { taskId });
  }

  /** Starts to withdraw this turn's questions and cancel its commands, but for servers, watchers and background ones. */
  cancelForeground(): void {
    const { awaited } = this;
    if (awaited.size === 0) return;
    const own = this.conversation.calls.filter((call) => call.own).map((call) => call.taskId);
    const cancel = async ({ id: taskId, status, approval, backgrounded, phase, watching }: Task) => {
      if (!awaited.has(taskId) || status !== "working") return;
      if (approval) await this.client.act({ kind: "refuse", taskId, approvalId: approval.id });
      const spared = backgrounded || phase === "ready" || watching === true || own.includes(taskId);
      if (!spared) await this.client.act({ kind: "cancel", taskId });
    };
    this.tasks()
      .then((tasks) => Promise.all(tasks.map(cancel)))
      .catch(showError);
  }

  /** Starts the person's own command. It is not waited for, which would count its result as delivered. */
  async runCommand(command: string, cwd?: string): Promise<void> {
    if (whyNoCommands()) throw new Error(whyNoCommands());
    const chatId = this.conversation.claim();
    await leaveOldDirectory(this.client, this.conversation);
    const { task } = await this.client.request("task/start", { chatId, command, cwd, waitMs: 0 });
    if (chatId !== this.conversation.chatId) return;
    const row = { label: labelOf(task), failed: false };
    const started = { subject: task.command, taskId: task.id, cwd: task.cwd, row, own: true, awaitsOutput: true };
    this.conversation.show({ id: randomUUID(), kind: "call", stage: "answered", ...started });
  }

  /**
   * Starts a command of this chat anew. The model's goes through its tool, and so through the same rules and questions
   * as before. The model gets no reply to this call, so it hears of the task with its next request.
   */
  async runAgain({ id, command, cwd, intent }: Task): Promise<void> {
    const first = this.conversation.calls.find((call) => call.taskId === id);
    if (first?.own) return this.runCommand(command, cwd);
    if (whyNoCommands()) throw new Error(whyNoCommands());
    const asBefore = { command, workdir: cwd, model_intent: intent, needs: first?.needs, terminal: first?.terminal };
    const call = { name: "execute", input: { ...asBefore, run_in_background: true } };
    const entry = await this.entryFor(call);
    const params = { ...this.paramsOf(call, entry), lease: true };
    const result = await this.client.request("tools/call", params);
    if (result.leaseId) await this.client.request("attachments/release", { leaseId: result.leaseId });
    if (result.isError) throw new Error(outputOf(result.data));
    if (params.chatId === this.conversation.chatId) this.conversation.show(answered(entry, result));
  }

  private async entryFor({ name, input }: Pick<ToolCall, "name" | "input">): Promise<Call> {
    const entry: Call = { id: randomUUID(), kind: "call", stage: "running", subject: subjectOf(name, input) };
    const { process_id, needs, terminal } = input as Record<string, unknown>;
    if (name === "execute") {
      await leaveOldDirectory(this.client, this.conversation);
      return { ...entry, taskId: newTaskId(), needs, terminal, awaitsOutput: true };
    }
    const task = (await this.tasks()).find(({ id }) => id === process_id);
    if (!task) return entry;
    return { ...entry, subject: name === "process_input" ? entry.subject : task.command, taskId: task.id };
  }

  private paramsOf({ name, input }: Pick<ToolCall, "name" | "input">, entry: Call): CallParams {
    const chat = { chatId: this.conversation.chatId, chatTitle: titleOf(this.conversation) };
    return { ...chat, name, arguments: input, taskId: entry.awaitsOutput ? entry.taskId : undefined };
  }

  private async tasks(): Promise<Task[]> {
    return (await this.client.request("task/list", { chatId: this.conversation.chatId })).tasks;
  }
}

const withoutTask = { stage: "answered", taskId: undefined, awaitsOutput: false } as const;

function answered(entry: Call, { data, row, task }: CallResult): Call {
  const call: Call = { ...entry, ...withoutTask, row, output: outputOf(data) };
  return task ? { ...call, ...toldOf(task, entry.awaitsOutput === true) } : call;
}
