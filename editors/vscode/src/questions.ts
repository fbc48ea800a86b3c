import type { Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import type { Conversation } from "./conversation.js";
import { withoutLinks } from "./plainText.js";
import { keyOf, watchQuestion } from "./question.js";
import type { View } from "./view.js";
import { t } from "./words.js";

/** Sees to it that no question is missed: the views count them, and one that is out of sight gets a notification. */
export class Questions {
  /** By task, the key of the last question that the person has been told of, and whether that is still open. */
  private readonly told = new Map<string, { key: string; open: boolean }>();

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly chat: View,
    private readonly panel: View,
  ) {}

  /** Call it after a change of the chips or the chat. */
  update(): void {
    const questions = this.client.chips.all().flatMap(({ chatId, chips }) => {
      const view = chatId === this.conversation.chatId ? this.chat : this.panel;
      return chips.filter((chip) => chip.icon === "input").map((chip) => ({ chip, view }));
    });
    this.chat.showBadge(questions.length);
    this.panel.showBadge(questions.length);
    this.chat.update({ questionsElsewhere: questions.filter(({ view }) => view === this.panel).length });
    for (const taskId of this.told.keys()) {
      if (!this.client.chips.find(taskId)) this.told.delete(taskId);
    }
    for (const { chip, view } of questions) void this.tellOnce(chip, view);
  }

  private async tellOnce(chip: Chip, view: View): Promise<void> {
    const before = this.told.get(chip.taskId);
    if (before && (before.open || before.key === keyOf(chip))) return;
    const question = { key: keyOf(chip), open: true };
    this.told.set(chip.taskId, question);
    const over = new Promise<void>((resolve) => watchQuestion(this.client, chip, resolve));
    if (!view.visible) {
      // A notification of progress is the only kind that an extension can take back.
      const title = `chipd: ${withoutLinks(chip.ariaLabel)} [${t("Show")}](command:${view.focusCommand})`;
      void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => over);
    }
    await over;
    question.open = false;
    this.update();
  }
}
