// The history as the messages of a request to a model.
import * as vscode from "vscode";
import { fit, type Reply, type ToolCall, type Turn } from "./history.js";

/** By reply, its parts that are neither text nor a call, such as thinking, which some models need to get back. */
export type OtherParts = Map<string | undefined, unknown[]>;

/** The first message. `start` is the chat's own folder among the window's. */
export function instructionsIn(start: string, folders: string[]): vscode.LanguageModelChatMessage {
  const others = folders.filter((folder) => folder !== start);
  const sentences = [
    "You are a coding assistant in VS Code. Your replies are shown as Markdown, without HTML or images.",
    folders.length > 0
      ? `You can run commands with the tools given. They start in ${start}, until this chat changes its directory.`
      : "No folder is open, so you can run no command until the user opens one.",
    ...(others.length > 0 ? [`The workspace also has these folders: ${others.join(", ")}`] : []),
  ];
  return vscode.LanguageModelChatMessage.User(sentences.join(" "));
}

/** What stands for the result of a call that got none. Calls run in order, so only the first such one was under way. */
function unanswered(call: ToolCall, all: ToolCall[]): string {
  if (call !== all.find(({ result }) => result === undefined))
    return "The turn ended first, so this was not carried out.";
  const where = call.taskId ? `process_output with process_id ${call.taskId} tells` : "process_list tells";
  return `The turn ended before this call was answered. Unless a later message does, ${where} what became of it.`;
}

/** A cautious guess. */
const charsPerToken = 2.5;
/** What the instructions and the tools' descriptions take. */
const reservedTokens = 1900;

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
  return messages.filter(({ content }) => content.length > 0);
}

function replyMessages({ text, calls, context = "" }: Reply, others: unknown[]): vscode.LanguageModelChatMessage[] {
  const asked = calls.map((call) => new vscode.LanguageModelToolCallPart(call.callId, call.name, call.input));
  const answers = calls.map(
    (call) => new vscode.LanguageModelToolResultPart(call.callId, textParts(call.result ?? unanswered(call, calls))),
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
