import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import type { FrameLocator, Locator } from "playwright-core";
import { execute, untilFile } from "../harness/commands.js";
import { showEverything } from "../harness/day.js";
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

async function violations(view: FrameLocator): Promise<string[]> {
  const body = view.locator("body");
  const frame = await (await body.elementHandle()).ownerFrame();
  assert(frame);
  await frame.evaluate(axe.source);
  const results = await frame.evaluate<axe.AxeResults>("axe.run(document, { preload: false })");
  assert(results.passes.some((rule) => rule.id === "color-contrast"));
  return results.violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary ?? ""}`),
  );
}

/** Runs in the view: what sticks out of it, or is a word that a line break has cut in two. */
function misfits(element: HTMLElement): string[] {
  const found = [];
  const main = element.shadowRoot ?? element;
  const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    if (node.parentElement?.closest(".unseen, .tooltip, textarea")) continue;
    for (const { 0: word, index } of (node.textContent ?? "").matchAll(/(?<!\S)[a-z]{2,12}(?!\S)/gi)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      if (new Set(Array.from(range.getClientRects(), (box) => box.top)).size > 1) found.push(`broken: ${word}`);
    }
  }
  for (const box of main.querySelectorAll(".transcript, .composer, .chips, .chip, .approval, .controls")) {
    if (box.scrollWidth > box.clientWidth) found.push(`overflows: ${box.className}`);
  }
  return found;
}

/** Presses Shift+Tab until the target has the focus. */
async function tabBackTo(editor: Editor, target: Locator): Promise<void> {
  await target.waitFor();
  for (let presses = 0; presses < 8; presses++) {
    await editor.page.keyboard.press("Shift+Tab");
    if (await hasFocus(target)) return;
  }
  assert.fail("the keyboard does not reach it");
}

/** Runs in the view. */
const fitsShortView = (element: HTMLElement) =>
  innerHeight <= 500 && element.getBoundingClientRect().bottom <= innerHeight;

const hasFocus = (target: Locator) => target.evaluate((node) => document.hasFocus() && node.matches(":focus"));

export const accessibility: Scenarios = {
  async "a command is asked for, approved, cancelled and dismissed by keyboard alone"(editor) {
    editor.server.askBefore("sleep");
    const { keyboard } = editor.page;
    editor.files.append("replies", execute("sleep 600", { run_in_background: true }), { text: "Started." });
    await editor.runCommand("View: Show Explorer");
    await editor.runCommand("chipd: Focus on Chat View");
    await eventually(() => hasFocus(editor.input));
    await keyboard.type("Wait.\n");

    await editor.readApproval();
    await keyboard.press("Control+Enter");
    await editor.endOfTurn();
    await tabBackTo(editor, (await editor.chip("spinner")).locator(".open"));
    await editor.view.getByRole("tooltip").waitFor();
    await keyboard.press("Escape");
    await editor.view.getByRole("tooltip").waitFor({ state: "hidden" });
    await keyboard.press("ArrowRight");
    await keyboard.press("Enter");
    await editor.chip("cancelled");
    await keyboard.press("Enter");

    await editor.chips.waitFor({ state: "detached" });
    assert(await hasFocus(editor.input));
  },

  async "finishing is announced once"(editor) {
    const announcements = editor.view.locator("chipd-chips").getByRole("log").locator("p");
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

  async "a day's conversation fits every width, and axe finds no fault in any chip state or theme"(editor) {
    const found = await violations(editor.view);
    await showEverything(editor);
    await tabBackTo(editor, editor.button("Allow"));
    await editor.input.click();
    await editor.page.setViewportSize({ width: 1100, height: 500 });
    await eventually(() => editor.button("Stop").evaluate(fitsShortView));
    await editor.page.screenshot({ path: join(screenshots, "short.png") });
    await editor.page.setViewportSize({ width: 1100, height: 2200 });
    const panel = await editor.openPanel();
    await panel.getByRole("toolbar").waitFor();

    for (const theme of themes) {
      await editor.configure({ "workbench.colorTheme": theme });
      for (const view of [editor.view, panel]) {
        await view.locator(`body[data-vscode-theme-id="${theme}"]`).waitFor();
        found.push(...(await violations(view)).map((violation) => `${theme}: ${violation}`));
      }
      for (const width of theme.endsWith("2026") ? [175, 600, 300] : [300]) {
        await editor.setViewWidth(width);
        await editor.page.screenshot({
          path: join(screenshots, `${theme.toLowerCase().replaceAll(" ", "-")}-${width}.png`),
        });
        for (const part of await editor.view.locator("main, chipd-chips").all()) {
          found.push(...(await part.evaluate(misfits)).map((misfit) => `${width} px: ${misfit}`));
        }
      }
    }

    assert.deepEqual(found, []);
  },
};
