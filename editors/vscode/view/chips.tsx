import type { Chip } from "chipd-client";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { actionCodicons, codicons } from "../src/icons.js";
import { focusInput, post } from "./host.js";
import { Icon } from "./icon.js";

export function Chips({ chips, hostTime }: { chips: readonly Chip[]; hostTime: number }) {
  const now = useClock(
    hostTime,
    chips.some((chip) => chip.status === "working"),
  );
  if (chips.length === 0) return null;
  return (
    <ul class="chips" aria-label="Commands">
      {chips.map((chip) => (
        <ChipView key={chip.taskId} chip={chip} now={now} />
      ))}
    </ul>
  );
}

/** The extension host's time, given what it last was. It redraws each second while `ticking`. */
function useClock(hostTime: number, ticking: boolean): number {
  const offset = useMemo(() => hostTime - Date.now(), [hostTime]);
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => tick((n) => n + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now() + offset;
}

function ChipView({ chip, now }: { chip: Chip; now: number }) {
  const { taskId, action } = chip;
  const item = useRef<HTMLLIElement>(null);
  const [tooltipHidden, hideTooltip] = useState(false);
  useLayoutEffect(() => {
    const element = item.current;
    return () => {
      if (document.hasFocus() && element?.contains(document.activeElement)) focusInput();
    };
  }, []);
  return (
    <li
      ref={item}
      class="chip"
      data-icon={chip.icon}
      onKeyDown={(event) => hideTooltip(event.key === "Escape")}
      onMouseLeave={() => hideTooltip(false)}
    >
      <div class="face" onClick={() => post({ type: "openChip", taskId })}>
        <button class="open" aria-label={chip.ariaLabel} aria-describedby={`tooltip-${taskId}`}>
          <Icon name={codicons[chip.icon]} label={chip.description} />
          <span class="label">{chip.label}</span>
        </button>
        {chip.badge && <span class="badge">{chip.badge}</span>}
        <span class="elapsed">{elapsed(chip, now)}</span>
      </div>
      {chip.url && chip.status === "working" && (
        <button aria-label={`Open ${chip.url}`} title={chip.url} onClick={() => post({ type: "openUrl", taskId })}>
          <Icon name="link-external" />
        </button>
      )}
      <button
        aria-label={`${action.label}: ${chip.label}`}
        title={action.label}
        onClick={(event) => {
          // The second click of a double click would land on Dismiss, or on the next chip's Cancel.
          if (event.detail < 2) post({ type: "actOnChip", taskId });
        }}
      >
        <Icon name={actionCodicons[action.kind]} />
      </button>
      <div class="tooltip" role="tooltip" id={`tooltip-${taskId}`} hidden={tooltipHidden} tabIndex={-1}>
        {chip.tooltip}
        {chip.lastLine && !chip.tooltip.includes(chip.lastLine) && `\n${chip.lastLine}`}
      </div>
    </li>
  );
}

function elapsed(chip: Chip, now: number): string {
  const end = chip.endedAt ? Date.parse(chip.endedAt) : now;
  const seconds = Math.max(0, Math.floor((end - Date.parse(chip.startedAt)) / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
