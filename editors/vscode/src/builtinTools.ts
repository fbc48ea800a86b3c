// The server's tools, for VS Code's built-in chat and other extensions.
import type { Client } from "chipd-client";
import * as vscode from "vscode";
import { textParts } from "./modelMessages.js";
import { whyNoCommands } from "./settings.js";
import { builtinName, callTool, newTaskId } from "./toolCalls.js";
import { t } from "./words.js";

/** The stable API does not say which conversation calls a tool, so they all share this chat. */
const chatId = "vscode-builtin";

interface Manifest {
  contributes: { languageModelTools: { name: string }[] };
}

/** Registers the tools that packaging copied from the server into the manifest. */
export function registerBuiltinTools(client: () => Client, extension: vscode.Extension<unknown>): vscode.Disposable[] {
  return (extension.packageJSON as Manifest).contributes.languageModelTools.map((tool) => {
    const name = tool.name.slice(builtinName("").length);
    return vscode.lm.registerTool<object>(tool.name, {
      invoke: ({ input }, token) => invoke(client(), name, input, token),
    });
  });
}

/** An extension cannot attach to the built-in chat's prompts, so pending results ride on each tool result. */
async function invoke(client: Client, name: string, input: object, token: vscode.CancellationToken) {
  if (whyNoCommands()) throw new Error(whyNoCommands());
  const abort = new AbortController();
  const listener = token.onCancellationRequested(() => abort.abort(new vscode.CancellationError()));
  try {
    const call = { chatId, chatTitle: t("Built-in chat"), name, arguments: input, taskId: newTaskId(), attach: true };
    const { text, attached = "" } = await callTool(client, call, abort.signal);
    return new vscode.LanguageModelToolResult(textParts(text, attached));
  } finally {
    listener.dispose();
  }
}
