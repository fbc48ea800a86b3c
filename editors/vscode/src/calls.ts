import { randomUUID } from "node:crypto";
import { ResponseError, type CallParams, type CallResult, type Client, type Task } from "chipd-client";
import { titleOf, type Conversation } from "./conversation.js";
import type { ToolCall } from "./history.js";
import type { Call } from "./messages.js";
import { messageOf } from "./plainText.js";
import { labelOf, noteOn } from "./rows.js";
import { approvalWaitMs, outputOf, subjectOf } from "./toolCalls.js";

/** Runs the model's tool calls and the person's `!` commands, and writes them into the transcript. */
export class Calls {
  /** The tasks that this turn has started or waited for. */
  private readonly awaited = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
  ) {}

  startTurn(): void {
    this.awaited.clear();
  }

  /** Runs one tool call, and returns the result for the model. */
  async runTool(call: ToolCall, signal: AbortSignal): Promise<string> {
    const entry = await this.entryFor(call);
    signal.throwIfAborted();
    if (entry.taskId) this.awaited.add(entry.taskId);
    this.conversation.show(entry);
    this.conversation.save();
    const taskId = entry.awaitsOutput ? entry.taskId : undefined;
    try {
      const result = await this.request({ name: call.name, arguments: call.input, taskId, approvalWaitMs }, signal);
      this.conversation.show(answered(entry, result));
      return result.text;
    } catch (error) {
      const refused = error instanceof ResponseError && !signal.aborted;
      this.conversation.update(entry.id, { stage: "abandoned", ...(refused && { output: error.message }) });
      if (refused) return `error: ${messageOf(error)}`;
      throw error;
    }
  }

  /** Lets the turn go on without waiting for the command that it waits for. */
  async moveToBackground(): Promise<void> {
    const taskId = this.conversation.calls.findLast((call) => call.stage === "running")?.taskId;
    if (taskId) await this.client.request("task/background", { taskId });
  }

  /** Withdraws this turn's questions and cancels its commands, but for servers, watchers and those in the background. */
  async cancelForeground(): Promise<void> {
    if (this.awaited.size === 0) return;
    const tasks = (await this.tasks()).filter((task) => this.awaited.has(task.id) && task.status === "working");
    await Promise.all(tasks.map((task) => this.cancelIfForeground(task)));
  }

  /** Starts the person's own command. It is not waited for, which would count its result as delivered. */
  async runCommand(command: string, cwd?: string): Promise<void> {
    const chatId = this.conversation.claim();
    const { task } = await this.client.request("task/start", { chatId, command, cwd, waitMs: 0 });
    const row = { label: labelOf(task), failed: false };
    const started = { subject: task.command, taskId: task.id, cwd: task.cwd, row, own: true, awaitsOutput: true };
    this.conversation.show({ id: randomUUID(), kind: "call", stage: "answered", ...started });
  }

  /** Starts a task's command anew. The model's goes through its tool, and so through the same rules as before. */
  async runAgain(task: Task): Promise<void> {
    const first = this.conversation.calls.find((call) => call.taskId === task.id);
    if (first?.own) return this.runCommand(task.command, task.cwd);
    const input = { ...argumentsToRepeat(task), needs: first?.needs };
    const entry = await this.entryFor({ name: "execute", input });
    const result = await this.request({ name: "execute", arguments: input, taskId: entry.taskId });
    this.conversation.show(answered(entry, result));
  }

  private async cancelIfForeground({ id: taskId, approval, backgrounded, phase, watching }: Task): Promise<void> {
    if (approval) await this.client.act({ kind: "refuse", taskId, approvalId: approval.id });
    const spared = backgrounded || phase === "ready" || watching === true || this.isOwn(taskId);
    if (!spared) await this.client.act({ kind: "cancel", taskId });
  }

  private async entryFor({ name, input }: Pick<ToolCall, "name" | "input">): Promise<Call> {
    const entry: Call = { id: randomUUID(), kind: "call", stage: "running", subject: subjectOf(name, input) };
    const { process_id, needs } = input as Record<string, unknown>;
    if (name === "execute") return { ...entry, taskId: entry.id, needs, awaitsOutput: true };
    const task = (await this.tasks()).find(({ id }) => id === process_id);
    if (!task) return entry;
    return { ...entry, subject: name === "process_input" ? entry.subject : task.command, taskId: task.id };
  }

  private isOwn(taskId: string): boolean {
    return this.conversation.calls.some((call) => call.own && call.taskId === taskId);
  }

  private request(call: Omit<CallParams, "chatId">, signal?: AbortSignal): Promise<CallResult> {
    const chat = { chatId: this.conversation.chatId, chatTitle: titleOf(this.conversation) };
    return this.client.request("tools/call", { ...chat, ...call }, signal);
  }

  private async tasks(): Promise<Task[]> {
    return (await this.client.request("task/list", { chatId: this.conversation.chatId })).tasks;
  }
}

/** The arguments of `execute` that run a task's command again, in the background. */
export function argumentsToRepeat({ command, cwd, intent }: Task): object {
  return { command, workdir: cwd, model_intent: intent, run_in_background: true };
}

function answered(entry: Call, { data, row, task }: CallResult): Call {
  const started = entry.awaitsOutput ? task : undefined;
  const awaitsOutput = started?.status === "working";
  const outcome = awaitsOutput ? undefined : started?.status;
  const told = { row, output: outputOf(data), taskId: task?.id, cwd: task?.cwd };
  return { ...entry, stage: "answered", ...told, awaitsOutput, outcome, note: started && noteOn(started) };
}
