// Going from one conversation to another.
import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import type { Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import type { Agent } from "./agent.js";
import { ChatStore, emptyChat, isBlank } from "./chatStore.js";
import { titleOf, type Conversation } from "./conversation.js";
import { showError, withoutIcons } from "./plainText.js";
import { firstFolder, folders } from "./settings.js";
import { t } from "./words.js";

/** A folder's chats. They are not in the workspace's own storage, which is lost when a folder is added. */
export function storeOf(context: vscode.ExtensionContext, folder = firstFolder()): ChatStore {
  const name = createHash("sha256").update(folder).digest("hex").slice(0, 32);
  return new ChatStore(join(context.globalStorageUri.fsPath, "chats", name), folder);
}

/** The chats of each of the window's folders. */
export function storesOf(context: vscode.ExtensionContext): ChatStore[] {
  return [
    storeOf(context),
    ...folders()
      .slice(1)
      .map((folder) => storeOf(context, folder)),
  ];
}

export class Chats {
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly client: Client,
    private readonly conversation: Conversation,
    private readonly agent: Agent,
  ) {}

  /** Starts an empty chat, to which the draft moves. The old one keeps its unsent results, and `pick` goes back to it. */
  async startNew(): Promise<void> {
    if (!(await this.leave())) return;
    const { draft } = this.conversation;
    this.conversation.draft = "";
    this.conversation.open(storeOf(this.context), { ...emptyChat(), draft });
  }

  /** Lets the person choose among the other chats of the window's folders. */
  async pick(): Promise<void> {
    const stores = storesOf(this.context);
    const items = stores
      .flatMap((store) => [...store.list()].map((chat) => ({ ...chat, store })))
      .filter(({ stored }) => stored.chatId !== this.conversation.chatId && !isBlank(stored))
      .sort((a, b) => b.savedAt.getTime() - a.savedAt.getTime())
      .map(({ stored, savedAt, store }) => ({
        store,
        chatId: stored.chatId,
        label: withoutIcons(titleOf(stored)) || t("Another chat"),
        description: savedAt.toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" }),
        detail: stores.length > 1 ? withoutIcons(basename(store.folder)) : undefined,
      }));
    const placeHolder = items.length > 0 ? t("Choose a chat to go back to") : t("This folder has no other chat");
    const picked = await vscode.window.showQuickPick(items, { placeHolder });
    if (picked && (await this.leave())) this.conversation.open(picked.store, picked.store.read(picked.chatId));
  }

  /** Ends the turn, unless the person would rather stay with working commands. It does not wait for the server. */
  private async leave(): Promise<boolean> {
    const chatId = this.conversation.claim();
    const working = () => this.client.chips.of(chatId).filter((chip) => chip.status === "working");
    const method = working().length > 0 ? await askAboutWorkingCommands(working()) : "task/cancel";
    if (!method) return false;
    const settled = Promise.allSettled(working().map(({ taskId }) => this.client.request(method, { taskId })));
    await new Promise(setImmediate); // so that those requests are ahead of the one that cancels the turn's call
    await this.agent.endTurn();
    if (this.client.state.kind === "running") settled.then(() => this.dismissDelivered(chatId)).catch(showError);
    return true;
  }

  /** Takes away the chat's finished chips and their problems, but for results that are still to be sent. */
  private async dismissDelivered(chatId: string): Promise<void> {
    const { tasks } = await this.client.request("task/list", { chatId });
    const delivered = tasks.filter(({ id, status, problems }) => {
      const chip = this.client.chips.find(id);
      return status !== "working" && (chip ? !chip.pending : problems);
    });
    await Promise.all(delivered.map(({ id }) => this.client.act({ kind: "dismiss", taskId: id })));
  }
}

const namedCommands = 8;

type LeavingMethod = "task/cancel" | "task/background";

/** Gives the request to make of each working command, or nothing if the person closes the question. */
async function askAboutWorkingCommands(chips: Chip[]): Promise<LeavingMethod | undefined> {
  const choices: { title: string; method: LeavingMethod }[] = [
    { title: t("Keep Them Running"), method: "task/background" }, // the first is what Enter chooses
    { title: t("Stop Them"), method: "task/cancel" },
  ];
  const question = t("This chat has commands that still run.");
  const labels = chips.map(({ label }) => label);
  const detail = (labels.length > namedCommands ? [...labels.slice(0, namedCommands), "…"] : labels).join("\n");
  const choice = await vscode.window.showWarningMessage(question, { modal: true, detail }, ...choices);
  return choice?.method;
}
