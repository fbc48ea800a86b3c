import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { Client, type Row, type Tool } from "chipd-client";
import { Agent, type Message, type Model } from "../src/agent.js";

type Step = (history: Message[], tools: Tool[]) => Awaited<ReturnType<Model>>;

const say = (text: string) => ({ text, calls: [] });
const use = (name: string, args: object) => ({ text: "", calls: [{ id: "call", name, arguments: args }] });
const lastText = (history: Message[]) => history.at(-1)?.text ?? "";
const lastProcess = (history: Message[]) => /process_id (\w+)/.exec(lastText(history))?.[1];
const gate = "until [ -e go ]; do sleep 0.02; done";

/** Starts a server, and an agent whose model takes exactly the steps of the script. */
async function setUp(t: TestContext, script: Step[]) {
  const workspace = await mkdtemp(join(tmpdir(), "chipd-example-"));
  const initializationOptions = { wake: true, killGraceMs: 60_000 };
  const chipd = new Client({
    workspace,
    args: ["serve", "--state-dir", join(workspace, "state")],
    initializationOptions,
  });
  t.after(async () => {
    await chipd.close();
    await rm(workspace, { recursive: true });
    assert.equal(script.length, 0, "steps of the script are left");
  });
  const model: Model = (history, tools) => {
    const step = script.shift();
    assert.ok(step, `the model was asked once too often, with: ${lastText(history)}`);
    return Promise.resolve(step(history, tools));
  };
  const rows: Row[] = [];
  const agent = new Agent(chipd, "chat", model, (row) => rows.push(row));
  const chipShows = (icon: string) =>
    new Promise<void>((resolve) => {
      chipd.chips.subscribe(({ chips }) => {
        if (chips.some((chip) => chip.icon === icon)) resolve();
      });
    });
  return { chipd, agent, rows, chipShows, openGate: () => writeFile(join(workspace, "go"), "") };
}

await test("the model corrects its mistakes, answers a question and stops a server", async (t) => {
  let server: unknown, asking: unknown;
  const { agent, rows } = await setUp(t, [
    (_history, tools) => {
      assert.equal(tools.length, 5);
      return use("shell", { command: "ls" });
    },
    (history) => {
      assert.match(lastText(history), /must be one of execute/);
      return use("execute", { cmd: "ls" });
    },
    (history) => {
      assert.match(lastText(history), /^error: command is missing/);
      const args = { command: "echo up; sleep 600", run_in_background: true, ready_pattern: "up" };
      return use("execute", { ...args, model_intent: "Serving" });
    },
    (history) => {
      server = lastProcess(history);
      return use("execute", { command: "read -p 'Sure? ' a; echo got $a", timeout: "1m" });
    },
    (history) => {
      assert.match(lastText(history), /^waiting for input[^]*\n\nSure\?/);
      asking = lastProcess(history);
      return use("process_input", { process_id: asking, text: "y\n" });
    },
    () => use("process_output", { process_id: asking, wait_timeout: "1m" }),
    (history) => {
      assert.match(lastText(history), /^exit 0/);
      assert.ok(history.some((message) => message.text.includes("got y")));
      return use("process_signal", { process_id: server, signal: "terminate" });
    },
    (history) => {
      assert.match(lastText(history), /^stopped/);
      return say("Done.");
    },
  ]);

  assert.equal(await agent.turn("Go"), "Done.");

  assert.deepEqual(
    rows.map((row) => row.label),
    [
      "Failed to call execute",
      "Serving in the background using echo, sleep",
      "Still running read, echo",
      "Typed into read -p 'Sure? ' a; echo got $a",
      "Checked read -p 'Sure? ' a; echo got $a",
      "Signalled echo up; sleep 600",
    ],
  );
});

await test("a result survives a failed send, and reaches the model once", async (t) => {
  const results = (history: Message[]) => history.filter((message) => message.text.includes("\n42 failed\n")).length;
  const { agent, chipShows, openGate } = await setUp(t, [
    () => use("execute", { command: `${gate}; echo $((6 * 7)) failed; exit 1`, timeout: "10ms" }),
    () => say("Still running."),
    () => {
      throw new Error("overloaded");
    },
    (history) => say(String(results(history))),
    (history) => say(String(results(history))),
  ]);
  await agent.turn("Run the tests");
  await openGate();
  await chipShows("error");

  await assert.rejects(agent.turn("Well?"), /overloaded/);

  assert.equal(await agent.turn("Well?"), "1");
  assert.equal(await agent.turn("Thanks"), "1");
});

await test("a wake starts a turn with the result", async (t) => {
  const { chipd, agent, openGate } = await setUp(t, [
    () => use("execute", { command: `${gate}; echo built $((6 * 7))`, run_in_background: true, wake_on_exit: true }),
    () => say("I will tell you."),
    (history) => say(lastText(history)),
  ]);
  const woken = new Promise<string>((show, showError) => {
    chipd.onNotification("chat/wake", () => {
      agent.turn().then(show, showError);
    });
  });
  await agent.turn("Build it");

  await openGate();

  assert.match(await woken, /\nbuilt 42\n/);
  assert.equal(await agent.turn(), "", "a wake with nothing new does not call the model");
});

await test("stopping a turn cancels its foreground command", async (t) => {
  const { agent, rows, chipShows } = await setUp(t, [() => use("execute", { command: "sleep 600", timeout: "10m" })]);
  const stop = new AbortController();
  const turn = agent.turn("Wait", stop.signal);
  await chipShows("spinner");

  stop.abort();

  await turn;
  assert.deepEqual(
    rows.map((row) => row.label),
    ["Cancelled sleep"],
  );
});
