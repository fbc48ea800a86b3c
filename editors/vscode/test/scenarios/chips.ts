import assert from "node:assert/strict";
import { execute, isAlive, untilFile } from "../harness/commands.js";
import type { Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

/** Asks a question whose line is drawn anew with another number, and counts the times in a file. */
const countdown = `const { appendFileSync } = require("node:fs");
let left = 900;
function draw() {
  process.stdout.write("\\rGo on in " + left-- + " s? [y/N] ");
  appendFileSync("ticks.txt", ".");
}
draw();
setInterval(draw, 1500);
process.stdin.on("data", (answer) => {
  appendFileSync("answers.txt", answer);
  process.exit();
});
`;

export const chips: Scenarios = {
  async "a !command's chip ticks, goes from spinner to check, and asks no model"(editor) {
    await editor.submit(`!${untilFile("built")}; echo $((6 * 7))nd`);
    await (await editor.chip("spinner")).locator(".elapsed", { hasNotText: /^0s$/ }).waitFor();

    editor.write("built");

    await editor.chip("check");
    await editor.transcript
      .getByRole("group", { name: /^Output/ })
      .getByText("42nd")
      .waitFor();
    assert.deepEqual(editor.files.read("requests"), []);
  },

  async "a failure gets an error chip with its badge and a tooltip"(editor) {
    await editor.submit("!echo $((6 * 7))nd; exit 3");

    const chip = await editor.chip("error");
    assert.equal(await chip.locator(".badge").textContent(), "exit 3");
    await chip.locator(".open").hover();
    await chip.getByRole("tooltip").getByText("42nd").waitFor();
  },

  async "Cancel ends the process"(editor) {
    await editor.submit("!sleep 600 & echo $! >sleep.pid; wait");
    const pid = await eventually(() => editor.read("sleep.pid"));
    assert(isAlive(pid));

    await editor.button(/^Cancel/).click();

    await editor.chip("cancelled");
    assert(!isAlive(pid));
  },

  async "Dismiss removes the chip and its result"(editor) {
    await editor.submit("!echo $((6 * 7))nd");

    await editor.button(/^Dismiss/).click();

    await editor.chips.waitFor({ state: "detached" });
    await editor.prompt("Anything new?", { text: "No." });
    assert.doesNotMatch((await editor.endOfTurn()).messages.join(), /42nd/);
  },

  async "a prompt is answered in the chip's live terminal"(editor) {
    await editor.submit('!printf "Continue? [y/N] "; read answer; echo "got $answer é"');
    const { terminal } = editor;

    await (await editor.chip("input")).locator(".open").click();
    await terminal.getByText("Continue? [y/N]").waitFor();
    await editor.terminalInput.pressSequentially("y\n");

    await editor.chip("check");
    await terminal.getByText("got y é").waitFor();
    await terminal.getByText("The command has ended").waitFor();
    await editor.runCommand("Terminal: Kill All Terminals");
  },

  async "a finished chip's terminal shows its output line by line, with its colours"(editor) {
    await editor.submit("!seq 101 103 $(true); printf '\\033[31mred'");
    const { terminal } = editor;

    await (await editor.chip("check")).locator(".open").click();

    await terminal.getByText("The command has ended").waitFor();
    assert.deepEqual((await terminal.locator("> div").allTextContents()).slice(0, 3), ["101", "102", "103"]);
    await terminal.locator(".xterm-fg-1", { hasText: "red" }).waitFor();
    await editor.page.locator(".single-terminal-tab", { hasText: "seq 101 103 $(true)" }).waitFor();
    await editor.runCommand("Terminal: Kill All Terminals");
  },

  async "a password box opens only when asked for, and the answer reaches only the command"(editor) {
    await editor.submit('!read -s -p "Passphrase: " word; echo "$word" | tee word.txt');
    const box = editor.passwordBox;
    await editor.chip("input");
    await editor.page.keyboard.type("half a sentence");
    assert.equal(await editor.input.inputValue(), "half a sentence");

    await editor.button(/^Answer/).click();
    await box.fill("open sesame");
    await box.press("Enter");

    await editor.chip("check");
    assert.equal(editor.read("word.txt"), "open sesame\n");
    await editor.prompt("Did it work?", { text: "Yes." });
    assert.doesNotMatch((await editor.endOfTurn()).messages.join(), /sesame/);
    assert.doesNotMatch((await editor.view.locator("body").textContent()) ?? "", /sesame/);
  },

  async "the password box names the command, keeps the keyboard when its prompt ends, and sends nothing"(editor) {
    const command = 'read -s -p "Passphrase: " word';
    await editor.prompt("Log in.", execute(command, { model_intent: "Logging in" }), { text: "Your turn." });
    await editor.endOfTurn();
    const box = editor.passwordBox;
    await editor.button(/^Answer/).click();
    await editor.page.locator(".quick-input-title", { hasText: command }).waitFor();
    await box.pressSequentially("open");

    const { id } = await editor.lastTask();
    await editor.asOutsider((client) => client.request("task/cancel", { taskId: id }));

    await editor.page.locator(".quick-input-message", { hasText: "no longer asks" }).waitFor();
    await editor.page.keyboard.type(" sesame");
    assert.equal(await box.inputValue(), "open sesame");
    await editor.page.keyboard.press("Enter");
    await box.waitFor({ state: "hidden" });
  },

  async "the Answer box takes an answer under a countdown, and a menu opens in its terminal"(editor) {
    editor.write("ask.js", countdown);
    await editor.submit("!node ask.js; select colour in red green; do echo $colour >>answers.txt; break; done");
    await editor.button(/^Answer/).dispatchEvent("click");
    const box = editor.page.locator(".quick-input-widget", { hasText: "Go on" }).locator("input");
    await box.fill("yes");
    const seen = editor.read("ticks.txt");
    await eventually(() => editor.read("ticks.txt") !== seen);
    await box.press("Enter");
    await editor.view.getByRole("tooltip", { includeHidden: true }).getByText("#?").waitFor({ state: "attached" });

    await editor.button(/^Answer/).click();

    await editor.terminal.getByText("2) green").waitFor();
    await editor.terminalInput.pressSequentially("2\n");
    await editor.chip("check");
    assert.equal(editor.read("answers.txt"), "yes\ngreen\n");
    await editor.runCommand("Terminal: Kill All Terminals");
  },

  async "a terminal that is opened again types nothing for a program that has turned its reports off"(editor) {
    await editor.submit(`!printf '\\033[?1004h\\033[?1004l'; read -p 'Name? ' name; printf %s "$name" >name.txt`);
    for (const keys of ["", "Ada\n"]) {
      await (await editor.chip("input")).locator(".open").click();
      await editor.terminal.getByText("Name?").waitFor();
      await editor.terminalInput.pressSequentially(keys);
      if (keys) await editor.chip("check");
      await editor.runCommand("Terminal: Kill All Terminals");
      await editor.terminal.waitFor({ state: "detached" });
    }

    assert.equal(editor.read("name.txt"), "Ada");
  },

  async "a bar that was drawn for a wider terminal stays on one line"(editor) {
    await editor.submit(`!for n in 1 2 3; do printf '\\rstep %s %0110d' $n 0; done; sleep 600`);
    const { terminal } = editor;

    await (await editor.chip("spinner")).locator(".open").click();

    await terminal.getByText("step 3").waitFor();
    assert.equal((await terminal.locator("> div").allTextContents()).filter((row) => row.trim()).length, 1);
    await editor.runCommand("Terminal: Kill All Terminals");
  },

  async "of twenty chips those that need attention are in view, and the rest are counted"(editor) {
    const long = "true --a-long-start-that-all-of-these-commands-have-in-common --package packages";
    await editor.submit(`!${long}/first`);
    const { chatId } = await editor.lastTask();
    const commands = ["exit 3", ...Array.from({ length: 17 }, (_, n) => `${long}/number-${n}`), "read answer"];
    await editor.asOutsider(async (client) => {
      for (const command of commands) await client.request("task/start", { chatId, command, background: true });
    });

    await editor.chip("input");
    await editor.chip("error");
    await editor.button("14 more").waitFor();
    assert(await editor.view.locator(".chips").evaluate((list) => list.scrollHeight <= list.clientHeight));
    await editor.chips.getByText("true …number-16").waitFor();
    await editor.view.locator('.chip[data-icon="spinner"]').first().waitFor({ state: "detached" });
    await editor.button("Dismiss all").click();
    await eventually(async () => (await editor.chips.count()) === 1);
  },

  async "markup in commands, output and replies stays text"(editor) {
    const markup = "<img src=x><b>bold</b>";
    await editor.submit(`!echo '${markup}'`);
    assert.equal(await (await editor.chip("check")).locator(".label").textContent(), `echo '${markup}'`);

    await editor.prompt(markup, { text: markup });

    await editor.transcript.getByRole("article", { name: "Model" }).getByText(markup).waitFor();
    assert.equal(await editor.view.locator("img, b").count(), 0);
  },

  async "the view's policy refuses a script that is not its own"(editor) {
    const refused = await editor.view.locator("body").evaluate((body) => {
      body.append(Object.assign(document.createElement("script"), { text: "document.body.dataset.ran = 'yes'" }));
      return body.dataset.ran === undefined;
    });

    assert(refused);
  },
};
