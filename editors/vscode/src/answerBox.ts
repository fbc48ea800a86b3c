import { errorCodes, ResponseError, type Chip, type Client, type Prompt } from "chipd-client";
import * as vscode from "vscode";
import { shorten } from "./history.js";
import { showError, withoutLinks } from "./plainText.js";
import { watchQuestion } from "./question.js";
import { t } from "./words.js";

const titleChars = 300;

/** As in `2) blue`, `[2] blue` or `  2. blue`. */
const numberedChoice = /^\W*\d+[.):\]]\s/;

/** Whether the question comes with choices, above or below it, that a box with one line cannot show. */
export async function isMenu(client: Client, { taskId, prompt, lines = 0 }: Chip): Promise<boolean> {
  if (!prompt || prompt.secret) return false;
  const page = await client.request("task/read", { taskId, fromLine: Math.max(1, lines - 2), maxLines: 50 });
  const [last = "", previous = ""] = page.lines.flatMap(({ text }) => text.trim() || []).reverse();
  const plain = (text: string) => text.replace(/[\d\s]+/g, "");
  return numberedChoice.test(previous) || !plain(last).includes(plain(prompt.text));
}

/**
 * Opens a box for the answer to a chip's prompt, hidden if it is a secret. The answer goes to the task and nowhere
 * else. Only the person closes the box: if it went with its prompt, the rest of a password would land in an editor.
 */
export function showAnswerBox(client: Client, chip: Chip, prompt: Prompt, command: string): void {
  const box = vscode.window.createInputBox();
  // Not the chip's label, which may be the model's words: the person must know what gets their password.
  box.title = shorten(command, titleChars).replace(/\s+/g, " ");
  box.prompt = withoutLinks(prompt.text);
  box.password = prompt.secret;
  box.ignoreFocusOut = true;
  let open = true;
  const watch = watchQuestion(client, chip, () => {
    open = false;
    const message = t("The command no longer asks this. Nothing will be sent.");
    box.validationMessage = { message, severity: vscode.InputBoxValidationSeverity.Warning };
  });
  box.onDidAccept(() => {
    if (open) answer(client, chip, box.value).catch(showError);
    box.hide();
  });
  box.onDidHide(() => {
    watch.dispose();
    box.dispose();
  });
  box.show();
}

/** Types the answer as soon as the question is open, which one with a countdown is only between its redraws. */
async function answer(client: Client, asked: Chip, text: string): Promise<void> {
  const { taskId } = asked;
  const question = { open: true, tried: "", changed: (): void => undefined };
  const watch = watchQuestion(client, asked, () => {
    question.open = false;
    question.changed();
  });
  const subscription = client.chips.subscribe(() => setImmediate(() => question.changed()));
  try {
    await new Promise(setImmediate);
    while (question.open) {
      const prompt = client.chips.find(taskId)?.prompt;
      if (prompt && prompt.id !== question.tried) {
        question.tried = prompt.id;
        if (await type(client, taskId, prompt, text)) return;
      } else {
        await new Promise<void>((resolve) => (question.changed = resolve));
      }
    }
    throw new Error(t("The command no longer asks this. Nothing will be sent."));
  } finally {
    watch.dispose();
    subscription.dispose();
  }
}

/** Says whether the prompt was still open. */
async function type(client: Client, taskId: string, { id, secret }: Prompt, text: string): Promise<boolean> {
  try {
    // Enter is "\r"; a program that reads single keys knows no other.
    await client.request("task/input", { taskId, text: `${text}\r`, secret, promptId: id });
    return true;
  } catch (error) {
    if (error instanceof ResponseError && error.code === errorCodes.wrongState) return false;
    throw error;
  }
}
