import { useState } from "preact/hooks";
import type { ChipAction, EditorAction } from "../actions.js";
import { formatDuration } from "../duration.js";
import type { Chip } from "../protocol.js";
import type { Label } from "./choose.js";
import { useFocusLoss } from "./focus.js";
import { Icon, type IconName } from "./icon.js";
import { t } from "./words.js";

interface Props {
  chip: Chip;
  label?: Label;
  now: number;
  offers: (kind: EditorAction["kind"], chip: Chip) => boolean;
  onAction: (action: ChipAction) => void;
  onFocusLost: () => void;
}

export function ChipView({ chip, label, now, offers, onAction, onFocusLost }: Props) {
  const { taskId, action, prompt, url, problems, note } = chip;
  const item = useFocusLoss<HTMLLIElement>(onFocusLost);
  const [tooltipHidden, hideTooltip] = useState(false);
  const offered = (kind: EditorAction["kind"]) => (offers(kind, chip) ? () => onAction({ kind, taskId }) : undefined);
  const button = (icon: IconName, text: string, press?: () => void) =>
    press && (
      <button aria-label={`${text}: ${chip.label}`} title={text} onClick={press}>
        <Icon name={icon} />
      </button>
    );
  const end = chip.endedAt ? Date.parse(chip.endedAt) : now;
  const working = chip.status === "working";
  const wakes = working && chip.delivery === "wake";
  const more = [chip.lastLine, note, wakes && t("The model goes on when it ends")];
  return (
    <li
      ref={item}
      class="chip"
      data-icon={chip.icon}
      onKeyDown={(event) => hideTooltip(event.key === "Escape")}
      onMouseLeave={() => hideTooltip(false)}
    >
      <div class="face">
        <button
          class="open"
          aria-label={chip.ariaLabel}
          aria-describedby={`tooltip-${taskId}`}
          onClick={offered("open")}
        >
          <Icon name={chip.watching ? "watching" : chip.icon} label={chip.description} />
          <span class="label">{label?.text}</span>
        </button>
        {label && label.copy > 1 && <span class="copy">#{label.copy}</span>}
        {chip.badge && <span class="badge">{chip.badge}</span>}
        {(chip.changed ?? chip.blocked) && (
          <span class="badge">{t(chip.changed ? "changed settings" : "blocked")}</span>
        )}
        {wakes && <Icon name="wake" label={t("The model goes on when it ends")} />}
        {chip.lastRun && !problems?.errors && <Icon name={chip.lastRun === "passed" ? "check" : "error"} />}
        <span class="elapsed">{formatDuration(end - Date.parse(chip.startedAt))}</span>
      </div>
      {problems && <Problems {...problems} label={chip.label} onPress={offered("showProblems")} />}
      {prompt && button(prompt.secret ? "secret" : "answer", t("Answer"), offered("answer"))}
      {url && working && button("openUrl", t("Open {}", url), offered("openUrl"))}
      {!working && button("runAgain", t("Run again"), offered("runAgain"))}
      {button(action.kind, action.label, () => onAction({ kind: action.kind, taskId }))}
      <div class="tooltip" role="tooltip" id={`tooltip-${taskId}`} hidden={tooltipHidden} tabIndex={-1}>
        {[chip.tooltip, ...more.filter((line) => line && !chip.tooltip.includes(line))].join("\n")}
      </div>
    </li>
  );
}

/** Counts the errors, or the warnings if there are only those. */
function Problems(props: { errors: number; warnings: number; label: string; onPress?: () => void }) {
  const { errors, warnings, label, onPress } = props;
  const text = `${t("Errors: {}", errors)}, ${t("Warnings: {}", warnings)}`;
  return (
    <button class="problems" aria-label={`${text}: ${label}`} title={text} aria-disabled={!onPress} onClick={onPress}>
      <Icon name={errors > 0 ? "error" : "warning"} />
      {errors || warnings}
    </button>
  );
}
