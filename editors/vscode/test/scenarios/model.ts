import assert from "node:assert/strict";
import { execute, isAlive, untilFile } from "../harness/commands.js";
import type { Editor, Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

const lastMessage = async (editor: Editor) => (await editor.endOfTurn()).messages.at(-1) ?? "";

export const model: Scenarios = {
  async "the model has the five tools, and its command waits for approval"(editor) {
    const call = execute("echo $((6 * 7))nd | tee approved.txt", { model_intent: "counting" });
    await editor.prompt("Count.", call, { text: "It is the answer." });
    await editor.transcript.getByRole("article", { name: "Approval" }).getByText("tee approved.txt").waitFor();
    assert.equal(editor.read("approved.txt"), "");

    await editor.button("Allow").click();

    const { messages, tools } = await editor.endOfTurn();
    assert.deepEqual(tools.sort(), ["execute", "process_input", "process_list", "process_output", "process_signal"]);
    assert.match(messages.at(-1) ?? "", /"output":"42nd"/);
    await editor.transcript.locator("summary", { hasText: "Counting using echo, tee" }).waitFor();
    await editor.transcript.getByText("It is the answer.").waitFor();
  },

  async "a skipped command does not run, and its hidden characters were spelled out"(editor) {
    await editor.prompt("Go.", execute("echo ran >skipped.txt # \u202e"), { text: "Fine." });
    await editor.transcript.getByText("# \\u{202e}").waitFor();

    await editor.button("Skip").click();

    assert.match(await lastMessage(editor), /did not allow/);
    assert.equal(editor.read("skipped.txt"), "");
  },

  async "typing into a command needs approval too"(editor) {
    await editor.prompt("Ask.", execute("read answer; echo got $answer", { timeout: "10m" }), { text: "It asks." });
    await editor.button("Allow").click();
    const { background_process_id } = JSON.parse(await lastMessage(editor)) as Record<string, string>;
    const input = { process_id: background_process_id, text: "yes\n" };

    await editor.prompt("Answer.", { call: { name: "process_input", input } }, { text: "Done." });
    await editor.transcript.getByText("Type this into process").waitFor();
    await editor.button("Allow").click();

    assert.match(await lastMessage(editor), /got yes/);
  },

  async "a call of an unknown tool is the model's to correct"(editor) {
    await editor.prompt("Go.", { call: { name: "teleport", input: {} } }, { text: "Sorry." });

    assert.match(await lastMessage(editor), /"success":false.*teleport/);
  },

  async "a result goes with the next prompt and not with the one after"(editor) {
    await editor.prompt("Build.", execute(`${untilFile("go")}; echo $((6 * 7))nd`, { run_in_background: true }), {
      text: "Started.",
    });
    await editor.button("Allow").click();
    await editor.endOfTurn();
    await editor.chip("spinner");
    editor.write("go");
    await editor.chip("check");

    await editor.prompt("And?", { text: "It worked." });
    assert.match(await lastMessage(editor), /42nd[^]*And\?$/);
    await editor.chips.waitFor({ state: "detached" });

    await editor.prompt("Thanks.", { text: "Welcome." });
    const { messages } = await editor.endOfTurn();
    assert.equal(messages.at(-1), "Thanks.");
    assert.equal(messages.join().match(/42nd/g)?.length, 1, "the history holds the result once");
  },

  async "a failed send keeps the result and the prompt"(editor) {
    await editor.submit("!echo $((6 * 7))nd");
    await editor.chip("check");

    await editor.prompt("And?", { fail: "out of quota" });
    await editor.transcript.getByText(/not sent.*out of quota/).waitFor();
    await editor.endOfTurn();
    assert.equal(await editor.chips.count(), 1);
    assert.equal(await editor.input.inputValue(), "And?");

    await editor.prompt("And?", { text: "It worked." });
    const { messages } = await editor.endOfTurn();
    assert.match(messages.at(-1) ?? "", /42nd/);
    assert.equal(messages.join().match(/42nd/g)?.length, 1);
    await editor.chips.waitFor({ state: "detached" });
  },

  async "Stop ends the foreground command and the turn"(editor) {
    await editor.prompt("Wait.", execute("echo $$ >stopped.pid; sleep 600", { timeout: "10m" }));
    await editor.button("Allow").click();
    const pid = await eventually(() => editor.read("stopped.pid"));

    await editor.button("Stop").click();

    await editor.transcript.locator("summary", { hasText: "Cancelled echo, sleep" }).waitFor();
    await editor.endOfTurn();
    assert(!isAlive(pid));
    assert.equal(editor.files.read("requests").length, 1);
  },

  async "Stop ends a turn whose model hangs"(editor) {
    await editor.prompt("Think.", { text: "Hmm", hang: true });
    await editor.transcript.getByText("Hmm").waitFor();

    await editor.button("Stop").click();

    await editor.prompt("Again.", { text: "Done." });
    assert.deepEqual((await editor.endOfTurn()).messages.slice(1), ["Think.", "Hmm", "Again."]);
  },

  async "Move to background lets the turn go on while the command works"(editor) {
    await editor.prompt("Wait.", execute("sleep 600", { timeout: "10m" }), { text: "I will not wait." });
    await editor.button("Allow").click();

    await editor.button("Move to background").click();

    assert.match(await lastMessage(editor), /"backgrounded":true/);
    await editor.transcript.locator("summary", { hasText: "Started sleep in the background" }).waitFor();
    await editor.chip("spinner");
  },
};
