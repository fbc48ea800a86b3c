import type { Chip } from "chipd-client";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Call, Entry, ViewState } from "../src/messages.js";
import { t } from "../src/words.js";
import { Chips } from "./chips.js";
import { Icon } from "./icon.js";
import { focusInput, post, useMessages } from "./host.js";
import { keys, useKey } from "./keys.js";
import { scrollToEnd } from "./transcript.js";

/** The input box: what asks for a yes, the chips, the draft, the model, and Send or Stop. */
export function Composer({ state }: { state: ViewState }) {
  const [draft, setDraft] = useDraft();
  const submit = (typed: string) => {
    const text = typed.trim();
    if (text === "" || text === "!") return;
    setDraft("");
    post({ type: "submit", text, modelId: state.modelId });
    scrollToEnd();
  };
  const onKeyDown = (event: KeyboardEvent, input: HTMLTextAreaElement) => {
    if (event.isComposing || event.shiftKey) return;
    const recalled = recall(state.entries, event.key, input);
    if (recalled !== undefined) setDraft(recalled);
    if (event.key === "Enter") submit(input.value);
    if (event.key === "Enter" || recalled !== undefined) event.preventDefault();
  };
  const press = () => {
    if (state.busy) post({ type: "stop" });
    else submit(draft);
    focusInput();
  };
  useKey(keys.stop, () => post({ type: "stop" }));
  useKey(keys.allow, () => {
    // After a draft, those keys mean Send to many people.
    if (!document.querySelector("textarea:focus:not(:placeholder-shown)"))
      document.querySelector("chipd-chips")?.allow();
  });
  const pressLabel = state.busy ? t("Stop") : t("Send");

  return (
    <section class="composer" aria-label={t("Chat input")} onFocusIn={() => post({ type: "listModels" })}>
      <Chips
        now={state.now}
        chips={state.chips?.map((chip) => withNote(chip, state.entries))}
        allow-keys={keys.allow.name}
        runsAgain={(chip) => callOf(chip, state.entries) !== undefined}
      />
      {state.directory && <p class="directory">{t("Commands start in {0}", state.directory)}</p>}
      <textarea
        aria-label={t("Prompt")}
        placeholder={t("Ask, or run a !command")}
        value={draft}
        onInput={(event) => {
          if (draft === "") post({ type: "listModels" });
          setDraft(event.currentTarget.value);
        }}
        onKeyDown={(event) => onKeyDown(event, event.currentTarget)}
      />
      <div class="controls">
        <ModelPicker models={state.models} modelId={state.modelId} />
        {state.busy && <Icon name="loading" label={t("Working")} />}
        <button
          aria-label={pressLabel}
          title={`${pressLabel} (${state.busy ? keys.stop.name : "Enter"})`}
          onClick={press}
        >
          <Icon name={state.busy ? "stop-circle" : "send"} />
        </button>
      </div>
    </section>
  );
}

/** The call that started the chip's task. */
function callOf({ taskId }: Chip, entries: Entry[]): Call | undefined {
  const call = entries.find((entry): entry is Call => entry.kind === "call" && entry.taskId === taskId);
  return call?.awaitsOutput || call?.outcome ? call : undefined;
}

/** Adds to a chip's tooltip what its row has to say of its end. */
function withNote(chip: Chip, entries: Entry[]): Chip {
  const note = callOf(chip, entries)?.note;
  return note ? { ...chip, tooltip: `${chip.tooltip}\n\n${note}` } : chip;
}

/** The text in the input. It belongs to a chat, and the extension keeps it there. What is typed before it names one is kept. */
function useDraft(): [string, (text: string) => void] {
  const [draft, setDraft] = useState({ chatId: "", text: "" });
  const join = (first: string, second: string) => [first, second].filter(Boolean).join("\n");
  useMessages((message) => {
    if (message.type === "unsent") setDraft((old) => ({ ...old, text: join(message.text, old.text) }));
    if (message.type !== "draft") return;
    const { chatId, text } = message;
    setDraft((old) => (old.chatId === chatId ? old : { chatId, text: old.chatId ? text : join(text, old.text) }));
  });
  useLayoutEffect(() => post({ type: "draft", ...draft }), [draft]);
  return [draft.text, (text) => setDraft((old) => ({ ...old, text }))];
}

/** What Up or Down brings back of the person's earlier prompts and commands. A draft of their own is left alone. */
function recall(entries: Entry[], key: string, { value, selectionStart }: HTMLTextAreaElement): string | undefined {
  const up = key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n");
  const down = key === "ArrowDown" && !value.slice(selectionStart).includes("\n");
  if (!up && !down) return undefined;
  const sent = entries.map((entry) => {
    if (entry.kind === "call") return entry.own ? `!${entry.subject}` : "";
    return entry.kind === "prompt" ? entry.text : "";
  });
  const newestFirst = [...new Set(["", ...sent.reverse()])];
  const at = newestFirst.indexOf(value);
  return at < 0 ? undefined : newestFirst[up ? at + 1 : at - 1];
}

function ModelPicker({ models, modelId }: Pick<ViewState, "models" | "modelId">) {
  if (models.length === 0) return <span class="model">{t("No model")}</span>;
  return (
    <select
      class="model"
      aria-label={t("Model")}
      value={modelId}
      onChange={(event) => post({ type: "selectModel", id: event.currentTarget.value })}
    >
      {models.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
