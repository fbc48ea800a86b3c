// What a person can press on a chip.
import type { ApproveParams, TaskParams } from "./protocol.js";

/** A press that only needs the server. `Client.act` carries it out. */
export type ServerAction =
  | { kind: "cancel" | "dismiss"; taskId: string }
  | { kind: "allow" | "allowForChat" | "allowAlways"; taskId: string; approvalId: string }
  | { kind: "refuse"; taskId: string; approvalId: string; message?: string };

/** A press that needs the editor. A chip row has its button only if the editor offers it. */
export interface EditorAction {
  kind: "open" | "answer" | "openUrl" | "showProblems" | "runAgain";
  taskId: string;
}

export type ChipAction = ServerAction | EditorAction;

type Request = ["task/cancel" | "chips/dismiss" | "task/approve", TaskParams | ApproveParams];

export function requestFor(action: ServerAction): Request {
  const { kind, ...params } = action;
  switch (kind) {
    case "cancel":
      return ["task/cancel", params];
    case "dismiss":
      return ["chips/dismiss", params];
    case "allow":
      return ["task/approve", params];
    case "allowForChat":
      return ["task/approve", { ...params, forChat: true }];
    case "allowAlways":
      return ["task/approve", { ...params, always: true }];
    case "refuse":
      return ["task/approve", { ...params, refuse: true }];
    default:
      throw new TypeError(`the action ${String(kind)} is the editor's to carry out`);
  }
}
