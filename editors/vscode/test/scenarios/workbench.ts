import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { devServer, execute } from "../harness/commands.js";
import type { Editor, Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

/** Calls a tool as the built-in chat does, and returns its result. */
async function invokeTool(editor: Editor, name: string, input: object): Promise<string> {
  const count = editor.files.read("results").length;
  editor.files.append("invocations", { name, input });
  await editor.runCommand("Invoke Scripted Tool");
  return eventually(() => editor.files.read("results")[count]);
}

export const workbench: Scenarios = {
  async "a dev server, a pending result and the conversation survive a window reload"(editor) {
    await editor.prompt("Serve.", execute(devServer, { run_in_background: true }), { text: "It is up." });
    await editor.endOfTurn();
    const url = (await editor.button(/^Open http/).getAttribute("title"))?.replace("Open ", "") ?? "";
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

    await (await editor.chip("error")).locator(".badge", { hasText: "interrupted" }).hover({ force: true });
    await editor.view.getByRole("tooltip").getByText("chipd.keepRunningMinutes").waitFor();
    await editor.view.getByRole("alert").waitFor({ state: "detached" });
  },

  async "the panel shows an outside agent's chips, and a double click on Cancel only cancels"(editor) {
    await editor.runAsAgent("sleep $(echo) 600");

    await editor.statusItem.click();
    const row = editor.panel.getByRole("toolbar", { name: "Another agent" });
    await row.getByRole("button", { name: "Cancel: sleep $(echo) 600" }).dblclick({ delay: 300 });

    await row.getByRole("img", { name: "Cancelled" }).waitFor();
    await row.getByRole("button", { name: /^Run again/ }).click();
    await row.getByRole("img", { name: "Running" }).waitFor();
    assert.equal(await row.getByRole("listitem").count(), 2);
    assert.equal(await editor.chips.count(), 0);
  },

  async "a question out of sight gets a badge and one notification, and is answered in the panel"(editor) {
    await editor.runCommand("View: Show Explorer");
    await editor.runAsAgent("read -p 'Colour? ' colour; echo $colour >colour.txt");
    const toast = editor.page.locator(".notification-toast", { hasText: "Waiting for input" });
    await toast.waitFor();
    await editor.page.getByRole("tab", { name: /chipd.*Waiting for an answer: 1/ }).waitFor();
    await editor.runAsAgent("true");
    await editor.statusItem.locator(".codicon-check").waitFor();
    assert.equal(await toast.count(), 1);

    await toast.getByRole("button", { name: "Show" }).click();
    await editor.panel.getByRole("button", { name: /^Answer/ }).click();
    await editor.page.locator(".quick-input-widget", { hasText: "Colour?" }).locator("input[type=text]").fill("green");
    await editor.page.keyboard.press("Enter");

    assert.equal(await eventually(() => editor.read("colour.txt")), "green\n");
    await editor.page
      .getByRole("tab", { name: /Waiting for an answer/ })
      .first()
      .waitFor({ state: "detached" });
  },

  async "the built-in chat's tools ask first and carry a pending result once"(editor) {
    await editor.guard("echo");
    const panel = await editor.openPanel();
    const input = { command: "echo $((6 * 7))nd; until [ -e seen ]; do sleep 0.1; done", run_in_background: true };
    const [started] = await Promise.all([
      invokeTool(editor, "chipd_execute", input),
      panel.getByRole("button", { name: "Allow", exact: true }).click(),
    ]);
    assert.match(started, /running in the background/);
    editor.write("seen");
    await editor.statusItem.locator(".codicon-check").waitFor();

    assert.match(await invokeTool(editor, "chipd_process_list", {}), /42nd/);
    assert.doesNotMatch(await invokeTool(editor, "chipd_process_list", {}), /42nd/);
    await editor.statusItem.waitFor({ state: "hidden" });
  },

  async "a wrong chipd.path is named, and commands outlive it"(editor) {
    await editor.submit("!sleep 600");
    await editor.chip("spinner");

    await editor.configure({ "chipd.path": "/no/such/chipd" });

    await editor.view
      .getByRole("alert")
      .getByText(/no\/such\/chipd could not start[^]*setting chipd\.path/)
      .waitFor();
    await editor.page.locator(".notification-toast", { hasText: "/no/such/chipd" }).waitFor();
    await editor.runCommand("Notifications: Clear All Notifications");
    await editor.configure({});
    await editor.chip("spinner");
    const processes = execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" }).split("\n");
    assert.ok(processes.some((line) => line.startsWith(editor.server.binary) && line.includes("15m")));
  },
};
