import type { ComponentProps } from "preact";
import type { Entry, FromView } from "../src/messages.js";
import { Approval, type Decision } from "./chips/approval.js";
import { focusInput, post } from "./host.js";
import { keys, useKey } from "./keys.js";

/** Something that waits for the person's yes, and the message that answers it. */
interface Open extends Pick<ComponentProps<typeof Approval>, "question" | "subject" | "details" | "always"> {
  id: string;
  answer: (decision: Decision) => FromView;
}

export function ofCalls(entries: Entry[]): Open[] {
  return entries.flatMap((entry) => {
    if (entry.kind !== "call" || entry.stage !== "approval") return [];
    const { id, subject, question = "" } = entry;
    return [{ id, question, subject, answer: (decision) => ({ type: "decide", id, approved: decision !== "skip" }) }];
  });
}

/** A key allows it, as long as there is only one. */
export function Approvals({ open }: { open: Open[] }) {
  const only = open.length === 1 ? open[0] : undefined;
  useKey(keys.allow, () => {
    // After a draft, those keys mean Send to many people.
    if (only && !document.querySelector("textarea:focus:not(:placeholder-shown)")) post(only.answer("allow"));
  });
  if (open.length === 0) return null;
  return (
    <div class="approvals">
      {open.map(({ id, answer, ...texts }) => (
        <Approval
          key={id}
          {...texts}
          keys={only && keys.allow.name}
          onDecide={(decision) => {
            post(answer(decision));
            focusInput();
          }}
        />
      ))}
    </div>
  );
}
