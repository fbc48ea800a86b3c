import type { Chip } from "../../client/src/protocol";
import type { Bridge } from "./bridge";
import { Field } from "./field";

const viewLines = 10;

/** What the person has done with the chips. */
export class Board {
  showsAll = false;
  /** The task whose output shows, with its last lines. */
  view?: { taskId: string; lines: string[] };
  field?: Field;
  private suspected?: string;

  constructor(
    readonly bridge: Bridge,
    readonly redraw: () => void,
    private readonly complain: (message: string) => void,
  ) {}

  /** Returns the conversation's chips, and those that still work from before a /clear. */
  chips(): Chip[] {
    return [...this.bridge.chips].flatMap(([session, chips]) =>
      chips.filter((chip) => session === this.bridge.session || chip.status === "working"),
    );
  }

  /** Keeps the field where it is, or else gives one to the first of the chips that asks. */
  fieldAmong(chips: Chip[]): Field | undefined {
    if (!chips.some((chip) => this.field?.follow(chip))) {
      const asking = chips.find((chip) => chip.prompt);
      this.field = asking && new Field(asking.taskId, asking.prompt?.id);
    }
    return this.field;
  }

  /** Reports whether a prompt may be the password that a chip asks for. It does so once for each question. */
  suspectsPassword(): boolean {
    const question = this.chips().find((chip) => chip.prompt?.secret)?.prompt?.id;
    if (question === undefined || question === this.suspected) return false;
    this.suspected = question;
    return true;
  }

  /** Tells the person if what they asked for has failed. */
  act(action: Promise<unknown>): void {
    action.catch((error: unknown) => this.complain(error instanceof Error ? error.message : String(error)));
  }

  toggleView(taskId: string): void {
    this.view = this.view?.taskId === taskId ? undefined : { taskId, lines: [] };
    this.redraw();
    this.act(this.refreshView());
  }

  async refreshView(): Promise<void> {
    const view = this.view;
    if (!view || !this.chips().some((chip) => chip.taskId === view.taskId)) return;
    const { taskId } = view;
    const { totalLines } = await this.bridge.request("task/read", { taskId, maxLines: 1 });
    const fromLine = Math.max(1, totalLines - viewLines + 1);
    const { lines } = await this.bridge.request("task/read", { taskId, fromLine, maxLines: viewLines });
    view.lines = lines.map((line) => line.text.slice(0, 500));
    this.redraw();
  }
}

function urgency(chip: Chip): number {
  if (chip.prompt ?? chip.approval) return 0;
  if (chip.icon === "error" || chip.problems?.errors) return 1;
  return chip.status === "working" ? 2 : 3;
}

/** Picks the chips that most need the person, the newer first, and keeps their order. */
export function mostUrgent(chips: Chip[], count: number, kept: (string | undefined)[]): Chip[] {
  const rank = (chip: Chip) => (kept.includes(chip.taskId) ? -1 : urgency(chip));
  const picked = chips.toReversed().toSorted((a, b) => rank(a) - rank(b));
  return chips.filter((chip) => picked.indexOf(chip) < count);
}
