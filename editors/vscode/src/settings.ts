import { homedir } from "node:os";
import type { ServerOptions } from "chipd-client";
import * as vscode from "vscode";
import { t } from "./words.js";

/** VS Code only underlines a value that does not fit its setting, so such a one counts as absent here. */
const setting = (name: string) => vscode.workspace.getConfiguration("chipd").get<unknown>(name);

function pathSetting(name: "path" | "shell"): string {
  const value = setting(name);
  return typeof value === "string" ? value.trim().replace(/^~(?=\/)/, homedir) : "";
}

function countSetting(name: string, least: number, fallback: number): number {
  const value = setting(name);
  return typeof value === "number" && value >= least ? Math.floor(value) : fallback;
}

/** How many turns in a row may start without a prompt. */
export const wakeLimit = () => countSetting("maxWakes", 0, 5);

const minutesInAWeek = 7 * 24 * 60;

export const lingerMinutes = () => Math.min(countSetting("keepRunningMinutes", 1, 15), minutesInAWeek);

/** The window's folders. There may be none. */
export function folders(): string[] {
  return vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
}

/** Where a new chat belongs. Without a folder that is the home folder, in which no command may run. */
export const firstFolder = () => folders()[0] ?? homedir();

/** Why no command may run, or "". */
export function whyNoCommands(): string {
  return folders().length > 0 ? "" : t("No folder is open, so no command can run. Open one, or reload the window.");
}

/** How the settings and the window's folders say to start the server. */
export function serverOptions(context: vscode.ExtensionContext, workspace: string): ServerOptions {
  return {
    command:
      pathSetting("path") || context.asAbsolutePath(process.platform === "win32" ? "bin/chipd.exe" : "bin/chipd"),
    args: ["serve", "--shared", "--linger", `${lingerMinutes()}m`],
    workspace,
    otherFolders: folders().filter((folder) => folder !== workspace),
    locale: vscode.env.language,
    initializationOptions: {
      shell: pathSetting("shell"),
      loginEnv: setting("loginEnv") === true,
      guard: setting("autoApprove") !== true,
      carryOver: true,
      diagnostics: true,
      resultsWith: "either",
      wake: wakeLimit() > 0,
    },
  };
}

/** Adds to an error's message the setting whose value it complains of. */
export function namingSetting(message: string): string {
  const name = (["path", "shell"] as const).find((name) => pathSetting(name) && message.includes(pathSetting(name)));
  return name ? `${message}\n${t("Check the setting {0}.", `chipd.${name}`)}` : message;
}
