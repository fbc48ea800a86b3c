import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import type { Locator } from "playwright-core";
import { devServer, execute, untilFile } from "../harness/commands.js";
import { screenshots, type Editor, type Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

const themes = [
  "Dark 2026",
  "Light 2026",
  "Dark Modern",
  "Light Modern",
  "Default High Contrast",
  "Default High Contrast Light",
];

async function violations(editor: Editor): Promise<string[]> {
  const body = editor.view.locator("body");
  const frame = await (await body.elementHandle()).ownerFrame();
  assert(frame);
  await frame.evaluate(axe.source);
  const results = await frame.evaluate<axe.AxeResults>("axe.run(document, { preload: false })");
  assert(results.passes.some((rule) => rule.id === "color-contrast"));
  return results.violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary ?? ""}`),
  );
}

/** Fills the view with a chip in each state and each kind of transcript entry. */
async function showEverything(editor: Editor): Promise<void> {
  const background = (command: string, intent: string) =>
    execute(command, { model_intent: intent, run_in_background: true });
  const calls = [
    background("sleep 600", "Watching files"),
    background("echo 'built in 1.2s'", "Building"),
    background("echo 'cart.ts:12 unused variable'; exit 1", "Linting"),
    background(devServer, "Dev server"),
    background("read -p 'Apply 2 migrations? [y/N] '", "Migrating"),
    background("sleep 600", "Running tests"),
    execute("echo 'no such script'; exit 2", { model_intent: "Deploying" }),
  ];
  await editor.prompt("Hello.", { fail: "The model is offline." });
  await editor.endOfTurn();
  await editor.prompt("Get the shop running.", ...calls, { text: "One more thing.", ...execute("git status") });
  for (let done = 1; done <= calls.length; done++) {
    await editor.button("Allow").click();
    await eventually(async () => (await editor.transcript.locator("summary").count()) === done);
  }
  await editor.button("Cancel: Watching files").click();
  await editor.transcript.locator("summary").last().click();
  for (const icon of ["spinner", "ready", "input", "check", "error", "cancelled"] as const) await editor.chip(icon);
  await editor.button("Allow").waitFor();
  await editor.input.click();
}

/** Presses Shift+Tab until the target has the focus. */
async function tabBackTo(editor: Editor, target: Locator): Promise<void> {
  await target.waitFor();
  for (let presses = 0; presses < 10; presses++) {
    await editor.page.keyboard.press("Shift+Tab");
    if (await hasFocus(target)) return;
  }
  assert.fail("the keyboard does not reach it");
}

const hasFocus = (target: Locator) => target.evaluate((node) => document.hasFocus() && node === document.activeElement);

export const accessibility: Scenarios = {
  async "a command is asked for, approved, cancelled and dismissed by keyboard alone"(editor) {
    const { keyboard } = editor.page;
    editor.files.append("replies", execute("sleep 600", { run_in_background: true }), { text: "Started." });
    await editor.runCommand("View: Show Explorer");
    await editor.runCommand("chipd: Focus on Chat View");
    await eventually(() => hasFocus(editor.input));
    await keyboard.type("Wait.\n");

    await tabBackTo(editor, editor.button("Allow"));
    await keyboard.press("Enter");
    await tabBackTo(editor, (await editor.chip("spinner")).locator(".open"));
    await editor.view.getByRole("tooltip").waitFor();
    await keyboard.press("Escape");
    await editor.view.getByRole("tooltip").waitFor({ state: "hidden" });
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    await editor.chip("cancelled");
    await keyboard.press("Enter");

    await editor.chips.waitFor({ state: "detached" });
    assert(await hasFocus(editor.input));
  },

  async "finishing is announced once"(editor) {
    const announcements = editor.view.getByRole("log").locator("p");
    await editor.submit(`!${untilFile("announce")}`);
    await editor.chip("spinner");
    editor.write("announce");
    const name = await (await editor.chip("check")).locator(".open").getAttribute("aria-label");

    await editor.submit("!exit 9");

    await announcements.getByText("exit 9").waitFor();
    assert.equal((await announcements.allTextContents()).filter((text) => text === name).length, 1);
  },

  async "the spinner rests when motion is to be reduced"(editor) {
    await editor.submit("!sleep 600");
    const icon = (await editor.chip("spinner")).getByRole("img");
    const spins = () => icon.evaluate((node) => node.getAnimations().length > 0);
    assert(await spins(), "it spins at first");

    await editor.page.emulateMedia({ reducedMotion: "reduce" });

    await eventually(async () => !(await spins()));
    await editor.page.emulateMedia({ reducedMotion: null });
  },

  async "axe finds no fault in any chip state or theme"(editor) {
    const found = await violations(editor);
    await showEverything(editor);

    for (const theme of themes) {
      const themed = editor.view.locator(`body[data-vscode-theme-id="${theme}"]`);
      await editor.configure({ "workbench.colorTheme": theme }, themed);
      await editor.page.screenshot({ path: join(screenshots, `${theme.toLowerCase().replaceAll(" ", "-")}.png`) });
      found.push(...(await violations(editor)).map((violation) => `${theme}: ${violation}`));
    }

    assert.deepEqual(found, []);
  },
};
