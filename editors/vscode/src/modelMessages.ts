// The history as the messages of a request to a model.
import * as vscode from "vscode";
import { fit, type Reply, type Turn } from "./history.js";

/** By reply, its parts that are neither text nor a call, such as thinking, which some models need to get back. */
export type OtherParts = Map<string | undefined, unknown[]>;

const instructions =
  "You are a coding assistant in VS Code and can run commands in the user's workspace with the tools given. " +
  "Your replies are shown as Markdown, without HTML or images.";

const unanswered =
  "error: The turn ended before this call was answered. If it started a process, process_list shows it.";

/** A cautious guess. */
const charsPerToken = 2.5;
/** What the instructions and the tools' descriptions take. */
const reservedTokens = 1700;

/** How many characters of history the model can take. */
export function roomOf({ maxInputTokens }: vscode.LanguageModelChat): number {
  return Math.max(maxInputTokens - reservedTokens, maxInputTokens / 4) * charsPerToken;
}

export function toMessages(turns: Turn[], maxChars: number, others: OtherParts): vscode.LanguageModelChatMessage[] {
  const kept = structuredClone(turns);
  fit(kept, maxChars);
  const messages = kept.flatMap(({ context, prompt, replies }) => [
    vscode.LanguageModelChatMessage.User(textParts(context && `${context}\n\n`, prompt)),
    ...replies.flatMap((reply) => replyMessages(reply, others.get(reply.id) ?? [])),
  ]);
  return [vscode.LanguageModelChatMessage.User(instructions), ...messages].filter(({ content }) => content.length > 0);
}

function replyMessages({ text, calls, context = "" }: Reply, others: unknown[]): vscode.LanguageModelChatMessage[] {
  const asked = calls.map((call) => new vscode.LanguageModelToolCallPart(call.callId, call.name, call.input));
  const answers = calls.map(
    (call) => new vscode.LanguageModelToolResultPart(call.callId, textParts(call.result ?? unanswered)),
  );
  // VS Code takes back every kind of part that it hands out, though its stable types name only some.
  const parts = [...(others as vscode.LanguageModelTextPart[]), ...textParts(text), ...asked];
  return [
    vscode.LanguageModelChatMessage.Assistant(parts),
    vscode.LanguageModelChatMessage.User(answers),
    vscode.LanguageModelChatMessage.User(textParts(context)),
  ];
}

/** A part for each text that is not empty; models refuse empty ones. */
export function textParts(...texts: string[]): vscode.LanguageModelTextPart[] {
  return texts.filter(Boolean).map((text) => new vscode.LanguageModelTextPart(text));
}
