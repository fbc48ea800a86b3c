import type { FromView, ViewState } from "../src/messages.js";
import { t } from "../src/words.js";
import { focusInput, post } from "./host.js";

/** What the person should know before they type, each with the button that deals with it. */
export function Notices({ state }: { state: ViewState }) {
  const { trouble, noFolder, questionsElsewhere, modelId } = state;
  const wakes = state.busy ? "none" : state.wakes;
  const proceed = { button: t("Continue"), press: { type: "proceed", modelId } } as const;
  return (
    <>
      {trouble && <Notice alert text={trouble} button={t("Reconnect")} press={{ type: "reconnect" }} />}
      {noFolder && <Notice alert text={noFolder} button={t("Open Folder")} press={{ type: "openFolder" }} />}
      {wakes === "armed" && (
        <Notice text={t("The model will go on when its command ends.")} button={t("Stop")} press={{ type: "stop" }} />
      )}
      {wakes === "limit" && (
        <Notice text={t("A result waits, but the model has used up the turns of chipd.maxWakes.")} {...proceed} />
      )}
      {wakes === "consent" && (
        <Notice text={t("A result waits, but the model may not be asked without you.")} {...proceed} />
      )}
      {questionsElsewhere > 0 && (
        <button class="link elsewhere" onClick={() => post({ type: "showChips" })}>
          {t("Questions in other chats: {0}", questionsElsewhere)}
        </button>
      )}
    </>
  );
}

function Notice({ alert, text, button, press }: { alert?: boolean; text: string; button: string; press: FromView }) {
  const onClick = () => {
    post(press);
    focusInput();
  };
  return (
    <div class="notice" role={alert ? "alert" : "status"}>
      <p>{text}</p>
      <button class="text" onClick={onClick}>
        {button}
      </button>
    </div>
  );
}
