// A row of chips. Nothing in this folder knows VS Code: it draws what it is given, and reports what was pressed.
import type { Chip } from "chipd-client";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ChipAction } from "../../src/messages.js";
import { t } from "../../src/words.js";
import { Button } from "./button.js";
import { ChipView } from "./chip.js";
import { choose, distinctLabels } from "./choose.js";

interface Props {
  name: string;
  chips: readonly Chip[];
  /** How many chips show before the rest are counted. */
  max: number;
  /** The server's clock when the chips were sent. */
  hostTime: number;
  onAction: (action: ChipAction, taskId: string) => void;
  /** The control that had the focus is about to go. */
  onFocusLost: () => void;
}

export function ChipRow({ name, chips, max, hostTime, onAction, onFocusLost }: Props) {
  const finished = chips.filter((chip) => chip.status !== "working");
  const now = useClock(hostTime, finished.length < chips.length);
  const [expanded, setExpanded] = useState(false);
  const labels = useMemo(() => distinctLabels(chips), [chips]);
  const toolbar = useOneTabStop();
  if (chips.length === 0) return null;

  const chosen = choose(chips, max);
  const rest = chips.length - chosen.length;
  const dismissAll = () => {
    onFocusLost();
    for (const { taskId } of finished) onAction("dismiss", taskId);
  };
  return (
    <div class="chip-row" role="toolbar" aria-label={name} {...toolbar}>
      <ul class="chips">
        {(expanded ? chips : chosen).map((chip) => (
          <ChipView
            key={chip.taskId}
            chip={chip}
            label={labels.get(chip.taskId)}
            now={now}
            onAction={(action) => onAction(action, chip.taskId)}
            onFocusLost={onFocusLost}
          />
        ))}
      </ul>
      {rest > 0 && (
        <Button class="link" aria-expanded={expanded} onPress={() => setExpanded(!expanded)}>
          {expanded ? t("Show fewer") : t("{0} more", rest)}
        </Button>
      )}
      {finished.length > 1 && (
        <Button class="link" title={t("Remove the finished chips. Their results are not sent.")} onPress={dismissAll}>
          {t("Dismiss all")}
        </Button>
      )}
    </div>
  );
}

/** The server's time, given what it last was. It redraws each second while `ticking`. */
function useClock(hostTime: number, ticking: boolean): number {
  const offset = useMemo(() => hostTime - Date.now(), [hostTime]);
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => tick((n) => n + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now() + offset;
}

/** Props that make an element's buttons one stop for Tab, within which the arrow keys, Home and End move. */
function useOneTabStop() {
  const ref = useRef<HTMLDivElement>(null);
  const last = useRef<EventTarget | null>(null);
  const buttons = () => [...(ref.current?.querySelectorAll("button") ?? [])];
  const markStop = () => {
    const all = buttons();
    const stop = all.find((button) => button === last.current) ?? all[0];
    for (const button of all) button.tabIndex = button === stop ? 0 : -1;
  };
  useLayoutEffect(markStop);
  const onFocusIn = (event: FocusEvent) => {
    last.current = event.target;
    markStop();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const all = buttons();
    const at = all.findIndex((button) => button === event.target);
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: at - 1,
      ArrowUp: at - 1,
      ArrowRight: at + 1,
      ArrowDown: at + 1,
      Home: 0,
      End: -1,
    };
    const to = moves[event.key];
    if (to === undefined) return;
    event.preventDefault();
    all.at(to % all.length)?.focus();
  };
  return { ref, onFocusIn, onKeyDown };
}
