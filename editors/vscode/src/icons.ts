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
