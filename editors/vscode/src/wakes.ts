import type { Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import type { Agent } from "./agent.js";
import type { Conversation } from "./conversation.js";
import type { WakeState } from "./messages.js";
import { idOf, type Models } from "./models.js";
import { showError } from "./plainText.js";
import { wakeLimit } from "./settings.js";

/**
 * Starts a turn for the results that the model asked to be woken for. It goes by the open chat's chips and not by
 * `chat/wake`, which comes only once, and perhaps while another chat is open.
 */
export class Wakes {
  /** The last look found no model that may be asked without the person's consent. */
  private barred = false;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly agent: Agent,
    private readonly models: Models,
  ) {
    const check = () => void this.check().catch(showError);
    conversation.on("switch", check).on("wakes", () => this.changes.fire());
    context.subscriptions.push(
      client.chips.subscribe(check),
      agent.onDidChange(check),
      vscode.lm.onDidChangeChatModels(check),
      context.languageModelAccessInformation.onDidChange(check),
    );
  }

  get state(): WakeState {
    const { chatId, wakesPaused, wakesLeft } = this.conversation;
    if (wakesPaused || wakeLimit() === 0) return "none";
    if (wakesLeft <= 0) return this.isDue() ? "limit" : "none";
    if (this.isDue()) return this.barred ? "consent" : "armed";
    return this.client.chips.of(chatId).some((chip) => wakes(chip) && chip.status === "working") ? "armed" : "none";
  }

  /** A chat's chips, of which only those say that they will wake the model that really will. */
  chipsOf(chatId: string): readonly Chip[] {
    const chips = this.client.chips.of(chatId);
    if (chatId === this.conversation.chatId && this.state === "armed") return chips;
    return chips.map((chip) => (wakes(chip) ? { ...chip, delivery: "attach" } : chip));
  }

  /** Starts the turn that was held back, since the person asks for it. */
  proceed(modelId: string): void {
    this.conversation.allowWakes(wakeLimit());
    this.agent.wake(modelId);
  }

  private isDue(): boolean {
    return this.client.chips.of(this.conversation.chatId).some((chip) => wakes(chip) && chip.pending);
  }

  private async check(): Promise<void> {
    const mayStart = () => !this.agent.busy && this.isDue() && ["armed", "consent"].includes(this.state);
    if (!mayStart()) return;
    const model = await this.models.current();
    // Some versions of VS Code say yes for every model, and then open their question for consent under the person's keys.
    const known = model && idOf(model) === this.conversation.modelId;
    this.barred = !known || this.context.languageModelAccessInformation.canSendRequest(model) !== true;
    this.changes.fire();
    if (!this.barred && mayStart()) this.agent.wake("");
  }
}

const wakes = (chip: Chip) => chip.delivery === "wake";
