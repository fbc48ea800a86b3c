import { ignoreRepeatedPresses } from "chipd-client/element";
import { render } from "preact";
import { setLanguage, t } from "../src/words.js";
import { Announcer } from "./announcer.js";
import { Composer } from "./composer.js";
import { focusInput, useViewState } from "./host.js";
import { Notices } from "./notices.js";
import { Panel } from "./panel.js";
import { Transcript } from "./transcript.js";

function Chat() {
  const state = useViewState();
  return (
    <>
      <h1 class="unseen">{t("chipd chat")}</h1>
      <Transcript state={state} />
      <Notices state={state} />
      <Composer state={state} />
      <Announcer />
    </>
  );
}

// Focusing the view, as its command does, means the input, unless a control already has the focus.
window.addEventListener("focus", () => {
  if (document.activeElement === document.body) focusInput();
});

ignoreRepeatedPresses(document);
setLanguage(document.documentElement.lang);
const main = document.querySelector("main");
if (main) render(main.matches(".chat-view") ? <Chat /> : <Panel />, main);
if (document.hasFocus()) focusInput();
