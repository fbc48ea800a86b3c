// What the extension must know of the server's tools.
import { t } from "./words.js";

/** A tool's name among VS Code's language model tools. */
export function builtinName(name: string): string {
  return `chipd_${name}`;
}

/** Says what a call would do. It has a `question` if it runs or types something, which needs approval. */
export function describeCall(name: string, input: object): { subject: string; question?: string } {
  const { command, text, eof } = input as Record<string, unknown>;
  switch (name) {
    case "execute":
      return { subject: shown(command), question: t("Run this command?") };
    case "process_input":
      return {
        subject: shown(text) + (eof ? "<end of file>" : ""),
        question: t("Type this into the command?"),
      };
    default:
      return { subject: name };
  }
}

/** The part of a tool's result that is worth showing to the person. */
export function outputOf(result: string): string {
  const { output, error, message } = JSON.parse(result) as Record<string, string | undefined>;
  return [output, error, message].filter(Boolean).join("\n");
}

/** Spells out the characters that are invisible or reorder text, so that what is approved is what runs. */
function shown(value: unknown): string {
  if (value === undefined) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16) ?? ""}}`);
}
