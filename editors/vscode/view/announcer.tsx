import type { Chip } from "chipd-client";
import { useState } from "preact/hooks";
import type { ToView } from "../src/messages.js";
import { t } from "../src/words.js";
import { useMessages } from "./host.js";

const keptAnnouncements = 20;

/** The one live region. Chips and the transcript are not live, so that ticking time and streamed text stay quiet. */
export function Announcer() {
  const [said, setSaid] = useState<{ key: number; text: string }[]>([]);
  const [news] = useState(() => new News());
  useMessages((message) => {
    const added = news.of(message).map((text) => ({ key: news.count++, text }));
    if (added.length > 0) setSaid((old) => [...old, ...added].slice(-keptAnnouncements));
  });
  return (
    <div class="unseen" role="log" aria-label={t("Announcements")} aria-relevant="additions">
      {said.map(({ key, text }) => (
        <p key={key}>{text}</p>
      ))}
    </div>
  );
}

/** Picks from the extension's messages what is new and worth saying. */
class News {
  count = 0;
  private chips?: readonly Chip[];

  of(message: ToView): string[] {
    if (message.type === "announce") return [message.text];
    if (message.type === "state") {
      const chips = message.state.chips ?? message.state.groups?.flatMap((group) => group.chips);
      return chips ? this.ofChips(chips) : [];
    }
    if (message.type !== "entry") return [];
    const { entry } = message;
    if (entry.kind === "error") return [entry.text];
    return entry.kind === "call" && entry.stage === "approval" ? [`${entry.question ?? ""} ${entry.subject}`] : [];
  }

  /** The first list is how things stand, not news. */
  private ofChips(chips: readonly Chip[]): string[] {
    const before = this.chips ?? chips;
    this.chips = chips;
    return chips
      .filter((chip) => chip.icon !== "spinner")
      .filter((chip) => !before.some((old) => old.taskId === chip.taskId && old.icon === chip.icon))
      .map((chip) => chip.ariaLabel);
  }
}
