import type { Chip } from "chipd-client";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { codicons } from "../src/icons.js";
import type { Call } from "../src/messages.js";
import { t } from "../src/words.js";
import { Icon } from "./icon.js";
import { focusInput, post } from "./host.js";
import { Linked } from "./linked.js";

/** A call that the turn waits for, with its command's last lines. */
export function Card({ call, chip }: { call: Call; chip?: Chip }) {
  const moveToBackground = () => {
    post({ type: "background" });
    focusInput();
  };
  return (
    <article class="card" aria-label={t("Running call")}>
      <div class="row">
        <Icon name={codicons[chip?.icon ?? "spinner"]} />
        <span>{chip?.description ?? t("Running")}</span>
      </div>
      {!chip?.approval && <Output call={call} label={call.subject} />}
      {call.taskId && !chip?.approval && (
        <div class="buttons">
          <button class="text" onClick={moveToBackground}>
            {t("Move to background")}
          </button>
        </div>
      )}
    </article>
  );
}

/** A call that is over, in one line that unfolds to its output. */
export function Row({ call }: { call: Call }) {
  const { row, subject, taskId } = call;
  const label = row?.label ?? t(call.stage === "skipped" ? "Skipped: {0}" : "Did not finish: {0}", subject);
  const badge = call.outcome === "cancelled" ? undefined : row?.badge; // the signal that ended it is no failure
  // A note, and the output of the person's own command, show unasked; after that it is theirs to fold.
  const [folded, setFolded] = useState<boolean>();
  const open = folded === undefined ? Boolean(call.note ?? (call.own && call.output)) : !folded;
  return (
    <details class="call" open={open}>
      <summary
        class="row"
        onClick={(event) => {
          event.preventDefault();
          setFolded(open);
        }}
      >
        <RowIcon call={call} />
        <span class="text">
          <span class="label">{label}</span> {badge && <span class="badge">{badge}</span>}{" "}
          {row?.duration && <span class="elapsed">{row.duration}</span>}
        </span>
        <Icon name="chevron-right" />
      </summary>
      {call.note && <p class="note">{call.note}</p>}
      {open && <Output call={call} label={label} />}
      {open && taskId && (
        <div class="buttons">
          <button class="link" onClick={() => post({ type: "openLog", taskId })}>
            {t("Open log")}
          </button>
          {call.outcome && (
            <button class="link" onClick={() => post({ type: "chip", action: { kind: "runAgain", taskId } })}>
              {t("Run again")}
            </button>
          )}
        </div>
      )}
    </details>
  );
}

function RowIcon({ call: { row, outcome } }: { call: Call }) {
  if (row?.failed) return <Icon name="error" label={t("Failed")} />;
  if (outcome === "completed") return <Icon name="check" label={t("Completed")} />;
  if (outcome === "cancelled") return <Icon name="circle-slash" label={t("Cancelled")} />;
  return <Icon name={row ? "terminal" : "circle-slash"} />;
}

/** The command and its output. That of a failure starts scrolled to its end, where the cause usually is. */
function Output({ call: { subject, output, cwd, row }, label }: { call: Call; label: string }) {
  const pre = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (row?.failed) pre.current?.scrollTo({ top: pre.current.scrollHeight });
  }, [output]);
  return (
    <div class="output">
      {(subject !== row?.label || !output) && (
        <pre class="subject" role="group" aria-label={t("Command")} tabIndex={0}>
          {subject}
        </pre>
      )}
      {output && (
        <pre ref={pre} role="group" aria-label={t("Output: {0}", label)} tabIndex={0}>
          <Linked text={output} cwd={cwd} />
        </pre>
      )}
    </div>
  );
}
