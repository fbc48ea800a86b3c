import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { devServer, execute, untilFile } from "../harness/commands.js";
import { screenshots, type Editor, type Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

/** Has the built-in chat call a tool, from its own screen, and returns the result. */
async function invokeTool(editor: Editor, name: string, input: object): Promise<string> {
  const { page, files } = editor;
  const count = files.read("results").length;
  files.append("inputs", input);
  const chat = page.locator(".interactive-session");
  const editorOfChat = chat.locator(".interactive-input-editor");
  // A view that is still loading may take the focus away.
  await eventually(async () => {
    if ((await editorOfChat.innerText()).includes(name)) return true;
    await editorOfChat.click();
    await page.keyboard.press("ControlOrMeta+A");
    await page.keyboard.insertText(`Use #${name} now`);
    return false;
  });
  await chat.getByRole("button", { name: /^Send/ }).click();
  return eventually(() => files.read("results")[count]);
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

  async "a command that the model waited for at a reload shows as it is, and still reaches the model"(editor) {
    const command = "until [ -e reloaded ]; do sleep 0.1; done; echo $((6 * 7))nd";
    await editor.prompt("Wait.", execute(command, { timeout: "10m" }));
    await editor.chip("spinner");

    await editor.submit("Queued.");
    await editor.transcript.getByText("Queued.").waitFor();

    await editor.reload();
    await editor.row(/Running$/).waitFor();
    await editor.awaitDraft("Queued.");
    editor.write("reloaded");

    await editor.chip("check");
    await editor.prompt("And?", { text: "It worked." });
    assert.match((await editor.endOfTurn()).messages.at(-1) ?? "", /42nd/);
    await editor.row("reloaded").getByRole("img", { name: "Completed" }).waitFor();
  },

  async "a call outlasts Reconnect while it asks and odd settings while it runs, and runs once"(editor) {
    editor.server.askBefore("tee");
    const command = `echo ran | tee -a once.txt; ${untilFile("changed")}; echo $((6 * 7))nd`;
    await editor.prompt("Wait.", execute(command, { timeout: "10m" }), { text: "Done." });
    await editor.approval.waitFor();

    await editor.runCommand("chipd: Reconnect");
    await editor.button("Allow").click();
    await editor.chip("spinner");
    await editor.configure({ "chipd.shell": null, "chipd.keepRunningMinutes": -5, "chipd.loginEnv": true });
    editor.write("changed");

    const { messages } = await editor.endOfTurn();
    assert.match(messages.join(), /exit 0[^]*42nd/);
    assert.equal(messages.join().match(/42nd/g)?.length, 1);
    assert.equal(editor.read("once.txt"), "ran\n");
    await editor.transcript.getByRole("img", { name: "Completed" }).waitFor();
  },

  async "a prompt outlasts a Reconnect that cuts off its first request"(editor) {
    await editor.submit("!true");
    await editor.chip("check");
    await editor.server.signalHost("SIGSTOP");
    try {
      editor.files.append("replies", { text: "Hi." });
      await editor.submit("Hello.");
      const frozen = editor.view.getByRole("alert").getByText("resume or end");
      await frozen.waitFor();
      await Promise.all([frozen.waitFor({ state: "detached" }), editor.runCommand("chipd: Reconnect")]);
      await frozen.waitFor(); // now it is the next connection that says so
    } finally {
      await editor.server.signalHost("SIGCONT");
    }

    assert.match(await editor.lastMessage(), /Hello\.$/);
  },

  async "a frozen host is said, Stop gives the prompt back, and all goes on once it answers"(editor) {
    await editor.submit("!echo $((6 * 7))nd");
    await editor.chip("check");
    await editor.server.signalHost("SIGSTOP");
    try {
      await editor.submit("Hello.");
      await editor.button("Stop").click();
      await editor.awaitDraft("Hello.");
      await editor.view.getByRole("alert").getByText("resume or end").waitFor();
    } finally {
      await editor.server.signalHost("SIGCONT");
    }

    await editor.view.getByRole("alert").waitFor({ state: "detached" });
    await editor.prompt("And?", { text: "It worked." });
    assert.match(await editor.lastMessage(), /42nd[^]*And\?$/);
  },

  async "when the host stops, the extension starts another and the chip says what happened"(editor) {
    await editor.submit("!sleep 600");
    await editor.chip("spinner");

    editor.server.stopHost();

    await (await editor.chip("error")).locator(".badge", { hasText: "interrupted" }).hover({ force: true });
    await editor.view.getByRole("tooltip").getByText("chipd.keepRunningMinutes").waitFor();
    await editor.view.getByRole("alert").waitFor({ state: "detached" });
  },

  async "the panel shows an outside agent's chips, of which a double click only cancels one, and Dismiss asks first"(
    editor,
  ) {
    await editor.runAsAgent("sleep $(echo) 600");

    await editor.statusItem.click();
    const row = editor.panel.getByRole("toolbar", { name: "Another agent" });
    await row.getByRole("button", { name: "Cancel: sleep $(echo) 600" }).dblclick({ delay: 300 });

    await row.getByRole("img", { name: "Cancelled" }).waitFor();
    assert.equal(await row.getByRole("button", { name: /^Run again/ }).count(), 0);
    assert.equal(await editor.chips.count(), 0);
    await editor.runAsAgent(untilFile("owed"));
    editor.write("owed");
    await row.getByRole("button", { name: /^Dismiss: until/ }).click();
    await editor.page.getByRole("dialog").getByText("Another agent has not had this result").waitFor();
    await editor.page.getByRole("dialog").getByRole("button", { name: "Dismiss" }).click();
    await row.getByRole("img", { name: "Completed" }).waitFor({ state: "detached" });
  },

  async "a question out of sight gets a badge and one notification, as does the next, which differs in a digit"(
    editor,
  ) {
    await editor.runCommand("View: Show Explorer");
    await editor.runAsAgent(
      `read -p 'Colour 1? ' colour; echo $colour >colour.txt; ${untilFile("next")}; read -p 'Colour 2? '`,
    );
    const toast = editor.page.locator(".notification-toast", { hasText: "Waiting for input" });
    await toast.waitFor();
    await editor.page.getByRole("tab", { name: /chipd.*Waiting for an answer: 1/ }).waitFor();
    await editor.runAsAgent("true");
    await editor.statusItem.locator(".codicon-check").waitFor();
    assert.equal(await toast.count(), 1);

    await toast.getByRole("link", { name: "Show" }).click();
    await editor.panel.getByRole("button", { name: /^Answer/ }).click();
    await editor.page
      .locator(".quick-input-widget", { hasText: "Colour 1?" })
      .locator("input[type=text]")
      .fill("green");
    await editor.page.keyboard.press("Enter");

    assert.equal(await eventually(() => editor.read("colour.txt")), "green\n");
    await editor.page
      .getByRole("tab", { name: /Waiting for an answer/ })
      .first()
      .waitFor({ state: "detached" });
    await toast.waitFor({ state: "detached" });
    await editor.runCommand("View: Toggle Panel Visibility");
    await editor.page.locator(".part.panel").waitFor({ state: "hidden" });
    editor.write("next");
    await toast.waitFor();
  },

  async "the built-in chat's tools ask first and carry a pending result once"(editor) {
    editor.server.askBefore("echo");
    await editor.runCommand("Chat: Open Chat");
    const panel = await editor.openPanel();
    await panel.getByText("No chat has chips.").waitFor();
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
    await editor.page.screenshot({ path: join(screenshots, "built-in-chat.png") });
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
