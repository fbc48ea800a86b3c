// What the extension and its two webviews say to each other.
import type { Chip, ChipAction, Row, Task } from "chipd-client";

/** One item of the transcript. A prompt without text stands for results that went to the model unasked. */
export type Entry =
  | { id: string; kind: "prompt"; text: string; attached: string[] }
  | { id: string; kind: "reply"; text: string }
  | { id: string; kind: "error"; text: string; retry?: boolean }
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
  /** Where relative paths in the output start. */
  cwd?: string;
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

export interface ViewState {
  /** The conversation that the chat view shows. */
  chatId?: string;
  entries: Entry[];
  /** Absent until the extension has told them. */
  chips?: readonly Chip[];
  /** The panel's chips: those of every chat. */
  groups: ChipGroup[];
  /** How many chips of other chats wait for an answer. */
  questionsElsewhere: number;
  /** The extension host's clock, which the chips' times go by; over ssh it is not the view's. */
  now: number;
  busy: boolean;
  models: { id: string; name: string }[];
  modelId: string;
  /** Why there is no server, or "". */
  trouble: string;
}

export type ToView =
  | { type: "state"; state: Partial<ViewState> }
  | { type: "entry"; entry: Entry }
  | { type: "announce" | "unsent" | "draft"; text: string };

export type FromView =
  | { type: "ready"; shownBefore?: string }
  | { type: "stop" | "background" | "reconnect" | "listModels" | "showChips" }
  | { type: "submit"; text: string; modelId: string }
  | { type: "retry"; modelId: string }
  | { type: "draft" | "copy"; text: string }
  | { type: "selectModel"; id: string }
  | { type: "openPlace"; place: Place; cwd?: string }
  | { type: "openLog"; taskId: string }
  | { type: "chip"; action: ChipAction };
