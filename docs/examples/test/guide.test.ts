import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

await test("the guide's program shows chips, delivers their results and exits", async () => {
  const main = fileURLToPath(new URL("../src/main.js", import.meta.url));

  const { stdout, stderr } = await promisify(execFile)(process.execPath, [main]);

  const [chips = "", sent = ""] = stdout.split("The model gets:");
  assert.equal(stderr, "");
  for (const chip of [
    "[error] Running the tests: Exited with code 1",
    "[input] Migrating: Waiting for input",
    "[check] Migrating: Completed",
    "[ready] Serving: Ready",
    "[cancelled] Serving: Cancelled",
  ]) {
    assert.ok(chips.includes(chip), `no ${chip} in:\n${chips}`);
  }
  assert.match(sent, /\n1 of 3 tests failed\n[^]*\ngot y\n[^]*\(`Serving`\) was cancelled/);
  assert.match(sent, /\(no chips\)\n$/);
});
