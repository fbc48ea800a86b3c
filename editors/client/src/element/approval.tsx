import type { ChipAction } from "../actions.js";
import type { Approval, Chip } from "../protocol.js";
import { useFocusLoss } from "./focus.js";
import { Icon } from "./icon.js";
import { t } from "./words.js";

interface Props {
  chip: Chip;
  approval: Approval;
  /** The keys that the page has for Allow. */
  allowKeys: string | null;
  onAction: (action: ChipAction) => void;
  onFocusLost: () => void;
}

/** Past this many lines the command may need scrolling, so the card says how long it is. */
const shortLines = 3;

/** A question before something runs. The question and the buttons stay in view while a long command scrolls. */
export function ApprovalCard({ chip, approval, allowKeys, onAction, onFocusLost }: Props) {
  const { command, reason, cwd, needs, always } = approval;
  const card = useFocusLoss<HTMLElement>(onFocusLost);
  const question = questionOf(chip, approval);
  const asked = approval.input && (chip.prompt?.text ?? chip.lastLine);
  const lines = command.trimEnd().split("\n").length;
  const answer = (kind: "allow" | "allowAlways" | "refuse") => () =>
    onAction({ kind, taskId: chip.taskId, approvalId: approval.id });
  return (
    <article ref={card} class="approval" aria-label={t("Approval")}>
      <div class="heading">
        <Icon name="shield" />
        <span>
          {question} {lines > shortLines && <strong>{t("{} lines", lines)}</strong>}
        </span>
      </div>
      <div class="subject" role="group" aria-label={question} tabIndex={0}>
        <p>{reason}</p>
        {needs.length > 0 && <p>{t("Beyond the sandbox: {}", needs.join(", "))}</p>}
        {asked && <p>{t("It asks: {}", asked)}</p>}
        <pre>{command}</pre>
        <p>{t("In {}", cwd)}</p>
      </div>
      <div class="buttons">
        <button class="text primary" title={allowKeys ?? undefined} onClick={answer("allow")}>
          {t("Allow")}
        </button>
        <button class="text" onClick={answer("refuse")}>
          {t("Skip")}
        </button>
        {always && (
          <button class="link" onClick={answer("allowAlways")}>
            {t("Always allow")}: {always}
          </button>
        )}
      </div>
    </article>
  );
}

function questionOf(chip: Chip, { input, signal }: Approval): string {
  if (signal) return t("Let the model stop this command?");
  return input ? t("Type this into {}?", chip.label) : t("Run this command?");
}
