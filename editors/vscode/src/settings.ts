import { homedir } from "node:os";
import type { ServerOptions } from "chipd-client";
import * as vscode from "vscode";

const settings = () => vscode.workspace.getConfiguration("chipd");

/** How the settings and the workspace say to start the server. */
export function serverOptions(context: vscode.ExtensionContext): ServerOptions {
  const path = settings()
    .get("path", "")
    .trim()
    .replace(/^~(?=\/)/, homedir);
  return {
    command: path === "" ? context.asAbsolutePath("bin/chipd") : path,
    workspace: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(),
    locale: vscode.env.language,
    initializationOptions: { shell: settings().get("shell", "").trim(), loginEnv: settings().get("loginEnv", false) },
  };
}

export function changesServer(event: vscode.ConfigurationChangeEvent): boolean {
  return ["path", "shell", "loginEnv"].some((name) => event.affectsConfiguration(`chipd.${name}`));
}

export function approvalIsWaived(): boolean {
  return settings().get("autoApprove") === true;
}
