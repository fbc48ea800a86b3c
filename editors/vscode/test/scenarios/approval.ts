import assert from "node:assert/strict";
import { execute, use } from "../harness/commands.js";
import type { Editor, Scenarios } from "../harness/editor.js";

const asking = { "chipd.autoApprove": false };

const approval = (editor: Editor) => editor.view.getByRole("article", { name: "Approval" });

export const approvals: Scenarios = {
  async "the model has the five tools, and its command waits for approval"(editor) {
    await editor.configure(asking);
    const call = execute("echo $((6 * 7))nd | tee approved.txt", { model_intent: "counting" });
    await editor.prompt("Count.", call, { text: "It is the answer." });
    await approval(editor).getByText("tee approved.txt").waitFor();
    assert.equal(editor.read("approved.txt"), "");

    await editor.button("Allow").click();

    const { messages, tools } = await editor.endOfTurn();
    assert.deepEqual(tools.sort(), ["execute", "process_input", "process_list", "process_output", "process_signal"]);
    assert.match(messages.at(-1) ?? "", /"output":"42nd"/);
    await editor.transcript.locator("summary", { hasText: "Counting using echo, tee" }).waitFor();
    await editor.transcript.getByText("It is the answer.").waitFor();
  },

  async "a skipped command does not run, and its hidden characters were spelled out"(editor) {
    await editor.configure(asking);
    await editor.prompt("Go.", execute("echo ran >skipped.txt # \u202e"), { text: "Fine." });
    await approval(editor).getByText("# \\u{202e}").waitFor();

    await editor.button("Skip").click();

    assert.match(await editor.lastMessage(), /did not allow/);
    assert.equal(editor.read("skipped.txt"), "");
  },

  async "typing into a command needs approval too"(editor) {
    await editor.configure(asking);
    await editor.prompt("Ask.", execute("read answer; echo got $answer", { timeout: "10m" }), { text: "It asks." });
    await editor.button("Allow").click();
    const { background_process_id } = JSON.parse(await editor.lastMessage()) as Record<string, string>;
    const input = { process_id: background_process_id, text: "yes\n" };

    await editor.prompt("Answer.", use("process_input", input), { text: "Done." });
    await approval(editor).getByText("Type this into").waitFor();
    await editor.button("Allow").click();

    assert.match(await editor.lastMessage(), /got yes/);
  },

  async "the model asks before it stops the person's own command"(editor) {
    await editor.submit("!sleep 600");
    await editor.chip("spinner");
    const kill = use("process_signal", { process_id: (await editor.lastTask()).id, signal: "kill" });
    await editor.prompt("Tidy up.", kill, { text: "Fine." });
    await approval(editor).getByText("sleep 600").waitFor();

    await editor.button("Skip").click();

    assert.match(await editor.lastMessage(), /did not allow/);
    assert.equal((await editor.lastTask()).status, "working");
  },
};
