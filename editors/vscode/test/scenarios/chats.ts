import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import released from "../fixtures/conversation-0.1.json" with { type: "json" };
import { startAgent } from "../harness/agent.js";
import { execute, isAlive } from "../harness/commands.js";
import type { Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

/** Runs in a page: makes this the extension's state in each workspace that the browser has. */
async function writeWorkspaceState(state: string): Promise<void> {
  for (const { name = "" } of await indexedDB.databases()) {
    if (!name.startsWith("vscode-web-state-db-") || name.includes("global")) continue;
    const opening = indexedDB.open(name);
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction("ItemTable", "readwrite");
    transaction.objectStore("ItemTable").put(state, "chipd.chipd");
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    opening.result.close();
  }
}

export const chats: Scenarios = {
  async "New Chat can be undone, with the unsent result"(editor) {
    await editor.prompt("Remember me.", { text: "I will." });
    await editor.endOfTurn();
    await editor.submit("!echo $((6 * 7))nd");
    await editor.chip("check");
    await editor.press("New Chat");
    await editor.view.locator(".welcome").waitFor();

    await editor.press("Open Earlier Chat");
    await editor.pick("Remember me.");

    await editor.chip("check");
    await editor.prompt("And?", { text: "It worked." });
    assert.match((await editor.endOfTurn()).messages.join(), /Remember me\.[^]*42nd/);
  },

  async "a prompt that awaits its first word moves to a new chat, and stays there as a draft"(editor) {
    await editor.prompt("An earlier chat.", { text: "Yes." }, { silentUntil: "never" });
    await editor.button("Send").waitFor();
    await editor.submit("A long prompt.");
    await editor.awaitDraft("");
    await eventually(() => editor.files.read("requests")[1]);

    await editor.press("New Chat");
    await editor.view.locator(".welcome").waitFor();
    await editor.awaitDraft("A long prompt.");
    await editor.press("Open Earlier Chat");
    await editor.pick("An earlier chat.");
    await editor.awaitDraft("");
    await editor.press("Open Earlier Chat");
    await editor.pick("A long prompt.");

    await editor.awaitDraft("A long prompt.");
  },

  async "New Chat asks before it ends a working command"(editor) {
    await editor.submit("!echo $$ >closed.pid; sleep 600");
    const pid = await eventually(() => editor.read("closed.pid"));
    await editor.chip("spinner");

    await editor.press("New Chat");
    const dialog = editor.page.getByRole("dialog");
    await dialog.getByText("sleep 600").waitFor();
    assert.equal(await dialog.locator(".monaco-button:not(.secondary)").innerText(), "Keep Them Running");
    await dialog.getByRole("button", { name: "Stop Them" }).click();

    await editor.chips.waitFor({ state: "detached" });
    assert(!isAlive(pid));
  },

  async "two windows keep a conversation each, and New Chat in one spares the other's commands"(editor) {
    await editor.prompt("From the first.", { text: "One." }, { text: "Two." });
    await editor.submit("!sleep 600");
    await editor.chip("spinner");
    const second = await editor.openSecondWindow();
    try {
      await second.submit("From the second.");
      await second.transcript.getByText("Two.").waitFor();

      await second.reload();
      await second.transcript.getByText("Two.").waitFor();
      await second.runCommand("chipd: New Chat");
      await second.view.locator(".welcome").waitFor();
      await editor.reload();

      await editor.transcript.getByText("One.").waitFor();
      await editor.chip("spinner");
    } finally {
      await second.page.close();
    }
  },

  async "without a folder the chat says so, and runs no command"(editor) {
    const precious = join(editor.server.home, "build/precious");
    editor.write(precious, "kept");
    await editor.openWith({ ew: "true" });
    await editor.view.getByRole("alert").getByText("No folder is open").waitFor();

    await editor.prompt("Clean up.", execute("rm -r build"), { text: "I cannot." });
    assert.match(await editor.lastMessage(), /^error: No folder is open/);
    await editor.submit("!rm -r build");
    await editor.transcript.getByRole("article", { name: "Error" }).getByText("No folder is open").waitFor();

    assert.equal(editor.read(precious), "kept");
    await editor.open();
  },

  async "the chips of an agent that started in a subfolder before the editor show, and can be cancelled"(editor) {
    const folder = join(editor.server.workspace, "web");
    mkdirSync(folder, { recursive: true });
    await editor.close();
    editor.server.stopHost();
    const stopAgent = await startAgent(editor.server, folder, "sleep 602");
    try {
      await editor.open();

      const panel = await editor.openPanel();
      await panel.getByRole("button", { name: "Cancel: sleep 602" }).click();

      await panel.getByRole("img", { name: "Cancelled" }).waitFor();
    } finally {
      await stopAgent();
    }
  },

  async "the conversation that release 0.1 saved opens whole"(editor) {
    await editor.close();
    await editor.page.evaluate(writeWorkspaceState, JSON.stringify({ conversation: released }));

    await editor.open();

    await editor.row("Skipped: ./deploy").waitFor();
    await editor.transcript
      .getByRole("group", { name: /^Output/ })
      .getByText("42nd")
      .waitFor();
    assert.equal(await editor.transcript.locator(".entries > *").count(), released.entries.length);
    await editor.prompt("Still there?", { text: "Yes." });
    assert.match((await editor.endOfTurn()).messages.join(), /42nd[^]*Count the files[^]*There are 3 files[^]*Deploy/);
  },

  // This comes last, as the earlier extension hosts stay for five minutes and would restart a stopped host.
  async "a window that is reloaded or opened anew after it lost its connection has its conversation and chips"(editor) {
    await editor.prompt("Remember me.", { text: "I will." });
    await editor.endOfTurn();
    await editor.submit("!sleep 600");
    await editor.chip("spinner");

    for (const comeBack of [() => editor.reload(), () => editor.reopenTab()]) {
      await editor.page.evaluate(() => void (WebSocket.prototype.send = () => undefined));
      await comeBack();

      await editor.transcript.getByText("I will.").waitFor();
      await editor.chip("spinner");
    }
  },
};
