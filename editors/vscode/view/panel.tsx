import { t } from "../src/words.js";
import { Chips } from "./chips.js";
import { useViewState } from "./host.js";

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
          <Chips now={now} chips={chips} label={title} max={shownChips} tooltips="below" />
        </div>
      ))}
    </>
  );
}
