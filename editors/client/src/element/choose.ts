// Which chips a row shows, and under which labels.
import type { Chip } from "../protocol.js";

/** Labels that agree for this many characters look the same in a narrow chip. */
const sameStartChars = 12;
const programChars = 8;

/** The chips that most need a look, in their first order: all that ask, then failures, working ones and the latest. */
export function choose(chips: readonly Chip[], max: number): Chip[] {
  const asking = chips.filter((chip) => chip.icon === "input").length;
  const ranked = chips.toReversed().sort((a, b) => urgency(b) - urgency(a));
  const shown = new Set(ranked.slice(0, Math.max(max, asking)));
  return chips.filter((chip) => shown.has(chip));
}

function urgency(chip: Chip): number {
  if (chip.icon === "input") return 3;
  if (chip.icon === "error" || chip.lastRun === "failed" || chip.problems?.errors) return 2;
  return chip.status === "working" ? 1 : 0;
}

export interface Label {
  text: string;
  /** Counts from 1 among chips with the same text. */
  copy: number;
}

/** By task, labels that tell the chips apart: a long start that several share is left out. */
export function distinctLabels(chips: readonly Chip[]): Map<string, Label> {
  const wholes = chips.map(wholeLabel);
  const copies = new Map<string, number>();
  return new Map(
    chips.map((chip, index) => {
      const text = withoutSharedStart(wholes[index] ?? "", wholes) ?? chip.label;
      const copy = (copies.get(text) ?? 0) + 1;
      copies.set(text, copy);
      return [chip.taskId, { text, copy }];
    }),
  );
}

/** A label that is a cut command goes on in the tooltip, which starts with that command. */
function wholeLabel({ label, tooltip }: Chip): string {
  const [command = ""] = tooltip.split("\n", 1);
  return label.endsWith("…") && command.startsWith(label.slice(0, -1)) ? command : label;
}

function withoutSharedStart(label: string, all: string[]): string | undefined {
  const shared = Math.max(0, ...all.filter((other) => other !== label).map((other) => sharedLength(label, other)));
  const start = label.slice(0, shared).search(/[^ /]*$/); // of the word in which they part
  if (start < sameStartChars) return undefined;
  const [program = ""] = label.split(" ", 1);
  return `${program.length <= programChars ? `${program} ` : ""}…${label.slice(start)}`;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
