import { t } from "../src/words.js";
import { Announcer } from "./announcer.js";
import { ChipRow } from "./chips/row.js";
import { focusInput, post, useViewState } from "./host.js";

const shownChips = 12;

/** The chips of every chat, a row for each. */
export function Panel() {
  const { groups, now } = useViewState();
  return (
    <>
      <h1 class="unseen">{t("All chips")}</h1>
      {groups.length === 0 && <p class="welcome">{t("No chat has chips.")}</p>}
      {groups.map(({ chatId, title, chips }) => (
        <div class="group" key={chatId}>
          <h2>{title}</h2>
          <ChipRow
            name={title}
            chips={chips}
            max={shownChips}
            hostTime={now}
            onAction={(action, taskId) => post({ type: "chip", action, taskId })}
            onFocusLost={focusInput}
          />
        </div>
      ))}
      <Announcer />
    </>
  );
}
