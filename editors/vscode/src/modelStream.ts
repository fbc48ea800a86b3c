import * as vscode from "vscode";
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
  const unlessAborted = <T>(work: Thenable<T>) =>
    new Promise<T>((resolve, reject) => {
      const abort = () => {
        source.cancel();
        reject(signal.reason as Error);
      };
      if (signal.aborted) abort();
      signal.addEventListener("abort", abort);
      void Promise.resolve(work)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", abort));
    });

  const justification = t("chipd sends your prompts and the results of commands to this model.");
  const response = await unlessAborted(model.sendRequest(messages, { tools, justification }, source.token));
  const parts = response.stream[Symbol.asyncIterator]();
  let part = await unlessAborted(parts.next());
  return (async function* () {
    for (; !part.done; part = await unlessAborted(parts.next())) yield part.value;
  })();
}
