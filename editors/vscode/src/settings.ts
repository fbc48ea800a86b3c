import { homedir } from "node:os";
import type { ServerOptions } from "chipd-client";
import * as vscode from "vscode";
import { t } from "./words.js";

const settings = () => vscode.workspace.getConfiguration("chipd");

const pathSetting = (name: "path" | "shell") =>
  settings()
    .get(name, "")
    .trim()
    .replace(/^~(?=\/)/, homedir);

/** The workspace's folders, or the home folder if none is open. */
export function folders(): [string, ...string[]] {
  const [first = homedir(), ...rest] = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  return [first, ...rest];
}

/** How the settings and the workspace say to start the server. */
export function serverOptions(context: vscode.ExtensionContext): ServerOptions {
  const [workspace, ...otherFolders] = folders();
  return {
    command:
      pathSetting("path") || context.asAbsolutePath(process.platform === "win32" ? "bin/chipd.exe" : "bin/chipd"),
    args: ["serve", "--shared", "--linger", `${lingerMinutes()}m`],
    workspace,
    otherFolders,
    locale: vscode.env.language,
    initializationOptions: {
      shell: pathSetting("shell"),
      loginEnv: settings().get("loginEnv", false),
      guard: settings().get("autoApprove") !== true,
      carryOver: true,
      diagnostics: true,
      resultsWith: "either",
      wake: wakeLimit() > 0,
    },
  };
}

export function changesServer(event: vscode.ConfigurationChangeEvent): boolean {
  const names = ["autoApprove", "path", "shell", "loginEnv", "keepRunningMinutes", "maxWakes"];
  return names.some((name) => event.affectsConfiguration(`chipd.${name}`));
}

/** Adds to an error's message the setting whose value it complains of. */
export function namingSetting(message: string): string {
  const name = (["path", "shell"] as const).find((name) => pathSetting(name) && message.includes(pathSetting(name)));
  return name ? `${message}\n${t("Check the setting {0}.", `chipd.${name}`)}` : message;
}

/** How many turns in a row may start without a prompt. */
export function wakeLimit(): number {
  return settings().get("maxWakes", 5);
}

export function lingerMinutes(): number {
  return settings().get("keepRunningMinutes", 15);
}
