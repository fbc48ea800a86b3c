import type { Client } from "chipd-client";
import * as vscode from "vscode";
import type { Passwords } from "./passwords.js";
import { TaskTerminal } from "./taskTerminal.js";

/** What a person can do with a chip, wherever it is shown. A chip that has gone meanwhile is ignored. */
export class ChipActions {
  private readonly terminals = new Map<string, TaskTerminal>();

  constructor(
    private readonly client: Client,
    private readonly passwords: Passwords,
  ) {}

  /** Shows the task's terminal, or the password box if it waits for a secret. */
  async open(taskId: string): Promise<void> {
    const chip = this.client.chips.find(taskId);
    if (!chip) return;
    if (chip.prompt?.secret) return this.passwords.ask(chip);
    const terminal =
      this.terminals.get(taskId) ?? new TaskTerminal(this.client, chip, () => this.terminals.delete(taskId));
    this.terminals.set(taskId, terminal);
    terminal.show();
  }

  /** Presses the chip's button: Cancel or Dismiss. */
  async act(taskId: string): Promise<void> {
    const kind = this.client.chips.find(taskId)?.action.kind;
    if (kind) await this.client.request(kind === "cancel" ? "task/cancel" : "chips/dismiss", { taskId });
  }

  async openUrl(taskId: string): Promise<void> {
    const url = this.client.chips.find(taskId)?.url;
    if (url) await vscode.env.openExternal(vscode.Uri.parse(url));
  }
}
