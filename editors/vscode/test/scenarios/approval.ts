import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execute, use } from "../harness/commands.js";
import type { Scenarios } from "../harness/editor.js";

export const approvals: Scenarios = {
  async "the model has the five tools, and a command that a rule asks for waits for a yes"(editor) {
    await editor.guard("tee");
    const call = execute("echo $((6 * 7))nd | tee approved.txt", { model_intent: "counting", timeout: "5m" });
    await editor.prompt("Count.", call, { text: "It is the answer." });
    await editor.approval.getByText("tee approved.txt").waitFor();
    await editor.approval.getByText("It is risky").waitFor();
    assert.equal(editor.read("approved.txt"), "");

    await editor.button("Allow").click();

    const { messages, tools } = await editor.endOfTurn();
    assert.deepEqual(tools.sort(), ["execute", "process_input", "process_list", "process_output", "process_signal"]);
    assert.match(messages.at(-1) ?? "", /exit 0[^]*\n\n42nd/);
    await editor.transcript.locator("summary", { hasText: "Counting using echo, tee" }).waitFor();
  },

  async "by default a command cannot write outside the project, and where there is a sandbox it does not ask"(editor) {
    await editor.guard();
    const sandboxed = await editor.asOutsider(
      async (client) => {
        await client.request("task/list", {});
        return client.state.kind === "running" && Boolean(client.state.capabilities.sandbox?.length);
      },
      { guard: true },
    );

    await editor.prompt("Go.", execute("echo in >inside.txt; echo out >../outside.txt", { timeout: "5m" }), {
      text: "Oh.",
    });
    if (!sandboxed) await editor.button("Skip").click();

    assert.match(await editor.lastMessage(), sandboxed ? /blocked.*outside\.txt/ : /said no/);
    assert.equal(editor.read("inside.txt"), sandboxed ? "in\n" : "");
    assert(!existsSync(join(editor.server.root, "outside.txt")));
  },

  async "the keys for Allow send a draft, and then allow nothing"(editor) {
    await editor.guard("tee");
    await editor.prompt("Go.", execute("echo yes | tee keys.txt"), { text: "Fine." });
    await editor.approval.waitFor();

    await editor.input.fill("!echo $((6 * 7))nd");
    await editor.input.press("Control+Enter");

    await editor.transcript.getByText("42nd").waitFor();
    assert.equal(editor.read("keys.txt"), "");
    await editor.button("Skip").click();
    assert.match((await editor.endOfTurn()).messages.join(), /said no/);
  },

  async "Always allow is not asked again"(editor) {
    await editor.guard();
    const call = execute("touch always.txt", { needs: ["unsandboxed"], timeout: "5m" });
    await editor.prompt("Twice.", call, call, { text: "Done." });
    await editor.approval.getByText("Beyond the sandbox: unsandboxed").waitFor();

    await editor.button(/^Always allow/).click();

    assert.match(await editor.lastMessage(), /exit 0/);
  },

  async "all of a long command can be read, with its hidden characters, and Skip runs none of it"(editor) {
    await editor.guard("touch");
    const command = [...Array.from({ length: 59 }, (_, n) => `echo ${n}`), "touch skipped.txt # \u202e"].join("\n");
    await editor.prompt("Go.", execute(command), { text: "Fine." });
    await editor.approval.getByText("60 lines").waitFor();
    assert.equal(await editor.approval.locator("pre").textContent(), command.replace("\u202e", "⟨U+202E⟩"));
    await (await editor.chip("input")).locator(".open").hover();
    assert.equal(await editor.chips.locator(".tooltip").evaluate((node) => getComputedStyle(node).display), "none");

    await editor.button("Skip").click();

    assert.match(await editor.lastMessage(), /said no/);
    assert(!existsSync(join(editor.server.workspace, "skipped.txt")));
  },

  async "typing into the person's command asks, and shows the question that it answers"(editor) {
    await editor.guard();
    await editor.submit('!read -p "Drop $((6 * 7)) tables? " answer; echo got $answer');
    await editor.chip("input");
    const input = { process_id: (await editor.lastTask()).id, text: "y\n", wait_timeout: "5m" };
    await editor.prompt("Answer.", use("process_input", input), { text: "Done." });
    await editor.approval.getByText("It asks: Drop 42 tables?").waitFor();

    await editor.button("Allow").click();

    assert.match((await editor.endOfTurn()).messages.join(), /got y/);
  },

  async "the model asks before it stops the person's own command, and Stop withdraws the question"(editor) {
    await editor.guard();
    await editor.submit("!sleep 600");
    await editor.chip("spinner");
    const kill = use("process_signal", { process_id: (await editor.lastTask()).id, signal: "kill" });
    await editor.prompt("Tidy up.", kill);
    await editor.approval.getByText("Let the model stop").waitFor();

    await editor.button("Stop").click();

    await editor.approval.waitFor({ state: "detached" });
    await editor.endOfTurn();
    assert.equal((await editor.lastTask()).phase, "running");
  },

  async "an outside agent's command is approved in the panel"(editor) {
    editor.server.askBefore("tee");
    await editor.runAsAgent("echo yes | tee panel.txt", { guard: true });

    await editor.button("Questions in other chats: 1").click();
    await editor.panel.getByRole("button", { name: "Allow", exact: true }).click();

    await editor.panel.getByRole("img", { name: "Completed" }).waitFor();
    assert.equal(editor.read("panel.txt"), "yes\n");
    await editor.runCommand("Notifications: Clear All Notifications");
  },
};
