import assert from "node:assert/strict";
import { execute } from "../harness/commands.js";
import type { Scenarios } from "../harness/editor.js";

export const providers: Scenarios = {
  async "a slow reply shows as it comes, with a key for Stop, and a second prompt waits its turn"(editor) {
    await editor.prompt("Tell.", { text: "First the rest.", pauseUntil: "spoken" }, { text: "Never ends", hang: true });
    await editor.transcript.getByText("First", { exact: true }).waitFor();
    await editor.submit("Too soon.");
    await editor.transcript.getByRole("article", { name: "Not sent yet" }).getByText("Too soon.").waitFor();
    editor.files.resume("spoken");
    await editor.transcript.getByText("First the rest.").waitFor();
    await editor.transcript.getByText("Never ends").waitFor();

    await editor.input.press("Control+Shift+Backspace");

    assert.deepEqual((await editor.endOfTurn()).messages.slice(1), ["Tell.", "First the rest.", "Too soon."]);
  },

  async "several calls of one reply are answered in order, and its unknown parts go back with them"(editor) {
    const calls = ["echo $((1 + 1))nd", "echo $((1 + 2))rd"].map((command) => ({
      name: "execute",
      input: { command },
    }));

    await editor.prompt("Go.", { thought: "Let me think.", text: "Both.", calls }, { text: "Done." });

    const { messages } = await editor.endOfTurn();
    assert.match(messages.at(-2) ?? "", /^Let me think\.<data>Both\./);
    assert.match(messages.at(-1) ?? "", /2nd[^]*3rd/);
    assert.doesNotMatch((await editor.transcript.textContent()) ?? "", /think|opaque/);
  },

  async "a small model that appears later is named, and keeps the prompts of a long turn"(editor) {
    editor.files.write("models", [{ name: "Small model", maxInputTokens: 8000 }]);
    await editor.input.pressSequentially("x");
    await editor.view.getByRole("option", { name: "Small model" }).waitFor({ state: "attached" });
    await editor.view.getByRole("combobox").selectOption({ label: "Small model" });
    const floods = Array.from({ length: 17 }, () => execute("seq 100000"));
    await editor.prompt("Rename the shop.", ...floods, { text: "To what?" });
    await editor.endOfTurn();

    await editor.prompt("Bazaar.", { text: "Done." });

    const { messages, model } = await editor.endOfTurn();
    assert.equal(model, "Small model");
    assert.match(messages.join(), /Rename the shop\.[^]*To what\?,Bazaar\.$/);
    assert(editor.files.read("requests").every((request) => request.messages.join("").length < 8000 * 2.5));
  },

  async "a prompt for a model that has gone reaches no other"(editor) {
    editor.files.write("models", [{ name: "Passing model", maxInputTokens: 100_000 }]);
    await editor.input.pressSequentially("Hello.");
    await editor.view.getByRole("combobox").selectOption({ label: "Passing model" });
    await editor.input.fill("");
    editor.files.append("models", { name: "Last listed", maxInputTokens: 100_000 });
    await editor.input.fill("Hello.");
    await editor.view.getByRole("option", { name: "Last listed" }).waitFor({ state: "attached" });
    editor.files.write("models", []);

    await editor.input.press("Enter");

    await editor.view.getByRole("option", { name: "Passing model" }).waitFor({ state: "detached" });
    await editor.transcript.getByText("no longer on offer").waitFor();
    assert.deepEqual(editor.files.read("requests"), []);
  },

  async "Retry after an error in mid-answer or an empty reply sends the prompt once"(editor) {
    await editor.prompt(
      "Tell.",
      { text: "Half a", pauseUntil: "cut", fail: "connection reset" },
      {},
      { text: "The whole answer." },
    );
    await editor.transcript.getByText("Half").waitFor();
    editor.files.resume("cut");
    await editor.transcript.getByText("connection reset").waitFor();

    await editor.button("Retry").click();
    await editor.transcript.getByText("reply was empty").waitFor();
    await editor.button("Retry").click();

    assert.deepEqual((await editor.endOfTurn()).messages.slice(1), ["Tell."]);
    assert.deepEqual(await editor.transcript.getByRole("article").allTextContents(), ["Tell.", "The whole answer."]);
  },

  async "a double click on Send or Stop acts once"(editor) {
    editor.files.append("replies", { text: "Hmm", hang: true });
    await editor.input.fill("Think.");

    await editor.button("Send").dblclick({ delay: 150 });
    await editor.transcript.getByText("Hmm").waitFor();
    await editor.input.fill("A draft.");
    await editor.button("Stop").dblclick({ delay: 150 });

    await editor.endOfTurn();
    assert.equal(await editor.input.inputValue(), "A draft.");
  },
};
