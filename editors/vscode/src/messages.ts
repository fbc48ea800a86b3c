// What the extension and its two webviews say to each other.
import type { Chip, ChipAction, Row, Task } from "chipd-client";

/** One item of the transcript. A prompt without text stands for results that went to the model unasked. */
export type Entry =
  | { id: string; kind: "prompt"; text: string; attached: string[] }
  | { id: string; kind: "reply" | "note"; text: string }
  | { id: string; kind: "error"; text: string; retry?: boolean | "wake" }
  | Call;

/** A tool call, or a command that the person ran with `!`. */
export interface Call {
  id: string;
  kind: "call";
  /** `answered` has a row, and `abandoned` got no answer. Only release 0.1 saved `approval` and `skipped`, which never ran. */
  stage: "running" | "answered" | "abandoned" | "approval" | "skipped";
  /** The command, the text to type, or the tool's name. */
  subject: string;
  /** The task that the call starts or deals with. */
  taskId?: string;
  /** The person ran it, not the model. */
  own?: boolean;
  /** What the model asked for beyond the sandbox. */
  needs?: unknown;
  /** What the model said of a terminal. */
  terminal?: unknown;
  /** Where the task started. */
  cwd?: string;
  /** The files in which the task has problems. */
  files?: string[];
  row?: Row;
  output?: string;
  /** The call started a task that has not been seen to end. */
  awaitsOutput?: boolean;
  /** How the task that the call started has ended. */
  outcome?: Task["status"];
  /** What the row's badge does not say of its end. */
  note?: string;
}

/** A file as some output names it. Lines and columns count from 1. */
export interface Place {
  path: string;
  line?: number;
  column?: number;
}

export interface ChipGroup {
  chatId: string;
  title: string;
  chips: readonly Chip[];
}

/** Whether a result will start a turn (`armed`), or one waits to because of the `limit` or for the person's `consent`. */
export type WakeState = "none" | "armed" | "limit" | "consent";

export interface ViewState {
  /** The conversation that the chat view shows. */
  chatId?: string;
  entries: Entry[];
  /** The prompts that have not reached the model yet, oldest first. */
  outbox: readonly string[];
  /** Why the last prompt or command is back in the input, or "". */
  refusal: string;
  wakes: WakeState;
  /** Absent until the extension has told them. */
  chips?: readonly Chip[];
  /** The panel's chips: those of every chat. */
  groups: ChipGroup[];
  /** How many chips of other chats wait for an answer. */
  questionsElsewhere: number;
  /** The extension host's clock, which the chips' times go by; over ssh it is not the view's. */
  now: number;
  busy: boolean;
  /** Where the next command starts, or "" if that is the chat's folder. */
  directory: string;
  models: { id: string; name: string }[];
  modelId: string;
  /** Why the server does not answer, or "". */
  trouble: string;
  /** Says that the window has no folder, or is "". */
  noFolder: string;
}

export type ToView =
  | { type: "state"; state: Partial<ViewState> }
  | { type: "entry"; entry: Entry }
  | { type: "announce" | "unsent"; text: string }
  | { type: "draft"; chatId: string; text: string };

export type FromView =
  | { type: "ready"; shownBefore?: string }
  | { type: "stop" | "background" | "reconnect" | "listModels" | "showChips" | "openFolder" }
  | { type: "submit"; text: string; modelId: string }
  | { type: "retry" | "proceed"; modelId: string }
  | { type: "draft"; chatId: string; text: string }
  | { type: "copy"; text: string }
  | { type: "selectModel"; id: string }
  | { type: "openPlace"; place: Place; callId?: string }
  | { type: "openLog"; taskId: string }
  | { type: "chip"; action: ChipAction };
