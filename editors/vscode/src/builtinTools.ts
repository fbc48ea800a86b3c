// The server's tools, for VS Code's built-in chat and other extensions.
import type { Client } from "chipd-client";
import * as vscode from "vscode";
import { textParts } from "./history.js";
import { approvalIsWaived } from "./settings.js";
import { builtinName, describeCall } from "./toolCalls.js";

/** The stable API does not say which conversation calls a tool, so they all share this chat. */
export const builtinChatId = "vscode-builtin";

interface Manifest {
  contributes: { languageModelTools: { name: string }[] };
}

/** Registers the tools that packaging copied from the server into the manifest. */
export function registerBuiltinTools(client: Client, extension: vscode.Extension<unknown>): vscode.Disposable[] {
  return (extension.packageJSON as Manifest).contributes.languageModelTools.map((tool) => {
    const name = tool.name.slice(builtinName("").length);
    return vscode.lm.registerTool<object>(tool.name, {
      prepareInvocation: ({ input }) => confirmation(name, input),
      invoke: ({ input }, token) => invoke(client, name, input, token),
    });
  });
}

function confirmation(name: string, input: object): vscode.PreparedToolInvocation {
  const { subject, question } = describeCall(name, input);
  if (!question || approvalIsWaived()) return {};
  const message = new vscode.MarkdownString().appendText(question).appendCodeblock(subject, "shell");
  return { confirmationMessages: { title: "Allow chipd to do this?", message } };
}

/** An extension cannot attach to the built-in chat's prompts, so pending results ride on each tool result. */
async function invoke(client: Client, name: string, input: object, token: vscode.CancellationToken) {
  const abort = new AbortController();
  const listener = token.onCancellationRequested(() => abort.abort());
  try {
    const params = { chatId: builtinChatId, chatTitle: "Built-in chat", name, arguments: input };
    const { text } = await client.request("tools/call", params, abort.signal);
    return await client.sendPrompt({ chatId: builtinChatId }, (context) => {
      // VS Code drops the result of a cancelled call, and the pending results must not go with it.
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      return new vscode.LanguageModelToolResult(textParts(text, context));
    });
  } finally {
    listener.dispose();
  }
}
