// The model's history, in a form that can be stored.
import * as vscode from "vscode";

/** A prompt and all that followed from it. */
export interface Turn {
  /** The results and notices that went with the prompt, or "". */
  context: string;
  prompt: string;
  replies: Reply[];
}

export interface Reply {
  text: string;
  calls: ToolCall[];
}

export interface ToolCall {
  callId: string;
  name: string;
  input: object;
  /** Absent until the call is answered, and for good if the turn ended first. */
  result?: string;
}

const instructions =
  "You are a coding assistant in VS Code and can run commands in the user's workspace with the tools given. " +
  "Your replies are shown as plain text, so do not use Markdown.";

const unanswered = JSON.stringify({
  success: false,
  error: "The turn ended before this call was answered. If it started a process, process_list shows it.",
});

/** A cautious guess, which leaves room for the tools' descriptions. */
const charsPerToken = 2.5;

/** The newest items whose JSON fits `maxChars`, and always the last one. */
export function newestThatFit<T>(items: T[], maxChars: number): T[] {
  let chars = 0;
  const lastDropped = items.findLastIndex((item) => (chars += JSON.stringify(item).length) > maxChars);
  return items.slice(Math.min(lastDropped + 1, items.length - 1));
}

/** The messages of a request: as many whole turns as fit the model. */
export function toMessages(turns: Turn[], maxTokens: number): vscode.LanguageModelChatMessage[] {
  const kept = newestThatFit(turns, maxTokens * charsPerToken);
  return [vscode.LanguageModelChatMessage.User(instructions), ...kept.flatMap(turnMessages)];
}

function turnMessages({ context, prompt, replies }: Turn): vscode.LanguageModelChatMessage[] {
  const message = vscode.LanguageModelChatMessage.User(textParts(context && `${context}\n\n`, prompt));
  return [message, ...replies.flatMap(replyMessages)];
}

function replyMessages({ text, calls }: Reply): vscode.LanguageModelChatMessage[] {
  const asked = calls.map((call) => new vscode.LanguageModelToolCallPart(call.callId, call.name, call.input));
  const answers = calls.map(
    (call) => new vscode.LanguageModelToolResultPart(call.callId, textParts(call.result ?? unanswered)),
  );
  return [
    vscode.LanguageModelChatMessage.Assistant([...textParts(text), ...asked]),
    vscode.LanguageModelChatMessage.User(answers),
  ].filter((message) => message.content.length > 0);
}

/** A part for each text that is not empty; models refuse empty ones. */
export function textParts(...texts: string[]): vscode.LanguageModelTextPart[] {
  return texts.filter(Boolean).map((text) => new vscode.LanguageModelTextPart(text));
}
