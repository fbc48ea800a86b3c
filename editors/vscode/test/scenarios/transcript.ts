import assert from "node:assert/strict";
import { join } from "node:path";
import { execute, untilFile } from "../harness/commands.js";
import type { Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

export const transcript: Scenarios = {
  async "a reply is Markdown with Copy, tables and links, and no images or command links"(editor) {
    const text = [
      "**Two** ways, see [the manual](https://example.com/manual) or [this](command:workbench.action.quit):",
      "| way | time |\n| --- | --: |\n| a &amp; b | 2<br>3 |",
      "- [x] done\n- [ ] open",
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
    assert.equal(await editor.transcript.getByRole("cell").last().innerText(), "2\n3");
    assert.deepEqual(await editor.transcript.getByRole("listitem").allTextContents(), ["☑ done", "☐ open"]);
    assert.equal(await editor.view.locator("img").count(), 0);
  },

  async "a running command's card shows its last lines, also if they start alike or end alike"(editor) {
    const long = "cc ".repeat(50);
    const steps = `echo ${long}a.c; echo OK; ${untilFile("lines")}; echo ${long}b.c; echo OK`;
    const command = `seq 101 120; ${steps}; sleep 600`;
    await editor.prompt("Go.", execute(command, { timeout: "10m" }));
    const output = editor.transcript
      .getByRole("article", { name: "Running call" })
      .getByRole("group", { name: /^Output/ });
    await output.getByText("OK").waitFor();

    editor.write("lines");

    await output.getByText("b.c").waitFor();
    await eventually(async () => (await output.textContent()) === `119\n120\n${long}a.c\nOK\n${long}b.c\nOK`);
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

  async "a file and line in a result opens there, in the file that Problems names"(editor) {
    for (const file of ["src/cart.ts", "web/src/cart.ts", "web/src/(auth)/page.ts", "web/lint.js"]) {
      editor.write(file, `// in ${file}\ntwo\nthree\n`);
    }
    const lines = [
      "src/cart.ts(3,2): error TS2322: too many",
      "src/(auth)/page.ts(2,1): error TS2322: too few",
      join(editor.server.workspace, "web/lint.js"),
      "  2:3  error  It is unused  no-unused-vars",
    ];
    editor.write("report.txt", lines.join("\n") + "\n");
    await editor.submit("!cd web && cat ../report.txt; false");
    await editor.row(/exit 1/).waitFor();

    for (const [name, file, position] of [
      ["src/cart.ts(3,2)", "web/src/cart.ts", "Ln 3, Col 2"],
      ["src/(auth)/page.ts(2,1)", "web/src/(auth)/page.ts", "Ln 2, Col 1"],
      ["2:3", "web/lint.js", "Ln 2, Col 3"],
    ] as const) {
      await editor.transcript.getByRole("link", { name, exact: true }).click();

      await editor.page.locator(".monaco-editor .view-line", { hasText: file }).waitFor();
      await editor.page.getByText(position).waitFor();
    }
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
    await editor.awaitDraft(command);
  },
};
