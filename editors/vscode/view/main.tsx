import { render } from "preact";
import { Announcer } from "./announcer.js";
import { Composer } from "./composer.js";
import { focusInput, post, useViewState } from "./host.js";
import { Transcript } from "./transcript.js";

function Chat() {
  const state = useViewState();
  return (
    <>
      <h1 class="unseen">chipd chat</h1>
      <Transcript entries={state.entries} />
      {state.trouble && (
        <div class="trouble" role="alert">
          <p>{state.trouble}</p>
          <button class="text" onClick={() => post({ type: "reconnect" })}>
            Reconnect
          </button>
        </div>
      )}
      <Composer state={state} />
      <Announcer />
    </>
  );
}

// Focusing the view, as its command does, means the input, unless a control already has the focus.
window.addEventListener("focus", () => {
  if (document.activeElement === document.body) focusInput();
});

const main = document.querySelector("main");
if (main) render(<Chat />, main);
if (document.hasFocus()) focusInput();
