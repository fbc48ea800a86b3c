import type { Entry, ViewState } from "../src/messages.js";
import { t } from "../src/words.js";
import { Card, Row } from "./call.js";
import { Icon } from "./icon.js";
import { focusInput, post } from "./host.js";
import { Markdown } from "./markdown.js";

/** The conversation so far. It stays scrolled to its end, which the style sheet sees to. */
export function Transcript({ state }: { state: ViewState }) {
  return (
    <section class="transcript" aria-label={t("Transcript")} tabIndex={0}>
      <div class="entries">
        {state.entries.length + state.outbox.length === 0 && !state.refusal && (
          <p class="welcome">
            {t("Commands show as chips in the input, and their results go with your next prompt. Try !ls.")}
          </p>
        )}
        {state.entries.map((entry) => (
          <EntryView key={entry.id} entry={entry} state={state} />
        ))}
        {state.outbox.map((text) => (
          <article class="prompt" aria-label={t("Not sent yet")}>
            <p>{text}</p>
            <div class="attached">
              <Icon name="clock" />
              <span>{t("Not sent yet")}</span>
            </div>
          </article>
        ))}
        {state.refusal && <EntryView entry={{ id: "", kind: "error", text: state.refusal }} state={state} />}
      </div>
    </section>
  );
}

/** Goes back to the end of the transcript, if the person has scrolled away from it. */
export function scrollToEnd(): void {
  document.querySelector(".transcript")?.scrollTo({ top: 0 });
}

function EntryView({ entry, state }: { entry: Entry; state: ViewState }) {
  switch (entry.kind) {
    case "prompt":
      return (
        <article class={entry.text ? "prompt" : "results"} aria-label={entry.text ? t("You") : t("Results")}>
          {entry.text && <p>{entry.text}</p>}
          {entry.attached.map((label) => (
            <div class="attached">
              <Icon name="attach" label={t("Attached")} />
              <span>{label}</span>
            </div>
          ))}
        </article>
      );
    case "reply":
      return (
        <article class="markdown" aria-label={t("Model")}>
          <Markdown text={entry.text} />
        </article>
      );
    case "note":
      return <p class="note">{entry.text}</p>;
    case "error":
      return (
        <article aria-label={t("Error")}>
          <div class="row">
            <Icon name="error" />
            <p>{entry.text}</p>
          </div>
          {entry.retry && entry === state.entries.findLast(({ kind }) => kind !== "call") && <Retry state={state} />}
        </article>
      );
    case "call": {
      const chip = state.chips?.find(({ taskId }) => taskId === entry.taskId);
      return entry.stage === "running" ? <Card call={entry} chip={chip} /> : <Row call={entry} chip={chip} />;
    }
  }
}

function Retry({ state }: { state: ViewState }) {
  const retry = () => {
    post({ type: "retry", modelId: state.modelId });
    focusInput();
  };
  return (
    <div class="buttons">
      <button class="text" onClick={retry}>
        {t("Retry")}
      </button>
    </div>
  );
}
