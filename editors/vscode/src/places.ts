import { statSync } from "node:fs";
import { isAbsolute, normalize, resolve, sep } from "node:path";
import * as vscode from "vscode";
import type { Call, Place } from "./messages.js";
import { withoutIcons } from "./plainText.js";
import { folders } from "./settings.js";
import { t } from "./words.js";

const maxMatches = 20;

/** Opens a file that some output names, at its line. Without a `call`, the text is the model's, in the chat's `folder`. */
export async function openPlace({ path, line = 1, column = 1 }: Place, folder: string, call?: Call): Promise<void> {
  const uri = await choose(await findFiles(path, folder, call), path);
  const position = new vscode.Position(Math.max(0, line - 1), Math.max(0, column - 1));
  if (uri) await vscode.window.showTextDocument(uri, { selection: new vscode.Range(position, position) });
}

/** A command that names another directory may print paths that start there, so every match is a candidate. */
const changesDirectory = /\b(cd|pushd)\b|\s(-C|--prefix|--cwd|--dir|--directory|--workspace|--filter)\b/;

/** Gives the files that the path may mean. Where the task has problems in one, that is the one. */
async function findFiles(path: string, folder: string, call?: Call): Promise<vscode.Uri[]> {
  const tail = path.replace(/^(\.*\/)+/, "");
  const withProblems = call?.files?.filter((file) => file.endsWith(sep + normalize(tail))) ?? [];
  const near = [call?.cwd ?? folder, ...folders()]
    .map((start) => resolve(start, path))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .slice(0, 1);
  const isNear = isAbsolute(path) || !changesDirectory.test(call?.subject ?? "");
  const known = isNear && near.length > 0 && withProblems.length !== 1 ? near : withProblems;
  if (known.length > 0) return known.map((file) => vscode.Uri.file(file));
  const pattern = `**/${tail.replace(/[[\]{}*?]/g, "[$&]")}`;
  const matches = await vscode.workspace.findFiles(pattern, "**/node_modules/**", maxMatches);
  return matches.length > 0 ? matches : near.map((file) => vscode.Uri.file(file));
}

async function choose(files: vscode.Uri[], path: string): Promise<vscode.Uri | undefined> {
  if (files.length === 0) throw new Error(t("There is no file {0}.", path));
  if (files.length === 1) return files[0];
  const items = files.map((uri) => ({ uri, label: withoutIcons(vscode.workspace.asRelativePath(uri)) }));
  return (await vscode.window.showQuickPick(items))?.uri;
}
