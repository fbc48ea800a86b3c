import type { Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import { showError, withoutLinks } from "./plainText.js";
import { t } from "./words.js";

/**
 * Opens a box for the answer to a chip's prompt, hidden if it is a secret. The answer goes to the task and nowhere
 * else. Only the person closes the box: if it went with its prompt, the rest of a password would land in an editor.
 */
export function showAnswerBox(client: Client, { taskId, label, prompt }: Chip): void {
  if (!prompt) return;
  const box = vscode.window.createInputBox();
  box.title = label;
  box.prompt = withoutLinks(prompt.text);
  box.password = prompt.secret;
  box.ignoreFocusOut = true;
  /** The prompt's id while the task asks this question, which a redraw or a wrong answer makes it ask anew. */
  const openId = () => {
    const now = client.chips.find(taskId)?.prompt;
    return now?.text === prompt.text && now.secret === prompt.secret ? now.id : undefined;
  };
  const subscription = client.chips.subscribe(() => {
    const message = t("The command no longer asks this. Nothing will be sent.");
    box.validationMessage = openId() ? undefined : { message, severity: vscode.InputBoxValidationSeverity.Warning };
  });
  box.onDidAccept(() => {
    const promptId = openId();
    // Enter is "\r"; a program that reads single keys knows no other.
    const params = { taskId, text: `${box.value}\r`, secret: prompt.secret, promptId };
    if (promptId) client.request("task/input", params).catch(showError);
    box.hide();
  });
  box.onDidHide(() => {
    subscription.dispose();
    box.dispose();
  });
  box.show();
}
