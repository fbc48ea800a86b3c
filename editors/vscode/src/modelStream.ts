import * as vscode from "vscode";
import { unlessAborted } from "./abort.js";
import { t } from "./words.js";

/**
 * Sends a request and resolves once the model has begun to answer: a provider reports a failed send only through the
 * stream. Aborting `signal` throws its reason at once, whether or not the provider heeds the cancellation.
 */
export async function openStream(
  model: vscode.LanguageModelChat,
  messages: vscode.LanguageModelChatMessage[],
  tools: vscode.LanguageModelChatTool[],
  signal: AbortSignal,
): Promise<AsyncIterable<unknown>> {
  signal.throwIfAborted();
  const source = new vscode.CancellationTokenSource();
  const wait = <T>(work: Thenable<T>) =>
    unlessAborted(work, signal).finally(() => {
      if (signal.aborted) source.cancel();
    });

  const justification = t("chipd sends your prompts and the results of commands to this model.");
  const response = await wait(model.sendRequest(messages, { tools, justification }, source.token));
  const parts = response.stream[Symbol.asyncIterator]();
  let part = await wait(parts.next());
  return (async function* () {
    for (; !part.done; part = await wait(parts.next())) yield part.value;
  })();
}
