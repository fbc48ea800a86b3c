import assert from "node:assert/strict";
import { test } from "node:test";
import type { Chip } from "../src/protocol.js";
import { choose, distinctLabels } from "../src/element/choose.js";

const statuses = { spinner: "working", ready: "working", input: "working", check: "completed", error: "failed" };

function chips(...icons: (keyof typeof statuses)[]): Chip[] {
  return icons.map((icon, index) => ({ taskId: String(index), icon, status: statuses[icon] }) as Chip);
}

const ids = (chosen: Chip[]) => chosen.map((chip) => Number(chip.taskId));

function labels(...commands: string[]): string[] {
  const all = commands.map((command, index) => {
    const label = command.length > 60 ? `${command.slice(0, 59)}…` : command;
    return { taskId: String(index), label, tooltip: `${command}\nRunning` } as Chip;
  });
  return [...distinctLabels(all).values()].map(({ text, copy }) => (copy > 1 ? `${text} #${copy}` : text));
}

test("questions, failures and work come before the latest, in their first order", () => {
  assert.deepEqual(ids(choose(chips("spinner", "check", "error", "check", "input", "check"), 4)), [0, 2, 4, 5]);
});

test("no question is left out", () => {
  assert.deepEqual(ids(choose(chips("input", "error", "input", "input"), 2)), [0, 2, 3]);
});

test("a long start that commands share is left out, also where the label was cut", () => {
  const start = "npm run test -- --reporter=verbose --coverage --no-color --workspace packages";

  assert.deepEqual(labels(`${start}/api`, `${start}/web`, "npm test"), ["npm …api", "npm …web", "npm test"]);
});

test("short labels stay, and equal ones are numbered", () => {
  assert.deepEqual(labels("git status", "git stash", "git status"), ["git status", "git stash", "git status #2"]);
});
