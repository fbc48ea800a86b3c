import { DisconnectedError, ResponseError, type Client } from "chipd-client";

/** The server's answer to a wait whose connection is ending. */
const requestCancelled = -32800;

/**
 * Makes the attempt again on the next connection if this one ends, as it does when a setting changes. The attempt must be
 * safe to repeat, and is told whether it is a repeat.
 */
export async function acrossReconnects<T>(
  client: Client,
  signal: AbortSignal,
  attempt: (again: boolean) => Promise<T>,
): Promise<T> {
  for (let again = false; ; again = true) {
    try {
      return await attempt(again);
    } catch (error) {
      signal.throwIfAborted();
      const cutOff =
        error instanceof ResponseError ? error.code === requestCancelled : error instanceof DisconnectedError;
      if (!cutOff || client.state.kind === "failed" || client.state.kind === "closed") throw error;
    }
  }
}
