import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Chip } from "../protocol.js";
import { t } from "./words.js";

const keptAnnouncements = 20;

/** The live region. The chips themselves are not live, so that their ticking time stays quiet. */
export function Announcer({ chips }: { chips: readonly Chip[] }) {
  const [said, setSaid] = useState<{ key: object; text: string }[]>([]);
  const known = useRef(chips.filter((chip) => chip.icon !== "input").map(stateOf));
  useLayoutEffect(() => {
    const news = chips.filter((chip) => chip.icon !== "spinner" && !known.current.includes(stateOf(chip)));
    known.current = chips.map(stateOf);
    const added = news.map((chip) => ({ key: chip, text: chip.ariaLabel }));
    if (added.length > 0) setSaid((old) => [...old, ...added].slice(-keptAnnouncements));
  }, [chips]);
  return (
    <div class="unseen" role="log" aria-label={t("Announcements")} aria-relevant="additions">
      {said.map(({ key, text }) => (
        <p key={key}>{text}</p>
      ))}
    </div>
  );
}

/** Changes when there is something to say of the chip. */
function stateOf({ taskId, icon, approval, lastRun, problems }: Chip): string {
  return [taskId, icon, approval?.id, lastRun, Boolean(problems?.errors)].join();
}
