import assert from "node:assert/strict";
import { devServer, execute, isAlive } from "../harness/commands.js";
import type { Editor, Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

const statusItem = (editor: Editor) => editor.page.locator('[id="chipd.chipd.chips"]');

/** Calls a tool as the built-in chat does, confirming it if `confirm`, and returns its result. */
async function invokeTool(editor: Editor, name: string, input: object, confirm = false): Promise<string> {
  const count = editor.files.read("results").length;
  editor.files.append("invocations", { name, input });
  await editor.runCommand("Invoke Scripted Tool");
  if (confirm) await editor.page.getByRole("dialog").getByRole("button", { name: "Yes" }).click();
  return eventually(() => editor.files.read("results")[count]);
}

export const workbench: Scenarios = {
  async "a dev server, a pending result and the conversation survive a window reload"(editor) {
    await editor.prompt("Serve.", execute(devServer, { run_in_background: true }), { text: "It is up." });
    await editor.button("Allow").click();
    await editor.endOfTurn();
    const url = (await editor.button(/^Open http/).getAttribute("title")) ?? "";
    const pid = await (await fetch(url)).text();
    await editor.submit("!echo $((6 * 7))nd");
    await editor.transcript.getByText("42nd").waitFor();

    await editor.reload();

    await editor.chip("ready");
    await editor.transcript.getByText("It is up.").waitFor();
    assert.equal(await (await fetch(url)).text(), pid);
    await editor.prompt("Still there?", { text: "Yes." });
    assert.match((await editor.endOfTurn()).messages.join(), /Serve\.[^]*It is up\.[^]*42nd/);
    await editor.button(/^Cancel/).click();
    await editor.chip("cancelled");
    await assert.rejects(fetch(url));
  },

  async "a command that the model waited for at a reload still reaches it"(editor) {
    const command = "until [ -e reloaded ]; do sleep 0.1; done; echo $((6 * 7))nd";
    await editor.prompt("Wait.", execute(command, { timeout: "10m" }));
    await editor.button("Allow").click();
    await editor.chip("spinner");

    await editor.reload();
    await editor.chip("spinner");
    editor.write("reloaded");

    await editor.chip("check");
    await editor.prompt("And?", { text: "It worked." });
    assert.match((await editor.endOfTurn()).messages.at(-1) ?? "", /42nd/);
  },

  async "when the host stops, the extension starts another and the chip says what happened"(editor) {
    await editor.submit("!sleep 600");
    await editor.chip("spinner");

    editor.server.stopHost();

    await (await editor.chip("error")).locator(".badge", { hasText: "interrupted" }).waitFor();
    await editor.view.getByRole("alert").waitFor({ state: "detached" });
  },

  async "the status bar lists an outside agent's chips and can cancel them"(editor) {
    const command = "sleep $(echo) $(pwd >/dev/null) 600";
    await editor.asOutsider((client) =>
      client.request("tools/call", {
        chatId: "outside",
        chatTitle: "Another agent",
        name: "execute",
        arguments: { command, run_in_background: true },
      }),
    );

    await statusItem(editor).click();
    const row = editor.page.locator(".quick-input-list .monaco-list-row", { hasText: command });
    await row.getByText("Another agent").waitFor();
    await row.hover();
    await row.getByRole("button", { name: "Cancel" }).click();

    await row.getByText("Cancelled").waitFor();
    assert.equal(await editor.chips.count(), 0);
  },

  async "the built-in chat's tools ask first and carry a pending result once"(editor) {
    const input = { command: "echo $((6 * 7))nd; until [ -e seen ]; do sleep 0.1; done", run_in_background: true };
    assert.match(await invokeTool(editor, "chipd_execute", input, true), /"backgrounded":true/);
    editor.write("seen");
    await statusItem(editor).locator(".codicon-check").waitFor();

    assert.match(await invokeTool(editor, "chipd_process_list", {}), /42nd/);
    assert.doesNotMatch(await invokeTool(editor, "chipd_process_list", {}), /42nd/);
    await statusItem(editor).waitFor({ state: "hidden" });
  },

  async "New Chat asks before it ends a working command"(editor) {
    await editor.submit("!echo $$ >closed.pid; sleep 600");
    const pid = await eventually(() => editor.read("closed.pid"));
    await editor.chip("spinner");

    await editor.runCommand("chipd: New Chat");
    await editor.page.getByRole("dialog").getByRole("button", { name: "New Chat" }).click();

    await editor.chips.waitFor({ state: "detached" });
    await eventually(() => !isAlive(pid));
  },

  async "a wrong chipd.path is named, and chipd.autoApprove waives approval"(editor) {
    const trouble = editor.view.getByRole("alert");
    await editor.configure({ "chipd.path": "/no/such/chipd", "chipd.autoApprove": true }, trouble);
    await trouble.getByText("/no/such/chipd could not start").waitFor();
    await editor.page.locator(".notification-toast", { hasText: "/no/such/chipd" }).waitFor();
    await editor.runCommand("Notifications: Clear All Notifications");
    await editor.configure({ "chipd.autoApprove": true }, trouble, "detached");

    await editor.prompt("Count.", execute("echo $((6 * 7))nd"), { text: "Done." });

    assert.match((await editor.endOfTurn()).messages.at(-1) ?? "", /42nd/);
    editor.server.configure({});
    await editor.reload();
  },
};
