import type { Client } from "chipd-client";
import * as vscode from "vscode";
import type { Agent } from "./agent.js";
import type { Conversation } from "./conversation.js";
import type { Models } from "./models.js";
import { showError } from "./plainText.js";

/**
 * Starts a turn, once, for each result that the model asked to be woken for. It goes by the chips and not by
 * `chat/wake`, which after a reload may reach a window that has another chat.
 */
export function wakeForResults(
  client: Client,
  conversation: Conversation,
  agent: Agent,
  models: Models,
): vscode.Disposable {
  let tried: string[] = [];
  const waiting = () =>
    client.chips
      .of(conversation.chatId)
      .flatMap((chip) => (chip.delivery === "wake" && chip.pending ? [chip.taskId] : []));
  const isDue = () => !agent.busy && conversation.wakesLeft > 0 && waiting().some((id) => !tried.includes(id));
  const wake = (model: vscode.LanguageModelChat | undefined) => {
    if (!model || !isDue()) return;
    tried = waiting();
    agent.wake(model);
  };
  const check = () => {
    if (isDue()) models.current().then(wake, showError);
  };
  return vscode.Disposable.from(
    client.chips.subscribe(check),
    agent.onDidChange(check),
    vscode.lm.onDidChangeChatModels(check),
  );
}
