// Going from one conversation to another.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Client } from "chipd-client";
import * as vscode from "vscode";
import type { Agent } from "./agent.js";
import { ChatStore, emptyChat, type Stored } from "./chatStore.js";
import { titleOf, type Conversation } from "./conversation.js";
import { withoutIcons } from "./plainText.js";
import { folders } from "./settings.js";
import { t } from "./words.js";

/** Where release 0.1 kept its one conversation, in the workspace's state. */
const releasedKey = "conversation";

/** Chats belong to the first folder, as their host does. The workspace's own storage is lost when a folder is added. */
export function storeOf(context: vscode.ExtensionContext): ChatStore {
  const folder = createHash("sha256").update(folders()[0]).digest("hex").slice(0, 32);
  return new ChatStore(join(context.globalStorageUri.fsPath, "chats", folder));
}

export class Chats {
  constructor(
    private readonly client: Client,
    private readonly store: ChatStore,
    private readonly conversation: Conversation,
    private readonly agent: Agent,
  ) {}

  /** Opens the chat that this window starts with. */
  resume(workspaceState: vscode.Memento): void {
    const released = workspaceState.get<Stored>(releasedKey);
    if (released && !this.store.read(released.chatId)) this.conversation.import(released);
    else this.conversation.open(this.store.latest());
    if (!released) return;
    const saved = this.conversation.save();
    if (saved) void workspaceState.update(releasedKey, undefined);
  }

  /** Starts an empty chat. The old one keeps its unsent results, and `pick` goes back to it. */
  async startNew(): Promise<void> {
    await this.switchTo(() => ({ ...emptyChat(), draft: this.conversation.draft }));
  }

  /** Lets the person choose among the folder's other chats. */
  async pick(): Promise<void> {
    const items = [...this.store.list()]
      .filter(({ stored }) => stored.chatId !== this.conversation.chatId && stored.entries.length > 0)
      .map(({ stored, savedAt }) => ({
        chatId: stored.chatId,
        label: withoutIcons(titleOf(stored)) || t("Another chat"),
        description: savedAt.toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" }),
      }));
    const placeHolder = items.length > 0 ? t("Choose a chat to go back to") : t("This folder has no other chat");
    const picked = await vscode.window.showQuickPick(items, { placeHolder });
    if (picked) await this.switchTo(() => this.store.read(picked.chatId));
  }

  /** Ends the turn and opens the chat that `next` gives, unless the person would rather stay with working commands. */
  private async switchTo(next: () => Stored | undefined): Promise<void> {
    const chatId = this.conversation.claim();
    const working = () => this.client.chips.of(chatId).filter((chip) => chip.status === "working");
    const method = working().length > 0 ? await askAboutWorkingCommands() : "task/cancel";
    if (!method) return;
    await Promise.all(working().map(({ taskId }) => this.client.request(method, { taskId })));
    await this.agent.stop();
    if (this.client.state.kind === "running") await this.dismissDelivered();
    this.conversation.open(next());
  }

  /** Takes away the chat's finished chips and their problems, but for results that are still to be sent. */
  private async dismissDelivered(): Promise<void> {
    const { tasks } = await this.client.request("task/list", { chatId: this.conversation.chatId });
    const delivered = tasks.filter(({ id, status, problems }) => {
      const chip = this.client.chips.find(id);
      return status !== "working" && (chip ? !chip.pending : problems);
    });
    await Promise.all(delivered.map(({ id }) => this.client.act({ kind: "dismiss", taskId: id })));
  }
}

type LeavingMethod = "task/cancel" | "task/background";

/** Gives the request to make of each working command, or nothing if the person closes the question. */
async function askAboutWorkingCommands(): Promise<LeavingMethod | undefined> {
  const choices: { title: string; method: LeavingMethod }[] = [
    { title: t("Cancel Them"), method: "task/cancel" },
    { title: t("Keep Them Running"), method: "task/background" },
  ];
  const question = t("This chat has commands that still run.");
  const choice = await vscode.window.showWarningMessage(question, { modal: true }, ...choices);
  return choice?.method;
}
