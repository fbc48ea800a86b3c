import assert from "node:assert/strict";
import { execute, untilFile } from "../harness/commands.js";
import type { Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

export const transcript: Scenarios = {
  async "a reply is Markdown with Copy, tables and links, and no images or command links"(editor) {
    const text = [
      "**Two** ways, see [the manual](https://example.com/manual) or [this](command:workbench.action.quit):",
      "| way | time |\n| --- | --: |\n| a &amp; b | 2 |",
      "```sh\necho '<b>'\n```",
      "![a chart](https://example.com/chart.png)",
    ].join("\n\n");
    await editor.prompt("How?", { text });
    await editor.endOfTurn();

    await editor.button("Copy").click();

    await eventually(async () => (await editor.page.evaluate(() => navigator.clipboard.readText())) === "echo '<b>'");
    await editor.transcript.getByRole("cell", { name: "a & b" }).waitFor();
    assert.equal(await editor.transcript.locator("strong").textContent(), "Two");
    assert.deepEqual(await editor.transcript.getByRole("link").allTextContents(), ["the manual", "a chart"]);
    assert.equal(await editor.view.locator("img").count(), 0);
  },

  async "a running command's card shows its last lines"(editor) {
    const command = `seq 101 120; ${untilFile("lines")}; echo $((6 * 7))nd; sleep 600`;
    await editor.prompt("Go.", execute(command, { timeout: "10m" }));
    const output = editor.transcript
      .getByRole("article", { name: "Running call" })
      .getByRole("group", { name: /^Output/ });
    await output.getByText("120").waitFor();

    editor.write("lines");

    await output.getByText("42nd").waitFor();
    assert.equal(await output.textContent(), "116\n117\n118\n119\n120\n42nd");
    await editor.button("Stop").click();
  },

  async "after the next prompt a background failure's row has its outcome, its output and its log"(editor) {
    const command = `${untilFile("fail")}; seq 20000; echo $((6 * 7))nd; exit 4`;
    await editor.prompt("Test.", execute(command, { run_in_background: true, model_intent: "Testing" }), {
      text: "On it.",
    });
    await editor.endOfTurn();
    editor.write("fail");
    await editor.chip("error");
    await editor.prompt("And?", { text: "It failed." });
    await editor.chips.waitFor({ state: "detached" });

    const row = editor.row(/Testing exit 4/);
    await row.getByRole("img", { name: "Failed" }).click();

    await row
      .getByRole("group", { name: /^Output/ })
      .getByText("42nd")
      .waitFor();
    await row.getByRole("button", { name: "Open log" }).click();
    await editor.page.locator(".monaco-editor .view-line", { hasText: "42nd" }).waitFor();
    await editor.page.locator(".monaco-editor .line-numbers", { hasText: "20001" }).waitFor();
  },

  async "a file and line in a result opens there"(editor) {
    editor.write("cart.txt", "one\ntwo\nthree\n");
    await editor.submit("!echo cart.txt:$((1 + 2)):2: too many");

    await editor.transcript.getByRole("link", { name: "cart.txt:3:2" }).click();

    await editor.page.getByRole("tab", { name: "cart.txt" }).waitFor();
    await editor.page.getByText("Ln 3, Col 2").waitFor();
  },

  async "a finished chip or row runs again, and Up recalls the command"(editor) {
    const command = "!echo run >>runs.txt; exit 4";
    await editor.submit(command);
    await editor.row(/exit 4 exit 4/).waitFor();

    await editor.button(/^Run again: /).click();
    await editor
      .row(/exit 4 exit 4/)
      .nth(1)
      .locator("summary")
      .click();
    await editor.button("Run again").click();

    await editor
      .row(/exit 4 exit 4/)
      .nth(2)
      .waitFor();
    assert.equal(editor.read("runs.txt"), "run\nrun\nrun\n");
    await eventually(async () => (await editor.chips.count()) === 1);
    await editor.input.press("ArrowUp");
    await eventually(async () => (await editor.input.inputValue()) === command);
  },
};
