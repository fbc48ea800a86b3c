import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ChipAction } from "../actions.js";
import type { Approval, Chip } from "../protocol.js";
import { useFocusLoss } from "./focus.js";
import { Icon } from "./icon.js";
import { useReadingTime } from "./readingTime.js";
import { t } from "./words.js";

interface Props {
  /** The keys that the page has for Allow. */
  allowKeys: string | null;
  onAction: (action: ChipAction) => void;
  onFocusLost: () => void;
}

interface CardProps extends Props {
  chip: Chip;
  approval: Approval;
  /** Called when the person starts to work with this card. */
  onUse: () => void;
  others: number;
  onNext: () => void;
  /** What the person has typed for the model, if its box is open. */
  message?: string;
  onMessage: (message?: string) => void;
}

/** Past this many lines the command may need scrolling, so the card says how long it is. */
const shortLines = 3;
/** The server takes 2 KiB, and a character of this count has up to three bytes. */
const maxMessageChars = 680;

/** One question at a time: the one that the person has turned to, or else the newest. */
export function Approvals({ chips, ...props }: Props & { chips: readonly Chip[] }) {
  const [chosen, choose] = useState<string>();
  const [messages, setMessages] = useState(new Map<string, string | undefined>());
  const asking = chips.filter((chip) => chip.approval);
  const chip = asking.find(({ taskId }) => taskId === chosen) ?? asking.at(-1);
  if (!chip?.approval) return null;
  const keyOf = ({ taskId, approval }: Chip) => `${taskId} ${approval?.id ?? ""}`;
  const keepMessage = (message?: string) =>
    setMessages(new Map(asking.map((each) => [keyOf(each), each === chip ? message : messages.get(keyOf(each))])));
  return (
    <Card
      key={keyOf(chip)}
      {...{ ...props, chip, approval: chip.approval }}
      onUse={() => choose(chip.taskId)}
      others={asking.length - 1}
      onNext={() => choose(asking.at(asking.indexOf(chip) - 1)?.taskId)}
      message={messages.get(keyOf(chip))}
      onMessage={keepMessage}
    />
  );
}

/** A question before something runs. The command and the buttons stay in view, however long the rest is. */
function Card(props: CardProps) {
  const { chip, approval, allowKeys, onAction, onFocusLost, onUse, others, onNext, message, onMessage } = props;
  const { command, reason, cwd, needs, always } = approval;
  const card = useFocusLoss<HTMLElement>(onFocusLost);
  const { readable, unlessEarly } = useReadingTime(card);
  const explaining = message !== undefined;
  const question = questionOf(chip, approval);
  const asked = approval.input && (chip.prompt?.text ?? chip.lastLine);
  const lines = command.trimEnd().split("\n").length;
  const keepable = !approval.input && !approval.signal && needs.length > 0 && !needs.includes("unsandboxed");
  const ids = { taskId: chip.taskId, approvalId: approval.id };
  const refuse = () => unlessEarly(() => onAction({ kind: "refuse", ...ids, ...(message && { message }) }));
  const answers = (kind: "allow" | "allowForChat" | "allowAlways") => ({
    "aria-disabled": !readable,
    onClick: () => unlessEarly(() => onAction({ kind, ...ids })),
  });
  return (
    <article ref={card} class="approval" aria-label={t("Approval")} onFocusIn={onUse}>
      <div class="heading">
        <Icon name="shield" />
        <span>
          {question} {lines > shortLines && <strong>{t("{} lines", lines)}</strong>}
        </span>
        {others > 0 && (
          <button class="link" onClick={onNext}>
            {t("Other questions: {}", others)}
          </button>
        )}
      </div>
      <pre role="group" aria-label={question} tabIndex={0}>
        {unbroken(command)}
      </pre>
      <div class="facts" role="group" aria-label={t("Details")} tabIndex={0}>
        {needs.length > 0 && <p>{t("Beyond the sandbox: {}", needs.join(", "))}</p>}
        {asked && <p>{t("It asks: {}", asked)}</p>}
        <p>{reason}</p>
        <p>{t("In {}", cwd)}</p>
        {always && <p>{`${t("Always allow")}: ${always}`}</p>}
      </div>
      <div class="buttons">
        <button class="text primary" title={explaining ? undefined : (allowKeys ?? undefined)} {...answers("allow")}>
          {t("Allow")}
        </button>
        <button class="text" aria-disabled={!readable} onClick={refuse}>
          {t("Skip")}
        </button>
        {keepable && (
          <button class="link" title={needs.join(", ")} {...answers("allowForChat")}>
            {t("Allow for this chat")}
          </button>
        )}
        {always && (
          <button class="link" title={always} {...answers("allowAlways")}>
            {t("Always allow")}
          </button>
        )}
        <button class="link" aria-expanded={explaining} onClick={() => onMessage(explaining ? undefined : "")}>
          {t("Skip and say why")}
        </button>
      </div>
      {explaining && <Message text={message} onInput={onMessage} onSend={refuse} />}
    </article>
  );
}

/** A line may not end inside a word, where `--force` would read as `--` and `force`. */
function unbroken(command: string) {
  return command.split(/(\s+)/).map((word) => (word.includes("-") ? <span class="word">{word}</span> : word));
}

function Message({ text, onInput, onSend }: { text: string; onInput: (text: string) => void; onSend: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  return (
    <input
      ref={input}
      aria-label={t("Message for the model")}
      placeholder={t("Message for the model")}
      maxLength={maxMessageChars}
      value={text}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter" && !event.isComposing) onSend();
      }}
    />
  );
}

function questionOf(chip: Chip, { input, signal }: Approval): string {
  if (signal) return t("Let the model stop this command?");
  return input ? t("Type this into {}?", chip.label) : t("Run this command?");
}
