import type { Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import { showError, withoutLinks } from "./plainText.js";

/** Asks the person for the secrets that tasks wait for. An answer goes to the task and nowhere else. */
export class Passwords {
  /** By task, the last prompt for which the box opened unasked. */
  private readonly offered = new Map<string, string>();
  private open?: { taskId: string; promptId: string; close: vscode.CancellationTokenSource };

  constructor(
    private readonly client: Client,
    private readonly isOurs: (chatId: string) => boolean,
  ) {}

  /** Closes the box if its prompt has ended, and opens it once for each secret prompt of this window's chats. */
  update(): void {
    if (this.open && this.client.chips.find(this.open.taskId)?.prompt?.id !== this.open.promptId) {
      this.open.close.cancel();
    }
    for (const taskId of this.offered.keys()) {
      if (!this.client.chips.find(taskId)) this.offered.delete(taskId);
    }
    const chip = this.client.chips
      .all()
      .flatMap((chat) => (this.isOurs(chat.chatId) ? chat.chips : []))
      .find(({ taskId, prompt }) => prompt?.secret && this.offered.get(taskId) !== prompt.id);
    if (chip && !this.open) this.ask(chip).catch(showError);
  }

  async ask({ taskId, label, prompt }: Chip): Promise<void> {
    if (!prompt) return;
    const box = { taskId, promptId: prompt.id, close: new vscode.CancellationTokenSource() };
    this.open = box;
    this.offered.set(taskId, prompt.id);
    const answer = await vscode.window.showInputBox(
      { title: label, prompt: withoutLinks(prompt.text), password: true, ignoreFocusOut: true },
      box.close.token,
    );
    if (this.open === box) this.open = undefined;
    this.update();
    if (answer === undefined) return;
    // Enter is "\r"; a program that reads single keys knows no other.
    await this.client.request("task/input", { taskId, text: `${answer}\r`, secret: true, promptId: prompt.id });
  }
}
