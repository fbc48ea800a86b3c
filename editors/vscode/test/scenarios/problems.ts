import type { Scenarios } from "../harness/editor.js";

/** Checks `checked.js` now and whenever it changes, and clears the screen between runs as watchers do. */
const watcher = `const { readFileSync, watch } = require("node:fs");
function check() {
  const wrong = readFileSync("checked.js", "utf8").includes("wrong");
  console.log("\\x1bcFile change detected. Starting incremental compilation...");
  if (wrong) console.log("checked.js:1:1: error: it is wrong");
  console.log("Found " + (wrong ? "1 error" : "0 errors") + ". Watching for file changes.");
}
watch("checked.js", check);
check();
`;

export const problems: Scenarios = {
  async "a command's problems are counted on its chip and listed in the Problems panel until it is dismissed"(editor) {
    editor.write("total.c", "one\ntwo\nthree\n");
    await editor.submit("!echo total.c:2:1: error: $((6 * 7)) is too much; echo total.c:3:1: warning: unused; exit 1");

    await editor.button(/^Errors: 1, Warnings: 1/).click();

    const listed = editor.page.locator(".markers-panel").getByText("42 is too much");
    await listed.waitFor();
    await editor.reload();
    await listed.waitFor();
    await editor.button(/^Dismiss/).click();
    await listed.waitFor({ state: "detached" });
  },

  async "a watcher's chip shows whether its last run passed"(editor) {
    editor.write("checked.js", "wrong");
    editor.write("watcher.js", watcher);
    await editor.submit("!node watcher.js");
    await editor.button(/^Errors: 1/).waitFor();

    editor.write("checked.js", "right");

    await editor.button(/^Errors: 1/).waitFor({ state: "detached" });
    await editor.chips.getByRole("img", { name: "Watching, last run passed" }).waitFor();
    await editor.chips.locator(".icon.check").waitFor();
    await editor.row("node watcher.js").locator(".codicon-eye").waitFor();
  },
};
