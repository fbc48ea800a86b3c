import type { Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import type { Conversation } from "./conversation.js";
import { showError, withoutLinks } from "./plainText.js";
import type { View } from "./view.js";
import { t } from "./words.js";

interface Question {
  taskId: string;
  /** The same for as long as it is the same question. */
  key: string;
  text: string;
  own: boolean;
}

/** How many of one task's questions are told; a program that keeps redrawing would ask without end. */
const toldPerTask = 5;

/** Sees to it that no question is missed: the views count them, and one that is out of sight gets a notification. */
export class Questions {
  /** By task, the keys of the questions that the person has been told of. */
  private readonly told = new Map<string, Set<string>>();

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly chat: View,
    private readonly panel: View,
  ) {}

  /** Call it after a change of the chips or the chat. */
  update(): void {
    const questions = this.unanswered();
    this.chat.showBadge(questions.length);
    this.panel.showBadge(questions.length);
    this.chat.update({ questionsElsewhere: questions.filter(({ own }) => !own).length });
    for (const taskId of this.told.keys()) {
      if (!this.client.chips.find(taskId)) this.told.delete(taskId);
    }
    for (const question of questions) this.tellOnce(question).catch(showError);
  }

  private unanswered(): Question[] {
    return this.client.chips.all().flatMap(({ chatId, chips }) => {
      const own = chatId === this.conversation.chatId;
      return chips.filter((chip) => chip.icon === "input").map((chip) => ({ ...questionOf(chip), own }));
    });
  }

  private async tellOnce({ taskId, key, text, own }: Question): Promise<void> {
    const keys = this.told.get(taskId) ?? new Set();
    if (keys.has(key) || keys.size >= toldPerTask) return;
    keys.add(key);
    this.told.set(taskId, keys);
    const view = own ? this.chat : this.panel;
    if (view.visible) return;
    const pressed = await vscode.window.showInformationMessage(withoutLinks(`chipd: ${text}`), t("Show"));
    if (pressed) await view.focus();
  }
}

function questionOf({ taskId, prompt, approval, ariaLabel }: Chip): Omit<Question, "own"> {
  // A prompt's id is new after each redraw, and its text may hold a countdown.
  return { taskId, key: approval?.id ?? prompt?.text.replace(/\d+/g, "") ?? "", text: ariaLabel };
}
