import { devServer, execute, untilFile } from "./commands.js";
import type { Editor } from "./editor.js";

const failingTest = `const { test } = require("node:test");
const assert = require("node:assert");
test("the cart adds up", () => assert.equal(0.1 + 0.2, 0.3));
`;

const explanation = `## Why the total is wrong

The sum in \`cart.test.js:3\` is a **floating-point** number, so it is never exactly 0.3. There are two fixes:

1. Count in cents, as [the guide](https://example.com/money) advises.
2. Round before comparing:
   - in the test
   - or in \`total()\`

| approach | exact | lines changed |
| --- | :-: | --: |
| Count in cents | yes | 14 |
| Round when comparing | no | 1 |

\`\`\`js
const total = (items) => items.reduce((sum, item) => sum + item.cents, 0);
\`\`\`

> Stored prices need a migration too.`;

const pricing = `cat >pricing.js <<'END'
exports.total = (items) => items.reduce((sum, item) => sum + item.price, 0);
exports.withTax = (price) => price * 1.19;
END`;

/** Turns with several calls, a result that wakes the model, and a stopped command. */
async function workOnPrices(editor: Editor): Promise<void> {
  const move = execute(pricing, { model_intent: "Moving the sums into one file", timeout: "5m" });
  const search = execute("grep -Hn price pricing.js", { model_intent: "Searching for prices", timeout: "5m" });
  const found = { text: "Only `pricing.js:1` and `pricing.js:2` do sums with prices now." };
  await editor.prompt("Where else do we add prices?\nKeep them together, please.", move, search, found);
  await editor.endOfTurn();
  await editor.row("Searching for prices").locator("summary").click();

  const background = { model_intent: "Checking the syntax", run_in_background: true, wake_on_exit: true };
  const check = execute(`${untilFile("checked")}; node --check pricing.js`, background);
  await editor.prompt("Check it, and tell me.", check, { text: "I will say when it is done." });
  await editor.endOfTurn();
  editor.files.append("replies", { text: "The syntax is fine." });
  editor.write("checked");
  await editor.endOfTurn();

  await editor.prompt("Run the slow suite.", execute("echo 1 of 400; sleep 600", { timeout: "10m" }));
  await editor.transcript.getByText("1 of 400", { exact: true }).waitFor();
  await editor.button("Stop").click();
  await editor.endOfTurn();
}

/** Fills the view with a conversation that has each kind of entry, a chip in each state, and a question. */
export async function showEverything(editor: Editor): Promise<void> {
  editor.write("cart.test.js", failingTest);
  await editor.prompt("Hello.", { fail: "The model is offline." });
  await editor.endOfTurn();
  const test = execute("node --test cart.test.js", { model_intent: "Running the tests", timeout: "5m" });
  await editor.prompt("The cart's total is off by a cent. Find out why.", test, { text: explanation });
  await editor.endOfTurn();
  await editor.transcript.locator("summary").click();
  await workOnPrices(editor);
  await editor.submit("!echo built in 1.2s; sleep 600");
  await editor.chip("spinner");
  const { chatId } = await editor.lastTask();
  const install = execute("npm install dinero.js", { model_intent: "Installing a money library" });
  await editor.prompt("Count in cents, then.", { text: "A library does that best.", ...install });
  await editor.button("Allow").waitFor();

  const commands = {
    Building: "echo 'built in 1.2s'",
    Linting: "echo 'cart.test.js:2:7: error: unused variable'; exit 1",
    "Dev server": devServer,
    Migrating: "read -p 'Apply 2 migrations? [y/N] '",
    "Watching files": "sleep 600",
  };
  await editor.asOutsider(async (client) => {
    for (const [intent, command] of Object.entries(commands)) {
      await client.request("task/start", { chatId, command, intent, background: true });
    }
  });
  await editor.button("5 more").click();
  await editor.button("Cancel: Watching files").click();
  for (const icon of ["spinner", "ready", "input", "check", "error", "cancelled"] as const) await editor.chip(icon);
  await editor.input.click();
}
