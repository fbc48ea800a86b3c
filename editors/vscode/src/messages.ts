// What the extension and its chat view say to each other.
import type { Chip, Row } from "chipd-client";

/** One item of the transcript. */
export type Entry =
  | { id: string; kind: "prompt"; text: string; attached: string[] }
  | { id: string; kind: "reply" | "error"; text: string }
  | Call;

/** A tool call, or a command that the person ran with `!`. */
export interface Call {
  id: string;
  kind: "call";
  /** `skipped` never ran; `abandoned` got no answer; `answered` has the server's row. */
  stage: "approval" | "running" | "skipped" | "abandoned" | "answered";
  /** What the person is asked, if the call needs approval. */
  question?: string;
  /** The command, the text to type, or the tool's name. */
  subject: string;
  /** The task that the call starts. */
  taskId?: string;
  row?: Row;
  output?: string;
  /** The output is to be fetched when the task finishes. */
  awaitsOutput?: boolean;
}

export interface ViewState {
  entries: Entry[];
  chips: readonly Chip[];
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
  | { type: "announce"; text: string }
  | { type: "unsent"; text: string };

export type FromView =
  | { type: "ready" | "stop" | "background" | "reconnect" }
  | { type: "submit"; text: string }
  | { type: "decide"; id: string; approved: boolean }
  | { type: "selectModel"; id: string }
  | { type: "openChip" | "actOnChip" | "openUrl"; taskId: string };
