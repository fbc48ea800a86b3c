import { useState } from "preact/hooks";
import type { ToView } from "../src/messages.js";
import { t } from "../src/words.js";
import { useMessages } from "./host.js";

const keptAnnouncements = 20;

/** The live region. The transcript is not live, so that streamed text stays quiet. */
export function Announcer() {
  const [said, setSaid] = useState<{ key: object; text: string }[]>([]);
  useMessages((message) => {
    if (message.type === "state" && message.state.chatId) setSaid([]);
    const text = newsOf(message);
    if (text) setSaid((old) => [...old, { key: message, text }].slice(-keptAnnouncements));
  });
  return (
    <div class="unseen" role="log" aria-label={t("Announcements")} aria-relevant="additions">
      {said.map(({ key, text }) => (
        <p key={key}>{text}</p>
      ))}
    </div>
  );
}

function newsOf(message: ToView): string | undefined {
  if (message.type === "announce") return message.text;
  if (message.type === "state") return message.state.refusal;
  return message.type === "entry" && message.entry.kind === "error" ? message.entry.text : undefined;
}
