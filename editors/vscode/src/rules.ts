// The guard's rules and standing answers, as a list.
import type { Client, Rule } from "chipd-client";
import * as vscode from "vscode";
import { showError, withoutIcons } from "./plainText.js";
import { t } from "./words.js";

/** Lists the rules. Choosing an answer takes it back, and choosing a rule that someone wrote opens its file. */
export async function pickRule(client: Client): Promise<void> {
  const { rules, error } = await client.request("rules/list", {});
  if (error) showError(error);
  const items = rules.toSorted((a, b) => Number(b.removable) - Number(a.removable)).map(itemOf);
  const placeHolder = rules.length > 0 ? t("Choose an answer to take back") : t("You have no standing answer or rule");
  const rule = (await vscode.window.showQuickPick(items, { placeHolder }))?.rule;
  if (rule?.removable) {
    await client.request("rules/remove", { id: rule.id });
    await pickRule(client);
  } else if (rule) {
    await vscode.window.showTextDocument(vscode.Uri.file(rule.file));
  }
}

function itemOf(rule: Rule) {
  const label = `$(${rule.removable ? "trash" : "go-to-file"}) ${withoutIcons(rule.text)}`;
  return { rule, label, detail: withoutIcons(rule.file) || t("Allowed for one chat") };
}
