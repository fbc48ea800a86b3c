import type { Chip } from "../../client/src/protocol";

/** Long enough for sudo to refuse a password and ask again. */
const holdMs = 5000;

/**
 * Where the person answers a task. Claude Code takes the keyboard back when a field goes, and a password would then be
 * typed at its prompt. So a field stays for a while after an answer, and serves that task's next question too.
 */
export class Field {
  readonly key = crypto.randomUUID();
  /** How much has been typed. The text may be a password, and only Claude Code's element holds it. */
  typed = 0;
  private answeredAt?: number;

  constructor(
    readonly taskId: string,
    private promptId?: string,
  ) {}

  get isAnswered(): boolean {
    return this.answeredAt !== undefined;
  }

  noteAnswer(): void {
    this.answeredAt = Date.now();
    this.typed = 0;
  }

  /** Reports whether the chip is to show this field. What was typed for an unanswered question never passes to another. */
  follow({ taskId, prompt, status }: Chip): boolean {
    if (taskId !== this.taskId || status !== "working") return false;
    if (this.answeredAt === undefined) return prompt?.id === this.promptId;
    if (Date.now() - this.answeredAt > holdMs) return false;
    if (prompt && prompt.id !== this.promptId) [this.promptId, this.answeredAt] = [prompt.id, undefined];
    return true;
  }
}
