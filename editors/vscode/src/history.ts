// The model's history, in a form that can be stored, and how it is cut to size.

/** A prompt and all that followed from it. */
export interface Turn {
  /** The results and notices that went with the prompt, or "". */
  context: string;
  /** "" if a result started the turn. */
  prompt: string;
  replies: Reply[];
}

export interface Reply {
  /** That of its entry in the transcript. */
  id?: string;
  text: string;
  calls: ToolCall[];
  /** The results and notices that went with the answers to its calls. */
  context?: string;
}

export interface ToolCall {
  callId: string;
  name: string;
  input: object;
  /** The task that it started or dealt with. */
  taskId?: string;
  /** Absent until the call is answered, and for good if the turn ended first. */
  result?: string;
}

/** What is left of an old output: enough for a result's status and its last words. */
export const shortChars = 300;
const gap = "\n[... left out to save room ...]\n";

const sizeOf = (value: unknown) => JSON.stringify(value).length;

/** Cuts the middle out of a text that is longer than `maxChars`. */
export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const half = Math.max(1, Math.floor((maxChars - gap.length) / 2));
  return (text.slice(0, half) + gap + text.slice(-half)).toWellFormed();
}

/** A copy of the turn, with `context` added to what the model is told next. */
export function withContext(turn: Turn, context: string): Turn {
  const copy = structuredClone(turn);
  const last = copy.replies.at(-1) ?? copy;
  if (context) last.context = last.context ? `${last.context}\n\n${context}` : context;
  return copy;
}

/**
 * Changes the turns in place until their JSON fits `maxChars`, giving up what matters least first: old outputs, then
 * the part of the newest outputs that takes over half of the room, then old turns, then the last turn's old replies.
 * The last prompt and the last reply always stay.
 */
export function fit(turns: Turn[], maxChars: number): void {
  let excess = sizeOf(turns) - maxChars;
  const cut = (step: Turn | Reply, chars: number) => {
    if (excess <= 0) return;
    const before = sizeOf(step);
    shortenOutputs(step, chars);
    excess -= before - sizeOf(step);
  };
  const dropOldest = (items: unknown[]) => {
    while (excess > 0 && items.length > 1) {
      const oldest = items.shift();
      excess -= sizeOf(oldest) + ",".length;
    }
  };

  const steps = turns.flatMap((turn) => [turn, ...turn.replies]);
  const newest = steps.pop();
  if (!newest) return;
  for (const step of steps) cut(step, shortChars);
  const outputs = Math.max(1, callsOf(newest).length + (newest.context ? 1 : 0));
  cut(newest, Math.max(shortChars, maxChars / 2 / outputs));
  dropOldest(turns);
  dropOldest(turns.at(-1)?.replies ?? []);
}

const callsOf = (step: Turn | Reply) => ("calls" in step ? step.calls : []);

function shortenOutputs(step: Turn | Reply, maxChars: number): void {
  if (step.context) step.context = shorten(step.context, maxChars);
  for (const call of callsOf(step)) {
    if (call.result) call.result = shorten(call.result, maxChars);
  }
}
