import type { Chip, ChipAction, EditorAction } from "chipd-client";
import { h } from "preact";
import { focusInput, post } from "./host.js";

interface Props {
  chips?: readonly Chip[];
  now: number;
  label?: string;
  max?: number;
  tooltips?: "below";
  "allow-keys"?: string;
  /** Whether the chip's command can start anew as it did before. */
  runsAgain?: (chip: Chip) => boolean;
}

/** The client package's chip row, with its presses sent to the extension. */
export function Chips({ runsAgain, ...props }: Props) {
  return h("chipd-chips", {
    withholds: (kind: EditorAction["kind"], chip: Chip) => kind === "runAgain" && !runsAgain?.(chip),
    ...props,
    offers: "open answer openUrl showProblems runAgain",
    onchipaction: (event: CustomEvent<ChipAction>) => post({ type: "chip", action: event.detail }),
    onchipfocuslost: focusInput,
  });
}
