import type { Chip } from "chipd-client";

/** The codicon for each chip icon. */
export const codicons: Record<Chip["icon"], string> = {
  spinner: "loading",
  ready: "broadcast",
  input: "question",
  check: "check",
  error: "error",
  cancelled: "circle-slash",
};

/** The codicon for each chip button. */
export const actionCodicons: Record<Chip["action"]["kind"], string> = { cancel: "stop-circle", dismiss: "close" };
