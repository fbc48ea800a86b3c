import { useEffect, useMemo, useState } from "preact/hooks";
import type { ChipAction, EditorAction } from "../actions.js";
import type { Chip } from "../protocol.js";
import { Announcer } from "./announcer.js";
import { Approvals } from "./approval.js";
import { ChipView } from "./chip.js";
import { choose, distinctLabels } from "./choose.js";
import { useOneTabStop } from "./focus.js";
import { t } from "./words.js";

interface Props {
  chips: readonly Chip[];
  label: string | null;
  /** How many chips show before the rest are counted. */
  max: number;
  offers: (kind: EditorAction["kind"], chip: Chip) => boolean;
  allowKeys: string | null;
  /** The server's clock. */
  now: () => number;
  onAction: (action: ChipAction) => void;
  onFocusLost: () => void;
}

/** How many chips show while an approval needs the room. */
const maxBesideApproval = 2;

/** All that the element shows: the approvals, then the chips. */
export function Row(props: Props) {
  const { chips, max, allowKeys, onAction, onFocusLost } = props;
  const asks = chips.some((chip) => chip.approval);
  return (
    <>
      <Approvals {...{ chips, allowKeys, onAction, onFocusLost }} />
      {chips.length > 0 && <Toolbar {...props} max={asks ? Math.min(max, maxBesideApproval) : max} />}
      <Announcer chips={chips} />
    </>
  );
}

function Toolbar({ chips, label, max, offers, now, onAction, onFocusLost }: Props) {
  const finished = chips.filter((chip) => chip.status !== "working");
  const [expanded, setExpanded] = useState(false);
  const labels = useMemo(() => distinctLabels(chips), [chips]);
  const toolbar = useOneTabStop();
  useRedrawEachSecond(finished.length < chips.length);

  const chosen = choose(chips, max);
  const rest = chips.length - chosen.length;
  const dismissAll = () => {
    onFocusLost();
    for (const { taskId } of finished) onAction({ kind: "dismiss", taskId });
  };
  return (
    <div class="toolbar" role="toolbar" aria-label={label ?? t("Commands")} {...toolbar}>
      <ul class="chips">
        {(expanded ? chips : chosen).map((chip) => (
          <ChipView
            key={chip.taskId}
            label={labels.get(chip.taskId)}
            now={now()}
            {...{ chip, offers, onAction, onFocusLost }}
          />
        ))}
      </ul>
      {rest > 0 && (
        <button class="link" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
          {expanded ? t("Show fewer") : t("{} more", rest)}
        </button>
      )}
      {finished.length > 1 && (
        <button class="link" title={t("Remove the finished chips. Their results are not sent.")} onClick={dismissAll}>
          {t("Dismiss all")}
        </button>
      )}
    </div>
  );
}

function useRedrawEachSecond(ticking: boolean): void {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => tick((n) => n + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
}
