import assert from "node:assert/strict";
import { execute, isAlive, untilFile, use } from "../harness/commands.js";
import type { Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

export const model: Scenarios = {
  async "a call of an unknown tool is the model's to correct"(editor) {
    await editor.prompt("Go.", use("teleport", {}), { text: "Sorry." });

    assert.match(await editor.lastMessage(), /error: .*teleport/);
  },

  async "the person's and the model's commands share a directory and variables"(editor) {
    await editor.submit("!mkdir -p nested && cd nested && export FIRST=$((6 * 7))nd");
    await editor.chip("check");
    await editor.view.getByText("Commands start in nested").waitFor();

    const show = execute('echo "${PWD##*/} $FIRST $SECOND"', { timeout: "5m" });
    await editor.prompt("Go.", execute("export SECOND=too", { timeout: "5m" }), show, { text: "Done." });

    assert.match(await editor.lastMessage(), /\n\nnested 42nd too\n/);
    await editor.press("New Chat");
    await editor.view.getByText("Commands start in").waitFor({ state: "detached" });
    assert.doesNotMatch(
      (await editor.view.locator("body").textContent()) ?? "",
      /Done\./,
      "not even for a screen reader",
    );
  },

  async "a result goes with the next prompt and not with the one after"(editor) {
    await editor.prompt("Build.", execute(`${untilFile("go")}; echo $((6 * 7))nd`, { run_in_background: true }), {
      text: "Started.",
    });
    await editor.endOfTurn();
    await editor.chip("spinner");
    editor.write("go");
    await editor.chip("check");

    await editor.prompt("And?", { text: "It worked." });
    assert.match(await editor.lastMessage(), /42nd[^]*And\?$/);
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
    await editor.awaitDraft("And?");

    await editor.prompt("And?", { text: "It worked." });
    const { messages } = await editor.endOfTurn();
    assert.match(messages.at(-1) ?? "", /42nd/);
    assert.equal(messages.join().match(/42nd/g)?.length, 1);
    await editor.chips.waitFor({ state: "detached" });
    assert.equal(await editor.transcript.getByText("not sent").count(), 0);
  },

  async "Stop ends the foreground command and the turn"(editor) {
    await editor.prompt("Wait.", execute("echo $$ >stopped.pid; sleep 600", { timeout: "10m" }));
    const pid = await eventually(() => editor.read("stopped.pid"));

    await editor.button("Stop").click();

    await editor.row("sleep 600").getByRole("img", { name: "Cancelled" }).waitFor();
    await editor.endOfTurn();
    assert(!isAlive(pid));
    assert.equal(editor.files.read("requests").length, 1);
    await editor.prompt("And?", { text: "It was stopped." });
    assert.match(await editor.lastMessage(), /was cancelled/);
  },

  async "Stop ends a turn whose model hangs"(editor) {
    await editor.prompt("Think.", { text: "Hmm", hang: true });
    await editor.transcript.getByText("Hmm").waitFor();

    await editor.button("Stop").click();

    await editor.prompt("Again.", { text: "Done." });
    assert.deepEqual((await editor.endOfTurn()).messages.slice(1), ["Think.", "Hmm", "Again."]);
  },

  async "a turn that a reload or a change of chat cut off says so and has Retry, but not one that was stopped"(editor) {
    const cutOff = () => editor.transcript.getByText("turn was cut off");
    await editor.prompt(
      "Tell me all.",
      { text: "First", hang: true },
      { text: "Second", hang: true },
      { text: "Third", hang: true },
    );
    const goAndReturn = async () => {
      await editor.press("New Chat");
      await editor.view.locator(".welcome").waitFor();
      await editor.press("Open Earlier Chat");
      await editor.pick("Tell me all.");
    };
    for (const [word, leave] of [
      ["First", () => editor.reload()],
      ["Second", goAndReturn],
    ] as const) {
      await editor.transcript.getByText(word).waitFor();
      await leave();
      await cutOff().waitFor();
      await editor.button("Retry").click();
    }
    await editor.transcript.getByText("Third").waitFor();

    await editor.button("Stop").click();

    assert.deepEqual((await editor.endOfTurn()).messages.slice(1), ["Tell me all."]);
    await goAndReturn();
    await editor.transcript.getByText("Third").waitFor();
    assert.equal(await cutOff().count(), 0);
  },

  async "Move to background lets the turn go on while the command works"(editor) {
    await editor.prompt("Wait.", execute("sleep 600", { timeout: "10m" }), { text: "I will not wait." });

    await editor.button("Move to background").click();

    assert.match(await editor.lastMessage(), /running in the background/);
    await editor.row("sleep 600 Running").waitFor();
    await editor.chip("spinner");
  },

  async "Stop ends a command that the model went on to wait for, which the card names"(editor) {
    await editor.prompt("Wait.", execute("echo $$ >later.pid; sleep 600", { timeout: "0.2s" }), { text: "It runs." });
    await editor.endOfTurn();
    const wait = use("process_output", { process_id: (await editor.lastTask()).id, wait_timeout: "10m" });
    await editor.prompt("Wait on.", wait);
    await editor.transcript.getByRole("article", { name: "Running call" }).getByText("sleep 600").waitFor();

    await editor.button("Stop").click();

    await editor.chip("cancelled");
    assert(!isAlive(editor.read("later.pid")));
  },

  async "Move to background ends a later wait too, and Stop then spares the command"(editor) {
    await editor.prompt("Wait.", execute("sleep 600", { timeout: "0.2s" }), { text: "It runs." });
    await editor.endOfTurn();
    const wait = use("process_output", { process_id: (await editor.lastTask()).id, wait_timeout: "10m" });
    await editor.prompt("Wait on.", wait, { text: "Hmm", hang: true });

    await editor.button("Move to background").click();
    await editor.transcript.getByText("Hmm").waitFor();
    await editor.button("Stop").click();

    await editor.endOfTurn();
    assert.equal((await editor.lastTask()).status, "working");
  },

  async "a result that comes in the middle of a turn is in that turn's next request"(editor) {
    await editor.submit(`!${untilFile("midway")}; echo $((6 * 7))nd; exit 1`);
    await editor.chip("spinner");
    await editor.prompt("Work.", execute(untilFile("onward"), { timeout: "10m" }), execute("true"), { text: "Seen." });
    await editor.button("Move to background").waitFor();

    editor.write("midway");
    await editor.chip("error");
    editor.write("onward");

    assert.equal((await editor.endOfTurn()).messages.join().match(/42nd/g)?.length, 1);
    assert.match(editor.files.read("requests")[1]?.messages.at(-1) ?? "", /42nd/);
    await editor.transcript.getByRole("article", { name: "Results" }).waitFor();
  },
};
