import type { Chip, Client } from "chipd-client";
import * as vscode from "vscode";
import { codicons } from "./icons.js";

/** How many chips the item's tooltip and accessible name spell out. */
const namedChips = 10;

const iconText = (icon: Chip["icon"]) => `$(${codicons[icon]}${icon === "spinner" ? "~spin" : ""})`;

/** Counts the chips of every chat by kind, stands out while one asks, and opens their panel. */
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
    const asks = chips.some((chip) => chip.icon === "input");
    item.text = ["chipd", ...counts].join("\u2002");
    item.tooltip = new vscode.MarkdownString().appendText(names.join("\n"));
    item.accessibilityInformation = { label: `chipd: ${names.join("; ")}`, role: "button" };
    item.backgroundColor = asks ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  });
  return vscode.Disposable.from(subscription, item);
}
