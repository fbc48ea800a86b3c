import { randomUUID } from "node:crypto";
import { ResponseError, type Client } from "chipd-client";
import type { Conversation } from "./conversation.js";
import type { ToolCall } from "./history.js";
import type { Call } from "./messages.js";
import { messageOf } from "./plainText.js";
import { approvalIsWaived } from "./settings.js";
import { describeCall, outputOf } from "./toolCalls.js";

const refusal = (error: string) => JSON.stringify({ success: false, error });

/** Runs the model's tool calls and the person's `!` commands, and writes them into the transcript. */
export class Calls {
  private asking?: { id: string; decide: (approved: boolean) => void };
  private foregroundTaskId?: string;

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
  ) {}

  /** Runs one tool call, if the person approves, and returns the result for the model. */
  async runTool(call: ToolCall, signal: AbortSignal): Promise<string> {
    const entry: Call = { id: randomUUID(), kind: "call", stage: "running", ...describeCall(call.name, call.input) };
    if (entry.question && !approvalIsWaived() && !(await this.ask(entry, signal))) {
      this.conversation.show({ ...entry, stage: "skipped" });
      return refusal("The user did not allow this call, so nothing was done.");
    }
    const taskId = call.name === "execute" ? entry.id : undefined;
    this.foregroundTaskId = taskId;
    this.conversation.show({ ...entry, taskId });
    void this.conversation.save();
    try {
      const params = { chatId: this.conversation.chatId, name: call.name, arguments: call.input, taskId };
      const { text, row } = await this.client.request("tools/call", params, signal);
      this.conversation.show({ ...entry, stage: "answered", row, output: outputOf(text) });
      return text;
    } catch (error) {
      const refused = error instanceof ResponseError && !signal.aborted;
      this.conversation.show({ ...entry, stage: "abandoned", output: refused ? error.message : undefined });
      if (refused) return refusal(error.message);
      throw error;
    } finally {
      this.foregroundTaskId = undefined;
    }
  }

  /** Answers the question of the entry `id`, if it is still open. */
  decide(id: string, approved: boolean): void {
    if (this.asking?.id === id) this.asking.decide(approved);
  }

  /** Lets the turn go on without waiting for the command that it runs. */
  async moveToBackground(): Promise<void> {
    if (this.foregroundTaskId) await this.client.request("task/background", { taskId: this.foregroundTaskId });
  }

  /** Starts the person's own command. It is not waited for, which would count its result as delivered. */
  async runCommand(command: string): Promise<void> {
    const { chatId } = this.conversation;
    const { task, row } = await this.client.request("task/start", { chatId, command, background: true });
    const started = { subject: task.command, taskId: task.id, row, awaitsOutput: true };
    this.conversation.show({ id: randomUUID(), kind: "call", stage: "answered", ...started });
    await Promise.all([this.conversation.save(), this.showFinishedOutput()]);
  }

  /** Puts the output of `!` commands that have finished under their rows. */
  async showFinishedOutput(): Promise<void> {
    for (const entry of this.conversation.entries) {
      if (entry.kind !== "call" || !entry.awaitsOutput || !entry.taskId) continue;
      if (!this.client.chips.find(entry.taskId)?.endedAt) continue;
      entry.awaitsOutput = false;
      const output = await this.client
        .request("task/output", { taskId: entry.taskId })
        .then((report) => report.output, messageOf);
      if (this.conversation.entries.includes(entry)) this.conversation.show({ ...entry, output });
      await this.conversation.save();
    }
  }

  private ask(entry: Call, signal: AbortSignal): Promise<boolean> {
    this.conversation.show({ ...entry, stage: "approval" });
    void this.conversation.save();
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
