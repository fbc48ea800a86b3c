// The guide's code is taken from the page itself.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { withVSCode } from "./vscode.js";

const guide = readFileSync("../guide.md", "utf8");
// VS Code has web views of its own.
const ourView = 'iframe.webview.ready[src*="extensionId=me.my-chips"]';

/** The code block after the comment with this name. */
function block(name: string): string {
  const code = guide.split(`<!-- ${name} -->\n`)[1]?.match(/^```\w+\n([^]*?)```/)?.[1];
  assert.ok(code, `the guide has no block named ${name}`);
  return code;
}

/** Follows the guide in an empty folder, of which only the returned .vsix is left. */
function followGuide(): string {
  const cwd = resolve("../my-chips");
  const env = { ...process.env, npm_config_offline: "true" };
  const run = (script: string) => execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8" });
  mkdirSync(cwd);
  for (const file of ["package.json", "extension.js"]) writeFileSync(join(cwd, file), block(file));
  run(block("install"));
  run(block("package"));
  const types = `--types node,vscode --typeRoots ${resolve("node_modules/@types")}`;
  run(`tsc --noEmit --allowJs --checkJs --strict false --module node16 ${types} extension.js >&2`);
  renameSync(join(cwd, "my-chips.vsix"), `${cwd}.vsix`);
  rmSync(cwd, { recursive: true });
  return `${cwd}.vsix`;
}

/** Opens the view, and types a command into the extension's input box. */
async function runCommand(page: Page, command: string): Promise<void> {
  await page.getByRole("button", { name: "My Chips Section" }).click();
  await page.locator(ourView).waitFor();
  await page.keyboard.press("F1");
  const input = page.locator(".quick-input-box input");
  await input.fill(">Run with Chips");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "Run with Chips" }).first().click();
  await page.locator(".quick-input-message", { hasText: "Command" }).waitFor();
  await input.fill(command);
  await input.press("Enter");
}

await test("an author writes under 40 lines", () => {
  const lines = (block("package.json") + block("extension.js")).trimEnd().split("\n");

  assert.ok(lines.length < 40, `there are ${String(lines.length)}`);
});

await test("the guide's extension shows a chip in VS Code, whose button ends the command", async (t) => {
  const workspace = resolve("../workspace");
  const home = resolve("../home");
  const env = { PATH: process.env.PATH, HOME: home, CHIPD_STATE_DIR: `${home}/state`, CHIPD_SOCKET_DIR: `${home}/run` };
  const chipd = (...args: string[]) => execFileSync("chipd", args, { cwd: workspace, env, encoding: "utf8" });
  mkdirSync(workspace);
  mkdirSync(home);
  t.after(() => chipd("stop", "--all"));
  // npm gave this test the binary and the tools of its own node_modules, which the editor must not see.
  const editorEnv = { ...env, PATH: resolve("../bin") };

  await withVSCode({ vsix: followGuide(), workspace, env: editorEnv }, async (page) => {
    const view = page.frameLocator(ourView).frameLocator("#active-frame");

    await runCommand(
      page,
      "{ command -v go; command -v chipd; } >found; echo $$ >pid; echo working $((6 * 7)); sleep 600",
    );

    const chip = view.locator('.chip[data-icon="spinner"]', { hasText: "working 42" });
    await chip.waitFor();
    assert.equal(readFileSync(join(workspace, "found"), "utf8"), "");
    const pid = Number(readFileSync(join(workspace, "pid"), "utf8"));
    const lookUp = () => execFileSync("ps", ["-p", String(pid)]);
    lookUp();

    await chip.getByRole("button", { name: /^Cancel/ }).click();

    await view.locator('.chip[data-icon="cancelled"]').waitFor();
    assert.throws(lookUp, { status: 1 });

    await page.reload();

    await view
      .locator('.chip[data-icon="cancelled"]')
      .getByRole("button", { name: /^Dismiss/ })
      .click();
    await view.locator(".chip").waitFor({ state: "detached" });
  });
});
