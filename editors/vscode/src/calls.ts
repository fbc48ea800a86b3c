import { randomUUID } from "node:crypto";
import { ResponseError, type CallResult, type Client, type Task } from "chipd-client";
import { titleOf, type Conversation } from "./conversation.js";
import type { ToolCall } from "./history.js";
import type { Call } from "./messages.js";
import { messageOf } from "./plainText.js";
import { approvalIsWaived } from "./settings.js";
import { describeCall, outputOf } from "./toolCalls.js";
import { t } from "./words.js";

const refusal = (error: string) => JSON.stringify({ success: false, error });

/** Runs the model's tool calls and the person's `!` commands, and writes them into the transcript. */
export class Calls {
  private asking?: { id: string; decide: (approved: boolean) => void };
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
    if (entry.question && !(await this.ask(entry, signal))) {
      this.conversation.show({ ...entry, stage: "skipped", taskId: undefined, awaitsOutput: false });
      return refusal("The user did not allow this call, so nothing was done.");
    }
    if (entry.taskId) this.awaited.add(entry.taskId);
    this.conversation.show(entry);
    this.conversation.save();
    try {
      const result = await this.request(call.name, call.input, entry.awaitsOutput ? entry.taskId : undefined, signal);
      this.conversation.show(answered(entry, result));
      return result.text;
    } catch (error) {
      const refused = error instanceof ResponseError && !signal.aborted;
      this.conversation.update(entry.id, { stage: "abandoned", ...(refused && { output: error.message }) });
      if (refused) return refusal(messageOf(error));
      throw error;
    }
  }

  /** Answers the question of the entry `id`, if it is still open. */
  decide(id: string, approved: boolean): void {
    if (this.asking?.id === id) this.asking.decide(approved);
  }

  /** Lets the turn go on without waiting for the command that it waits for. */
  async moveToBackground(): Promise<void> {
    const taskId = this.conversation.calls.findLast((call) => call.stage === "running")?.taskId;
    if (taskId) await this.client.request("task/background", { taskId });
  }

  /** Cancels this turn's commands, but for servers and those that someone put in the background. */
  async cancelForeground(): Promise<void> {
    if (this.awaited.size === 0) return;
    const tasks = (await this.tasks()).filter((task) => this.awaited.has(task.id));
    const foreground = tasks.filter(
      (task) => task.status === "working" && !task.backgrounded && task.phase !== "ready",
    );
    await Promise.all(foreground.map(({ id }) => this.client.request("task/cancel", { taskId: id })));
  }

  /** Starts the person's own command. It is not waited for, which would count its result as delivered. */
  async runCommand(command: string, cwd?: string): Promise<void> {
    this.conversation.save(); // which settles the chat's id, if another window has taken it
    const { chatId } = this.conversation;
    const { task, row } = await this.client.request("task/start", { chatId, command, cwd, background: true });
    const started = { subject: task.command, taskId: task.id, cwd: task.cwd, row, own: true, awaitsOutput: true };
    this.conversation.show({ id: randomUUID(), kind: "call", stage: "answered", ...started });
  }

  /** Starts a task's command anew. The model's goes through its tool, and so through the same rules as before. */
  async runAgain(task: Task): Promise<void> {
    const first = this.conversation.calls.find((call) => call.taskId === task.id);
    if (first?.own) return this.runCommand(task.command, task.cwd);
    const input = { ...argumentsToRepeat(task), needs: first?.needs };
    const entry = await this.entryFor({ name: "execute", input });
    this.conversation.show(answered(entry, await this.request("execute", input, entry.taskId)));
  }

  private async entryFor({ name, input }: Pick<ToolCall, "name" | "input">): Promise<Call> {
    const entry: Call = { id: randomUUID(), kind: "call", stage: "running", ...describeCall(name, input) };
    if (approvalIsWaived()) entry.question = undefined;
    const { process_id, needs } = input as Record<string, unknown>;
    if (name === "execute") return { ...entry, taskId: entry.id, needs, awaitsOutput: true };
    const task = (await this.tasks()).find(({ id }) => id === process_id);
    if (!task) return entry;
    const isOwn = this.conversation.calls.some((call) => call.own && call.taskId === task.id);
    const stopsOwn = name === "process_signal" && isOwn && task.status === "working";
    const question = stopsOwn ? t("Let the model stop this command of yours?") : entry.question;
    return { ...entry, question, subject: name === "process_input" ? entry.subject : task.command, taskId: task.id };
  }

  private request(name: string, input: object, taskId?: string, signal?: AbortSignal): Promise<CallResult> {
    const chat = { chatId: this.conversation.chatId, chatTitle: titleOf(this.conversation) };
    return this.client.request("tools/call", { ...chat, name, arguments: input, taskId }, signal);
  }

  private async tasks(): Promise<Task[]> {
    return (await this.client.request("task/list", { chatId: this.conversation.chatId })).tasks;
  }

  private ask(entry: Call, signal: AbortSignal): Promise<boolean> {
    this.conversation.show({ ...entry, stage: "approval", taskId: undefined, awaitsOutput: false });
    return new Promise((resolve) => {
      const decline = () => decide(false);
      const decide = (approved: boolean) => {
        signal.removeEventListener("abort", decline);
        this.asking = undefined;
        resolve(approved);
      };
      this.asking = { id: entry.id, decide };
      signal.addEventListener("abort", decline);
    });
  }
}

/** The arguments of `execute` that run a task's command again, in the background. */
export function argumentsToRepeat({ command, cwd, intent }: Task): object {
  return { command, workdir: cwd, model_intent: intent, run_in_background: true };
}

function answered(entry: Call, { text, row, task }: CallResult): Call {
  const started = entry.awaitsOutput ? task : undefined;
  const awaitsOutput = started?.status === "working";
  const outcome = awaitsOutput ? undefined : started?.status;
  const told = { row, output: outputOf(text), taskId: task?.id, cwd: task?.cwd };
  return { ...entry, stage: "answered", ...told, awaitsOutput, outcome };
}
