import { useLayoutEffect, useRef } from "preact/hooks";
import type { Call, Entry, FromView } from "../src/messages.js";
import { focusInput, post, useMessages } from "./host.js";
import { Icon } from "./icon.js";

/** The conversation so far. It stays scrolled to its end, which the style sheet sees to. */
export function Transcript({ entries }: { entries: Entry[] }) {
  const region = useRef<HTMLElement>(null);
  useMessages((message) => {
    if (message.type === "entry" && needsAttention(message.entry)) region.current?.scrollTo({ top: 0 });
  });
  return (
    <section ref={region} class="transcript" aria-label="Transcript" tabIndex={0}>
      <div class="entries">
        {entries.length === 0 && (
          <p class="welcome">
            Commands show as chips in the input, and their results go with your next prompt. Try <code>!ls</code>.
          </p>
        )}
        {entries.map((entry) => (
          <EntryView key={entry.id} entry={entry} />
        ))}
      </div>
    </section>
  );
}

function needsAttention(entry: Entry): boolean {
  return entry.kind === "call" ? entry.stage === "approval" || entry.awaitsOutput === true : entry.kind !== "reply";
}

function EntryView({ entry }: { entry: Entry }) {
  switch (entry.kind) {
    case "prompt":
      return (
        <article class="prompt" aria-label="You">
          <p>{entry.text}</p>
          {entry.attached.map((label) => (
            <div class="attached">
              <Icon name="attach" label="Attached" />
              <span>{label}</span>
            </div>
          ))}
        </article>
      );
    case "reply":
      return (
        <article aria-label="Model">
          <p>{entry.text}</p>
        </article>
      );
    case "error":
      return (
        <article class="row" aria-label="Error">
          <Icon name="error" />
          <p>{entry.text}</p>
        </article>
      );
    case "call":
      return entry.stage === "approval" || entry.stage === "running" ? <OpenCall call={entry} /> : <Row call={entry} />;
  }
}

function OpenCall({ call }: { call: Call }) {
  const { id } = call;
  const asking = call.stage === "approval";
  return (
    <article class="card" aria-label={asking ? "Approval" : "Running call"}>
      <div class="row">
        <Icon name={asking ? "shield" : "loading"} />
        <span>{asking ? call.question : "Running"}</span>
      </div>
      <pre>{call.subject}</pre>
      <div class="buttons">
        {asking && <Choice primary label="Allow" message={{ type: "decide", id, approved: true }} />}
        {asking && <Choice label="Skip" message={{ type: "decide", id, approved: false }} />}
        {call.taskId && <Choice label="Move to background" message={{ type: "background" }} />}
      </div>
    </article>
  );
}

function Choice({ label, message, primary }: { label: string; message: FromView; primary?: boolean }) {
  return (
    <button
      class={primary ? "text primary" : "text"}
      onClick={(event) => {
        // The second click of a double click would answer the next question, unread.
        if (event.detail > 1) return;
        post(message);
        focusInput();
      }}
    >
      {label}
    </button>
  );
}

function Row({ call }: { call: Call }) {
  const { row, subject, output } = call;
  const label = row?.label ?? `${call.stage === "skipped" ? "Skipped" : "Did not finish"}: ${subject}`;
  const details = useRef<HTMLDetailsElement>(null);
  // The person's own command shows its output unasked; after that it is theirs to fold.
  const unfold = call.taskId !== undefined && Boolean(output);
  useLayoutEffect(() => {
    if (unfold && details.current) details.current.open = true;
  }, [unfold]);
  return (
    <details ref={details} class="call">
      <summary class="row">
        {row?.failed ? <Icon name="error" label="Failed" /> : <Icon name={row ? "terminal" : "circle-slash"} />}
        <span class="label">{label}</span>
        {row?.badge && <span class="badge">{row.badge}</span>}
        {row?.duration && <span class="elapsed">{row.duration}</span>}
        <Icon name="chevron-right" />
      </summary>
      <pre role="group" aria-label={`Output: ${label}`} tabIndex={0}>
        <span class="subject">{subject}</span>
        {output && `\n${output}`}
      </pre>
    </details>
  );
}
