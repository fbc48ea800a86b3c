// VS Code's own widgets read markup in plain strings. Commands and output must stay text there too,
// so a zero-width space breaks the markup up.
import * as vscode from "vscode";
import { namingSetting } from "./settings.js";

/** For labels, where `$(name)` would become an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** For notifications and input boxes, where `[text](target)` would become a link, even one that runs a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(`chipd: ${namingSetting(messageOf(error))}`));
}
