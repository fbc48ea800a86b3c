// A task's whole log, as a document that cannot be edited.
import type { Client } from "chipd-client";
import * as vscode from "vscode";
import { t } from "./words.js";

const scheme = "chipd-log";
const linesPerPage = 10_000;

export function registerLogs(client: Client): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: (uri) => readLog(client, uri.path.slice(1, -".log".length)),
  });
}

/** Opens the log as it is now, at its end. */
export async function openLog(taskId: string): Promise<void> {
  // VS Code keeps a document's text for as long as its address is the same.
  const uri = vscode.Uri.from({ scheme, path: `/${taskId}.log`, query: String(Date.now()) });
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.window.showTextDocument(document, { selection: document.lineAt(document.lineCount - 1).range });
}

async function readLog(client: Client, taskId: string): Promise<string> {
  const texts: string[] = [];
  let next = 1;
  let end = Infinity; // fixed by the first page, as the task may print faster than this reads
  while (next <= end) {
    const page = await client.request("task/read", { taskId, fromLine: next, maxLines: linesPerPage });
    if (page.lines.length === 0) break;
    end = Math.min(end, page.totalLines);
    for (const { number, text } of page.lines) {
      if (number > next) texts.push(`[${t("{0} lines are no longer stored", number - next)}]`);
      texts.push(text);
      next = number + 1;
    }
  }
  return texts.join("\n") + "\n";
}
