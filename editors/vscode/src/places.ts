import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as vscode from "vscode";
import type { Place } from "./messages.js";
import { withoutIcons } from "./plainText.js";
import { folders } from "./settings.js";
import { t } from "./words.js";

const maxMatches = 20;

/** Opens a file that some output names, at its line. */
export async function openPlace({ path, line = 1, column = 1 }: Place, cwd?: string): Promise<void> {
  const uri = await findFile(path, cwd);
  const position = new vscode.Position(Math.max(0, line - 1), Math.max(0, column - 1));
  if (uri) await vscode.window.showTextDocument(uri, { selection: new vscode.Range(position, position) });
}

/** A command may have changed its directory, so a path that is not under it is looked for in the whole workspace. */
async function findFile(path: string, cwd?: string): Promise<vscode.Uri | undefined> {
  const candidates = [...(cwd ? [cwd] : []), ...folders()].map((folder) => resolve(folder, path));
  const found = candidates.find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  if (found) return vscode.Uri.file(found);

  const tail = path.replace(/^(\.*\/)+/, "").replace(/[[\]{}*?]/g, "[$&]");
  const matches = await vscode.workspace.findFiles(`**/${tail}`, "**/node_modules/**", maxMatches);
  if (matches.length === 0) throw new Error(t("There is no file {0}.", path));
  if (matches.length === 1) return matches[0];
  const items = matches.map((uri) => ({ uri, label: withoutIcons(vscode.workspace.asRelativePath(uri)) }));
  return (await vscode.window.showQuickPick(items))?.uri;
}
