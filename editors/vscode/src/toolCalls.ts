// What the extension must know of the server's tools.
import { randomBytes } from "node:crypto";
import type { CallParams, CallResult, Client } from "chipd-client";
import { acrossReconnects } from "./reconnects.js";

/** A call rests while the person is asked, for as long as the server keeps the question open. */
const approvalWaitMs = 10 * 60_000;

/** It is short, because the model reads and repeats it. */
export const newTaskId = () => `t${randomBytes(5).toString("hex")}`;

/**
 * Is `Client.callTool`, but takes the call up again on the next connection if this one ends. Nothing is run or typed
 * twice, and the result tells the task's true state. An `execute` needs a `taskId` for that.
 */
export function callTool(
  client: Client,
  params: CallParams,
  signal: AbortSignal,
  keep?: (result: CallResult) => void,
): Promise<CallResult> {
  const attempt = (resume: boolean) => client.callTool({ ...params, approvalWaitMs, resume }, signal, keep);
  return acrossReconnects(client, signal, attempt);
}

/** A tool's name among VS Code's language model tools. */
export function builtinName(name: string): string {
  return `chipd_${name}`;
}

/** What a call is about: its command, the text that it types, or else its tool. */
export function subjectOf(name: string, input: object): string {
  const { command, text, eof } = input as Record<string, unknown>;
  if (name === "execute") return shown(command);
  return name === "process_input" ? shown(text) + (eof ? "<end of file>" : "") : name;
}

/** The part of a tool's `data` that is worth showing to the person. */
export function outputOf(data: object): string {
  const { output, error, message } = data as Record<string, string | undefined>;
  return [output, error, message].filter(Boolean).join("\n");
}

/** Spells out the characters that are invisible or reorder text, so that the transcript shows what ran. */
function shown(value: unknown): string {
  if (value === undefined) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16) ?? ""}}`);
}
