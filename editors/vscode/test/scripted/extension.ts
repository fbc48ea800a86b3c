import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Files } from "./files.js";

const files = new Files(process.env.SCRIPTED_MODEL_DIR ?? "");

const model: vscode.LanguageModelChatInformation = {
  id: "scripted",
  name: "Scripted model",
  family: "scripted",
  version: "1",
  maxInputTokens: 100_000,
  maxOutputTokens: 1000,
  capabilities: { toolCalling: true },
};

function textOf(parts: readonly unknown[]): string {
  const texts = parts.map((part) => {
    if (part instanceof vscode.LanguageModelToolResultPart) return textOf(part.content);
    if (part instanceof vscode.LanguageModelToolCallPart) return JSON.stringify(part.input);
    return (part as vscode.LanguageModelTextPart).value;
  });
  return texts.join("");
}

const provider: vscode.LanguageModelChatProvider = {
  provideLanguageModelChatInformation: () => [model],
  provideTokenCount: () => Promise.resolve(1),
  async provideLanguageModelChatResponse(_model, messages, options, progress) {
    const reply = files.read("replies")[files.read("requests").length] ?? { fail: "the script has no reply left" };
    files.append("requests", {
      messages: messages.map((message) => textOf(message.content)),
      tools: options.tools?.map((tool) => tool.name) ?? [],
    });
    const { text, call, fail, hang } = reply;
    for (const word of text?.split(/(?<= )/) ?? []) progress.report(new vscode.LanguageModelTextPart(word));
    if (call) progress.report(new vscode.LanguageModelToolCallPart(randomUUID(), call.name, call.input));
    if (fail) throw new Error(fail);
    if (hang) await new Promise(() => undefined);
  },
};

async function invokeTool(): Promise<void> {
  const use = files.read("invocations").at(-1);
  if (!use) return;
  const result = await vscode.lm.invokeTool(use.name, { input: use.input, toolInvocationToken: undefined });
  files.append("results", textOf(result.content));
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.lm.registerLanguageModelChatProvider("scripted", provider),
    vscode.commands.registerCommand("scripted.invokeTool", invokeTool),
  );
}
