import { t } from "../../src/words.js";
import { Button } from "./button.js";
import { Icon } from "./icon.js";

export type Decision = "allow" | "always" | "skip";

interface Props {
  question: string;
  /** What will run or be typed, whole. */
  subject: string;
  details?: string[];
  /** The rule that allowing it always would store. */
  always?: string;
  /** The keys that press Allow, for its tooltip. */
  keys?: string;
  onDecide: (decision: Decision) => void;
}

/** Past this many lines the subject may need scrolling, so the card says how long it is. */
const shortLines = 3;

/** A question before something runs. The question and the buttons stay in view while a long subject scrolls. */
export function Approval({ question, subject, details = [], always, keys, onDecide }: Props) {
  const lines = subject.trimEnd().split("\n").length;
  return (
    <article class="approval" aria-label={t("Approval")}>
      <div class="heading">
        <Icon name="shield" />
        <span>
          {question} {lines > shortLines && <strong>{t("{0} lines", lines)}</strong>}
        </span>
      </div>
      <div class="subject" role="group" aria-label={question} tabIndex={0}>
        {details.map((detail) => (
          <p>{detail}</p>
        ))}
        <pre>{subject}</pre>
      </div>
      <div class="buttons">
        <Button class="text primary" title={keys} onPress={() => onDecide("allow")}>
          {t("Allow")}
        </Button>
        <Button class="text" onPress={() => onDecide("skip")}>
          {t("Skip")}
        </Button>
        {always && (
          <Button class="link" onPress={() => onDecide("always")}>
            {t("Always allow: {0}", always)}
          </Button>
        )}
      </div>
    </article>
  );
}
