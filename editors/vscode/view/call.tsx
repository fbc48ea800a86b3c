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

/** A call that is over, in one line that unfolds to its output. While the task that it started works, the chip tells how. */
export function Row({ call, chip }: { call: Call; chip?: Chip }) {
  const { row, taskId } = call;
  const live = call.awaitsOutput && chip?.status === "working" ? chip : undefined;
  const label = live?.label ?? labelOf(call);
  const guard = live ?? row;
  const badge = call.outcome === "cancelled" ? undefined : row?.badge; // the signal that ended it is no failure
  // The output of the person's own command shows unasked; after that it is theirs to fold.
  const [folded, setFolded] = useState<boolean>();
  const open = folded === undefined ? Boolean(call.own && call.output) : !folded;
  return (
    <details class="call" open={open}>
      <summary
        class="row"
        onClick={(event) => {
          event.preventDefault();
          setFolded(open);
        }}
      >
        {live ? <Icon name={liveIcon(live)} /> : <RowIcon call={call} />}
        <span class="text">
          <span class="label">{label}</span> {badge && <span class="badge">{badge}</span>}{" "}
          <span class="elapsed">{live ? live.description : row?.duration}</span>
          {guard?.note && <span class={(guard.blocked ?? guard.changed) ? "note warning" : "note"}>{guard.note}</span>}
          {call.note && <span class="note">{call.note}</span>}
        </span>
        <Icon name="chevron-right" />
      </summary>
      {open && <Output call={call} label={label} />}
      {open && taskId && (
        <div class="buttons">
          {(Boolean(call.output) || !call.outcome) && (
            <button class="link" onClick={() => post({ type: "openLog", taskId })}>
              {t("Open log")}
            </button>
          )}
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

function labelOf({ row, stage, subject, awaitsOutput }: Call): string {
  if (row) return row.label;
  if (awaitsOutput) return subject;
  return t(stage === "skipped" ? "Skipped: {0}" : "Stopped waiting: {0}", subject);
}

/** The chip's icon, but one that does not turn. */
function liveIcon({ icon, watching }: Chip): string {
  if (watching) return "eye";
  return icon === "spinner" ? "terminal" : codicons[icon];
}

function RowIcon({ call: { row, outcome } }: { call: Call }) {
  if (row?.failed) return <Icon name="error" label={t("Failed")} />;
  if (outcome === "completed") return <Icon name="check" label={t("Completed")} />;
  if (outcome === "cancelled") return <Icon name="circle-slash" label={t("Cancelled")} />;
  return <Icon name={row ? "terminal" : "circle-slash"} />;
}

/** The command and its output. That of a failure starts scrolled to its end, where the cause usually is. */
function Output({ call: { id, subject, output, row }, label }: { call: Call; label: string }) {
  const pre = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (row?.failed) pre.current?.scrollTo({ top: pre.current.scrollHeight });
  }, [output]);
  return (
    <div class="output">
      {(subject !== label || !row || !output) && (
        <pre class="subject" role="group" aria-label={t("Command")} tabIndex={0}>
          {subject}
        </pre>
      )}
      {output && (
        <pre ref={pre} role="group" aria-label={t("Output: {0}", label)} tabIndex={0}>
          <Linked text={output} callId={id} />
        </pre>
      )}
    </div>
  );
}
