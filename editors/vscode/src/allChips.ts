// The chips of every chat in the workspace, outside agents' included: a status bar item and the list that it opens.
import type { Chat, Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import type { ChipActions } from "./chipActions.js";
import { actionCodicons, codicons } from "./icons.js";
import { showError, withoutIcons } from "./plainText.js";

type Item = vscode.QuickPickItem & { taskId?: string };

/** How many chips the status bar item's tooltip and accessible name spell out. */
const namedChips = 10;

const iconText = (icon: Chip["icon"]) => `$(${codicons[icon]}${icon === "spinner" ? "~spin" : ""})`;

/** Shows a count for each kind of chip, and nothing while there are none. */
export function createStatusItem(client: Client): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("chips", vscode.StatusBarAlignment.Left);
  item.name = "chipd";
  item.command = "chipd.showChips";
  const subscription = client.chips.subscribe(() => {
    const chips = client.chips.all().flatMap((chat) => chat.chips);
    if (chips.length === 0) return item.hide();
    const counts = (Object.keys(codicons) as Chip["icon"][]).flatMap((icon) => {
      const count = chips.filter((chip) => chip.icon === icon).length;
      return count > 0 ? [`${iconText(icon)} ${count}`] : [];
    });
    const names = chips.slice(-namedChips).map((chip) => chip.ariaLabel);
    item.text = ["chipd", ...counts].join("\u2002");
    item.tooltip = new vscode.MarkdownString().appendText(names.join("\n"));
    item.accessibilityInformation = { label: `chipd: ${names.join("; ")}`, role: "button" };
    item.show();
  });
  return vscode.Disposable.from(subscription, item);
}

/** Opens a live list in which Enter opens a chip and each chip has its button. */
export function showAllChips(client: Client, actions: ChipActions, titleOf: (chat: Chat) => string): void {
  const pick = vscode.window.createQuickPick<Item>();
  pick.title = "Chips";
  pick.keepScrollPosition = true;
  pick.matchOnDescription = true;
  pick.placeholder = "No chat has chips";
  let shown = "";
  const subscription = client.chips.subscribe(() => {
    const items = client.chips.all().flatMap((chat) => chatItems(chat, titleOf(chat)));
    // Replacing the items takes the focus off their buttons, so output alone must not do it.
    if (JSON.stringify(items) === shown) return;
    shown = JSON.stringify(items);
    const active = pick.activeItems[0]?.taskId;
    pick.items = items;
    pick.placeholder = items.length > 0 ? "Select a chip to open it" : "No chat has chips";
    const kept = items.find((item) => active !== undefined && item.taskId === active);
    if (kept) pick.activeItems = [kept];
  });
  pick.onDidAccept(() => {
    const taskId = pick.selectedItems[0]?.taskId;
    pick.hide();
    if (taskId) actions.open(taskId).catch(showError);
  });
  pick.onDidTriggerItemButton(({ item }) => {
    if (item.taskId) actions.act(item.taskId).catch(showError);
  });
  pick.onDidHide(() => {
    subscription.dispose();
    pick.dispose();
  });
  pick.show();
}

function chatItems(chat: Chat, title: string): Item[] {
  const items = chat.chips.map((chip) => ({
    taskId: chip.taskId,
    label: `${iconText(chip.icon)} ${withoutIcons(chip.label)}`,
    description: withoutIcons(chip.description),
    buttons: [{ iconPath: new vscode.ThemeIcon(actionCodicons[chip.action.kind]), tooltip: chip.action.label }],
  }));
  return [{ label: withoutIcons(title), kind: vscode.QuickPickItemKind.Separator }, ...items];
}
