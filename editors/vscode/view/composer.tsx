import { useState } from "preact/hooks";
import type { ViewState } from "../src/messages.js";
import { Chips } from "./chips.js";
import { focusInput, post, useMessages } from "./host.js";
import { Icon } from "./icon.js";

/** The input box: chips, the draft, the model, and Send or Stop. */
export function Composer({ state }: { state: ViewState }) {
  const [draft, setDraft] = useState("");
  useMessages((message) => {
    if (message.type === "unsent") setDraft((typed) => [message.text, typed].filter(Boolean).join("\n"));
  });

  const submit = (typed: string) => {
    const text = typed.trim();
    if (text === "" || text === "!" || (state.busy && !text.startsWith("!"))) return;
    setDraft("");
    post({ type: "submit", text });
  };
  const press = () => {
    if (state.busy) post({ type: "stop" });
    else submit(draft);
    focusInput();
  };
  const pressLabel = state.busy ? "Stop" : "Send";

  return (
    <section class="composer" aria-label="Chat input">
      <Chips chips={state.chips} hostTime={state.now} />
      <textarea
        aria-label="Prompt"
        placeholder="Ask, or run a !command"
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          submit(event.currentTarget.value);
        }}
      />
      <div class="controls">
        <ModelPicker models={state.models} modelId={state.modelId} />
        {state.busy && <Icon name="loading" label="Working" />}
        <button aria-label={pressLabel} title={pressLabel} onClick={press}>
          <Icon name={state.busy ? "stop-circle" : "send"} />
        </button>
      </div>
    </section>
  );
}

function ModelPicker({ models, modelId }: Pick<ViewState, "models" | "modelId">) {
  if (models.length === 0) return <span class="model">No model</span>;
  return (
    <select
      class="model"
      aria-label="Model"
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
