import { EventEmitter, once } from "node:events";
import { answer, press, showChips } from "./chips.js";
import { connect, disconnect } from "./connect.js";
import { withResults } from "./send.js";

const chatId = "guide";
const chipd = await connect(process.cwd());

const user = new EventEmitter();
const handled = new Set<string>();
await showChips(chipd, (_chatId, chips) => {
  console.log(chips.map((chip) => `[${chip.icon}] ${chip.label}: ${chip.description}`).join("  ") || "(no chips)");

  // The rest stands in for the user, who answers a question, stops a server and waits.
  for (const chip of chips) {
    if (handled.has(chip.taskId) || (chip.icon !== "input" && chip.icon !== "ready")) continue;
    handled.add(chip.taskId);
    (chip.prompt ? answer(chipd, chip, "y") : press(chipd, chip)).catch(console.error);
  }
  if (chips.every((chip) => chip.action.kind === "dismiss")) user.emit("idle");
});

for (const params of [
  { intent: "Running the tests", command: "echo '1 of 3 tests failed'; exit 1" },
  { intent: "Migrating", command: "printf 'Continue? '; read reply; echo \"got $reply\"" },
  { intent: "Serving", command: "echo listening; sleep 600", readyPattern: "listening" },
]) {
  await Promise.all([once(user, "idle"), chipd.sendRequest("task/start", { chatId, background: true, ...params })]);
}

await withResults(chipd, chatId, (results) => Promise.resolve(console.log(`\nThe model gets:\n\n${results}\n`)));
await disconnect(chipd);
