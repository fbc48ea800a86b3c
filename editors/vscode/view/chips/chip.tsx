import type { Chip } from "chipd-client";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { duration } from "../../src/duration.js";
import { actionCodicons, codicons } from "../../src/icons.js";
import type { ChipAction } from "../../src/messages.js";
import { t } from "../../src/words.js";
import { Button, IconButton } from "./button.js";
import type { Label } from "./choose.js";
import { Icon } from "./icon.js";

interface Props {
  chip: Chip;
  label?: Label;
  now: number;
  onAction: (action: ChipAction) => void;
  onFocusLost: () => void;
}

export function ChipView({ chip, label, now, onAction, onFocusLost }: Props) {
  const { taskId, action } = chip;
  const item = useRef<HTMLLIElement>(null);
  const [tooltipHidden, hideTooltip] = useState(false);
  useLayoutEffect(() => {
    const element = item.current;
    return () => {
      if (document.hasFocus() && element?.matches(":focus-within")) onFocusLost();
    };
  }, []);
  const button = (icon: string, text: string, pressed: ChipAction) => (
    <IconButton icon={icon} label={text} subject={chip.label} onPress={() => onAction(pressed)} />
  );
  const end = chip.endedAt ? Date.parse(chip.endedAt) : now;
  const working = chip.status === "working";
  return (
    <li
      ref={item}
      class="chip"
      data-icon={chip.icon}
      onKeyDown={(event) => hideTooltip(event.key === "Escape")}
      onMouseLeave={() => hideTooltip(false)}
    >
      <div class="face">
        <Button
          class="open"
          aria-label={chip.ariaLabel}
          aria-describedby={`tooltip-${taskId}`}
          onPress={() => onAction("open")}
        >
          <Icon name={codicons[chip.icon]} label={chip.description} />
          <span class="label">{label?.text}</span>
        </Button>
        {label && label.copy > 1 && <span class="copy">#{label.copy}</span>}
        {chip.badge && <span class="badge">{chip.badge}</span>}
        <span class="elapsed">{duration(end - Date.parse(chip.startedAt))}</span>
      </div>
      {chip.prompt && button(chip.prompt.secret ? "key" : "reply", t("Answer"), "answer")}
      {chip.url && working && button("link-external", t("Open {0}", chip.url), "openUrl")}
      {!working && button("refresh", t("Run again"), "runAgain")}
      {button(actionCodicons[action.kind], action.label, action.kind)}
      <div class="tooltip" role="tooltip" id={`tooltip-${taskId}`} hidden={tooltipHidden} tabIndex={-1}>
        {chip.tooltip}
        {chip.lastLine && !chip.tooltip.includes(chip.lastLine) && `\n${chip.lastLine}`}
      </div>
    </li>
  );
}
