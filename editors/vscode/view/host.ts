// The view's line to the extension, and the state that arrives over it.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { FromView, ToView, ViewState } from "../src/messages.js";

const api = acquireVsCodeApi();

/** Names the window's chat in session storage, which outlasts a reload. VS Code's own state is shared by browser tabs. */
const shownKey = "chipd.chatId";

export function post(message: FromView): void {
  api.postMessage(message);
}

/** Calls the listener of the first render with every message from the extension. */
export function useMessages(listener: (message: ToView) => void): void {
  useLayoutEffect(() => {
    const receive = (event: MessageEvent<ToView>) => listener(event.data);
    window.addEventListener("message", receive);
    return () => window.removeEventListener("message", receive);
  }, []);
}

export function useViewState(): ViewState {
  const [state, setState] = useState<ViewState>({
    entries: [],
    outbox: [],
    refusal: "",
    wakes: "none",
    groups: [],
    questionsElsewhere: 0,
    now: Date.now(),
    busy: false,
    directory: "",
    models: [],
    modelId: "",
    trouble: "",
    noFolder: "",
  });
  useMessages((message) => setState((old) => apply(old, message)));
  useEffect(() => post({ type: "ready", shownBefore: sessionStorage.getItem(shownKey) ?? undefined }), []);
  useEffect(() => {
    if (state.chatId) sessionStorage.setItem(shownKey, state.chatId);
  }, [state.chatId]);
  return state;
}

function apply(state: ViewState, message: ToView): ViewState {
  if (message.type === "state") return { ...state, ...message.state };
  if (message.type !== "entry") return state;
  const index = state.entries.findIndex(({ id }) => id === message.entry.id);
  return {
    ...state,
    entries: index < 0 ? [...state.entries, message.entry] : state.entries.with(index, message.entry),
  };
}

/** Puts the focus in the input, if the view has one; for controls that are about to go. */
export function focusInput(): void {
  document.querySelector("textarea")?.focus();
}
