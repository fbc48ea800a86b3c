import type { Chip, ChipAction } from "chipd-client";
import { h } from "preact";
import { focusInput, post } from "./host.js";

interface Props {
  chips?: readonly Chip[];
  now: number;
  label?: string;
  max?: number;
  tooltips?: "below";
  "allow-keys"?: string;
}

/** The client package's chip row, with its presses sent to the extension. */
export function Chips(props: Props) {
  return h("chipd-chips", {
    ...props,
    offers: "open answer openUrl showProblems runAgain",
    onchipaction: (event: CustomEvent<ChipAction>) => post({ type: "chip", action: event.detail }),
    onchipfocuslost: focusInput,
  });
}
