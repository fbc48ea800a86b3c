// When a task's question is still the same one. A prompt's id cannot tell, since each redraw makes a new one.
import type { Chip, Client, Disposable } from "chipd-client";

/** How long a prompt may be away while its program draws it anew. */
const redrawMs = 2000;

/** Is the same for a countdown, whose digits change on one line, and differs for a question on a later line. */
export function keyOf({ approval, prompt, lines }: Chip): string {
  return approval?.id ?? [lines, prompt?.secret, prompt?.text.replace(/\d+/g, "")].join();
}

function isSame(asked: Chip, now: Chip): boolean {
  if (asked.approval) return asked.approval.id === now.approval?.id;
  const [before, after] = [asked.prompt, now.prompt];
  const repeated = before?.text === after?.text && before?.secret === after?.secret;
  return repeated || keyOf({ ...now, approval: undefined }) === keyOf(asked);
}

/** Calls `onEnd` once, when the task no longer asks what this chip of it asks. It never does so before it returns. */
export function watchQuestion(client: Client, asked: Chip, onEnd: () => void): Disposable {
  let timer: NodeJS.Timeout | undefined;
  let ended = false;
  const end = () => {
    if (ended) return;
    dispose();
    onEnd();
  };
  const subscription = client.chips.subscribe(() => {
    const now = client.chips.find(asked.taskId);
    if (now?.status === "working" && !now.prompt && !asked.approval) {
      timer ??= setTimeout(end, redrawMs);
      return;
    }
    clearTimeout(timer);
    timer = undefined;
    if (!now || !isSame(asked, now)) queueMicrotask(end);
  });
  const dispose = () => {
    ended = true;
    clearTimeout(timer);
    subscription.dispose();
  };
  return { dispose };
}
