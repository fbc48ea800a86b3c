import { errorCodes, formatDuration, ResponseError, type Chip, type Client, type Task } from "chipd-client";
import type { Conversation } from "./conversation.js";
import type { Call } from "./messages.js";
import { lingerMinutes } from "./settings.js";
import { t } from "./words.js";

const liveLines = 6;
const liveLineChars = 500;

/** Keeps the transcript up with its tasks: the last lines of those that work, then their outcome and output. */
export class Rows {
  /** By entry, how far its chip said that the output had come when its lines were read. */
  private readonly seen = new Map<string, string>();
  private running = false;
  private stale = false;

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
  ) {}

  /** Call it after a change of the chips or the calls. Calls that overlap are merged into one more pass. */
  async refresh(): Promise<void> {
    this.stale = true;
    if (this.running) return;
    this.running = true;
    try {
      while (this.stale && this.client.state.kind === "running") {
        this.stale = false;
        await Promise.all(this.conversation.calls.map((call) => this.refreshCall(call)));
      }
    } finally {
      this.running = false;
    }
  }

  private async refreshCall(call: Call): Promise<void> {
    const { id, taskId, stage } = call;
    const live = stage === "running" || call.awaitsOutput;
    if (!taskId || !live) {
      this.seen.delete(id);
      return;
    }
    const chip = this.client.chips.find(taskId);
    try {
      if (chip?.status === "working") await this.showLastLines(call, chip);
      else if (stage !== "running") await this.showOutcome(call, taskId);
    } catch (error) {
      if (!(error instanceof ResponseError)) throw error;
      if (error.code === errorCodes.noSuchTask)
        this.conversation.update(id, { awaitsOutput: false, taskId: undefined });
    }
  }

  private async showLastLines(call: Call, { taskId, lines: total = 0, lastLine = "" }: Chip): Promise<void> {
    const progress = `${total} ${lastLine}`;
    if (this.seen.get(call.id) === progress) return;
    this.seen.set(call.id, progress);
    const fromLine = Math.max(1, total - liveLines + 1);
    const { lines } = await this.client.request("task/read", { taskId, fromLine, maxLines: liveLines });
    const output = lines.map(({ text }) => text.slice(0, liveLineChars)).join("\n");
    // An entry that was replaced meanwhile has its answer, which is newer.
    if (this.conversation.entries.includes(call)) this.conversation.update(call.id, { output });
  }

  private async showOutcome(call: Call, taskId: string): Promise<void> {
    const { task, output, row } = await this.client.request("task/output", { taskId });
    if (task.status === "working") return;
    const { durationMs = 0 } = task;
    const skipped = task.status === "cancelled" && task.pid === undefined;
    this.conversation.update(call.id, {
      stage: "answered",
      row: {
        ...row,
        label: skipped ? t("Skipped: {0}", labelOf(task)) : labelOf(task),
        duration: durationMs >= 1000 && !skipped ? formatDuration(durationMs) : undefined,
      },
      output,
      ...toldOf(task, true),
    });
  }
}

/** What a call's entry keeps of its task. Only the call that started the task follows it to its end. */
export function toldOf(task: Task, started: boolean): Partial<Call> {
  const told = { taskId: task.id, cwd: task.cwd, files: [...new Set(task.problems?.map(({ path }) => path))] };
  if (!started) return told;
  if (task.status === "working") return { ...told, awaitsOutput: true };
  return { ...told, awaitsOutput: false, outcome: task.status, note: noteOn(task) };
}

export function labelOf({ intent, command }: Task): string {
  return intent ?? command.trim().split("\n", 1).join();
}

/** What the person should know of a task's end, and its row's badge does not say. */
function noteOn({ reason }: Task): string | undefined {
  if (reason !== "interrupted") return undefined;
  return t(
    "chipd stopped while this ran: no window was open for {0} minutes (chipd.keepRunningMinutes), or it was shut down.",
    lingerMinutes(),
  );
}
