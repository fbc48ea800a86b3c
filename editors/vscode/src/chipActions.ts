import type { Chip, ChipAction, Client } from "chipd-client";
import * as vscode from "vscode";
import { showAnswerBox } from "./answerBox.js";
import { argumentsToRepeat, type Calls } from "./calls.js";
import type { Conversation } from "./conversation.js";
import { TaskTerminal } from "./taskTerminal.js";
import { outputOf } from "./toolCalls.js";
import { t } from "./words.js";

/** What the server puts in the place of a secret. */
const mask = "[redacted]";

/** What a person can do with a chip, wherever it is shown. */
export class ChipActions {
  private readonly terminals = new Map<string, TaskTerminal>();

  constructor(
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly calls: Calls,
  ) {}

  /** What needs the chip is left undone if that has gone meanwhile. */
  async handle(action: ChipAction): Promise<unknown> {
    const chip = this.client.chips.find(action.taskId);
    switch (action.kind) {
      case "open":
        return chip && this.showTerminal(chip);
      case "answer":
        return chip && showAnswerBox(this.client, chip);
      case "openUrl":
        return chip?.url && vscode.env.openExternal(vscode.Uri.parse(chip.url));
      case "showProblems":
        return vscode.commands.executeCommand("workbench.panel.markers.view.focus");
      case "runAgain":
        return this.runAgain(action.taskId);
      case "cancel":
      case "dismiss":
      case "allow":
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

  /** In this window's chat the new run takes the old one's place. Another chat keeps the result that it is owed. */
  private async runAgain(taskId: string): Promise<void> {
    const { task } = await this.client.request("task/output", { taskId, maxBytes: 256 });
    if (task.command.includes(mask))
      throw new Error(t("That command held a secret, which was not kept. Type it again."));
    if (task.chatId === this.conversation.chatId) {
      await this.calls.runAgain(task);
      await this.client.request("chips/dismiss", { taskId });
      return;
    }
    const call = { chatId: task.chatId, name: "execute", arguments: argumentsToRepeat(task) };
    const { isError, data } = await this.client.request("tools/call", call);
    if (isError) throw new Error(outputOf(data));
  }
}
