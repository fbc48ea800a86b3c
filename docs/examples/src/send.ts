import type { MessageConnection } from "vscode-jsonrpc/node";

interface Prepared {
  text: string;
  notices: string[];
  taskIds: string[];
}

/** Calls send with the results that the model has not had, or "". They count as delivered only if it succeeds. */
export async function withResults<T>(
  chipd: MessageConnection,
  chatId: string,
  send: (results: string) => Promise<T>,
): Promise<T> {
  const { text, notices, taskIds } = await chipd.sendRequest<Prepared>("attachments/prepare", { chatId });
  const reply = await send([text, ...notices].join("\n\n").trim());
  await chipd.sendRequest("attachments/commit", { chatId, taskIds });
  return reply;
}
