import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { Files } from "./files.js";

const files = new Files(process.env.SCRIPTED_MODEL_DIR ?? "");

/** Classes that VS Code has, though the types of its oldest supported version do not. */
const { LanguageModelThinkingPart, LanguageModelDataPart } = vscode as unknown as {
  LanguageModelThinkingPart: typeof vscode.LanguageModelTextPart;
  LanguageModelDataPart: { text(value: string, mime: string): vscode.LanguageModelTextPart };
};

function models(): vscode.LanguageModelChatInformation[] {
  const common = { family: "scripted", version: "1", maxOutputTokens: 1000, capabilities: { toolCalling: true } };
  const all = [
    ...files.read("models"),
    { name: "Scripted model", maxInputTokens: 100_000, isDefault: true, isUserSelectable: true },
  ];
  return all.map((model) => ({ ...common, ...model, id: model.name }));
}

function textOf(parts: readonly unknown[]): string {
  const texts = parts.map((part) => {
    if (part instanceof vscode.LanguageModelToolResultPart) return textOf(part.content);
    if (part instanceof vscode.LanguageModelToolCallPart) return JSON.stringify(part.input);
    return (part as Partial<vscode.LanguageModelTextPart>).value ?? "<data>";
  });
  return texts.join("");
}

const provider: vscode.LanguageModelChatProvider = {
  provideLanguageModelChatInformation: models,
  provideTokenCount: () => Promise.resolve(1),
  async provideLanguageModelChatResponse(model, messages, options, progress) {
    const reply = files.read("replies")[files.read("requests").length] ?? { fail: "the script has no reply left" };
    files.append("requests", {
      messages: messages.map((message) => textOf(message.content)),
      tools: options.tools?.map((tool) => tool.name) ?? [],
      model: model.name,
    });
    const { text, calls = [], thought, silentUntil, pauseUntil, fail, hang } = reply;
    while (silentUntil && !files.isResumed(silentUntil)) await sleep(50);
    if (thought) {
      progress.report(new LanguageModelThinkingPart(thought));
      progress.report(LanguageModelDataPart.text("opaque", "application/x-scripted"));
    }
    for (const word of text?.split(/(?<= )/) ?? []) {
      progress.report(new vscode.LanguageModelTextPart(word));
      while (pauseUntil && !files.isResumed(pauseUntil)) await sleep(50);
    }
    for (const { name, input } of calls)
      progress.report(new vscode.LanguageModelToolCallPart(randomUUID(), name, input));
    if (fail) throw new Error(fail);
    if (hang) await new Promise(() => undefined);
  },
};

/** Stands behind VS Code's own chat. It calls the tool that the prompt names with `#`, and shows the result. */
const participant: vscode.ChatRequestHandler = async ({ toolReferences, toolInvocationToken }, _, response, token) => {
  const input = files.read("inputs").at(-1) ?? {};
  for (const { name } of toolReferences) {
    const text = textOf((await vscode.lm.invokeTool(name, { input, toolInvocationToken }, token)).content);
    files.append("results", text);
    response.markdown(new vscode.MarkdownString().appendCodeblock(text));
  }
};

/** Does what dragging a folder in the Explorer does. */
function swapFolders(): void {
  const swapped = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => ({ uri })).reverse();
  vscode.workspace.updateWorkspaceFolders(0, swapped.length, ...swapped);
}

function noteFolders(): void {
  const names = (vscode.workspace.workspaceFolders ?? []).map(({ name }) => name);
  files.append("folders", names);
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.commands.registerCommand("scripted.swapFolders", swapFolders),
    vscode.commands.registerCommand("scripted.noteFolders", noteFolders),
    // The built-in chat takes its default model only from the vendor of this name.
    vscode.lm.registerLanguageModelChatProvider("copilot", provider),
    vscode.chat.createChatParticipant("scripted.agent", participant),
  );
}
