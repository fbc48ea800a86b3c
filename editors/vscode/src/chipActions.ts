import type { Chip, ChipAction, Client, Task } from "chipd-client";
import * as vscode from "vscode";
import { isMenu, showAnswerBox } from "./answerBox.js";
import type { Calls } from "./calls.js";
import { isOwnChat } from "./chatStore.js";
import { TaskTerminal } from "./taskTerminal.js";
import { t } from "./words.js";

/** What the server puts in the place of a secret. */
const mask = "[redacted]";

/** What a person can do with a chip, wherever it is shown. */
export class ChipActions {
  private readonly terminals = new Map<string, TaskTerminal>();
  /** The open question whether to drop agents' results, which Dismiss all asks only once. */
  private dropping?: Promise<boolean>;

  constructor(
    private readonly client: Client,
    private readonly calls: Calls,
  ) {}

  /** What needs the chip is left undone if that has gone meanwhile. */
  async handle(action: ChipAction): Promise<unknown> {
    const chip = this.client.chips.find(action.taskId);
    switch (action.kind) {
      case "open":
        return chip && this.showTerminal(chip);
      case "answer":
        return chip && this.answer(chip);
      case "openUrl":
        return chip?.url && vscode.env.openExternal(vscode.Uri.parse(chip.url));
      case "showProblems":
        return vscode.commands.executeCommand("workbench.panel.markers.view.focus");
      case "runAgain":
        return this.runAgain(action.taskId);
      case "dismiss":
        return chip && (await this.mayDismiss(chip)) && this.client.act(action);
      case "cancel":
      case "allow":
      case "allowForChat":
      case "allowAlways":
      case "refuse":
        return this.client.act(action);
    }
  }

  private showTerminal(chip: Chip): void {
    const { taskId } = chip;
    const terminal =
      this.terminals.get(taskId) ?? new TaskTerminal(this.client, chip, () => this.terminals.delete(taskId));
    this.terminals.set(taskId, terminal);
    terminal.show();
  }

  /** A menu is answered in its terminal, which shows the choices and takes the arrow keys. */
  private async answer(chip: Chip): Promise<void> {
    if (await isMenu(this.client, chip)) return this.showTerminal(chip);
    const { command } = await this.taskOf(chip.taskId);
    if (chip.prompt) showAnswerBox(this.client, chip, chip.prompt, command);
  }

  /** Tidying the panel must not leave an outside agent waiting for a result, unless the person means that. */
  private async mayDismiss(chip: Chip): Promise<boolean> {
    const chat = this.client.chips.all().find(({ chips }) => chips.includes(chip));
    if (!chip.pending || !chat?.title || isOwnChat(chat.chatId)) return true;
    const question = t("{0} has not had this result yet, and will never get it if you dismiss it.", chat.title);
    this.dropping ??= Promise.resolve(vscode.window.showWarningMessage(question, { modal: true }, t("Dismiss")))
      .then(Boolean)
      .finally(() => (this.dropping = undefined));
    return this.dropping;
  }

  /** The new run takes the old one's place. */
  private async runAgain(taskId: string): Promise<void> {
    const task = await this.taskOf(taskId);
    if (task.command.includes(mask))
      throw new Error(t("That command held a secret, which was not kept. Type it again."));
    await this.calls.runAgain(task);
    await this.client.act({ kind: "dismiss", taskId });
  }

  private async taskOf(taskId: string): Promise<Task> {
    return (await this.client.request("task/output", { taskId, maxBytes: 256 })).task;
  }
}
