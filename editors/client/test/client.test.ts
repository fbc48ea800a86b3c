import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { DisconnectedError, errorCodes, protocolVersion, type Chat } from "../src/index.js";
import { awaitChips, awaitState, chatId, crash, finish, start, startClient, startSharing } from "./harness.js";

test("requests made while the server starts keep their order", async (t) => {
  const { client } = await startClient(t);

  const [report] = await Promise.all([
    client.request("task/start", { chatId, taskId: "t", command: "sleep 600", waitMs: 60_000 }),
    client.request("task/cancel", { taskId: "t" }),
  ]);

  assert.equal(report.task.status, "cancelled");
});

test("a refusal carries the server's code and message", async (t) => {
  const { client } = await startClient(t);

  await assert.rejects(client.request("task/cancel", { taskId: "nope" }), {
    code: errorCodes.noSuchTask,
    message: /nope/,
  });
});

test("a subscriber gets the chips so far and every change until it leaves", async (t) => {
  const { client } = await startClient(t);
  const taskId = await start(client, "sleep 600");
  const seen: Chat[] = [];

  const subscription = client.chips.subscribe((chat) => seen.push(chat));
  assert.equal(seen[0]?.chips[0]?.icon, "spinner");
  await client.request("task/cancel", { taskId });
  subscription.dispose();
  await client.request("chips/dismiss", { taskId });

  assert.equal(seen.at(-1)?.chips[0]?.icon, "cancelled");
  assert.deepEqual(client.chips.all(), []);
});

test("aborting a foreground start cancels its task", async (t) => {
  const { client } = await startClient(t);
  const abort = new AbortController();
  const reply = client.request("task/start", { chatId, command: "sleep 600", waitMs: 60_000 }, abort.signal);
  await client.request("task/list", {});

  abort.abort();

  assert.equal((await reply).task.status, "cancelled");
});

test("a request aborted before it leaves runs nothing", async (t) => {
  const { client } = await startClient(t);

  await assert.rejects(client.request("task/start", { chatId, command: "true" }, AbortSignal.abort()), {
    name: "AbortError",
  });

  assert.deepEqual(await client.request("task/list", {}), { tasks: [] });
});

test("after a crash the chips are listed again, though revisions start anew", async (t) => {
  const { client } = await startClient(t);
  for (let i = 0; i < 5; i++) await client.request("chips/dismiss", { taskId: await finish(client, "true") });
  await finish(client, "true");
  const taskId = await start(client, "sleep 600");
  const waiting = client.request("task/output", { taskId, waitMs: 60_000 });
  await client.request("task/list", {});

  crash(client);

  await assert.rejects(waiting, DisconnectedError);
  const chips = await awaitChips(client, (chips) => chips[1]?.badge === "interrupted");
  assert.equal(chips[0]?.icon, "check");
  await finish(client, "true");
});

test("chips that the next server does not know go", async (t) => {
  const { client, options } = await startClient(t);
  await finish(client, "true");

  client.restart({ ...options, args: ["serve", "--state-dir", join(options.workspace, "other")] });
  await awaitState(client, "running");

  assert.deepEqual(client.chips.all(), []);
});

test("a server that cannot start is retried, given up with the cause, and can be replaced", async (t) => {
  const { client, options } = await startClient(t, { args: ["serve", "--no-such-flag"] });
  const states: string[] = [];
  client.onDidChangeState((state) => states.push(state.kind));

  await assert.rejects(client.request("task/list", {}), { name: "DisconnectedError", message: /no-such-flag/ });
  assert.deepEqual(states, ["restarting", "restarting", "restarting", "restarting", "failed"]);

  client.restart(options);
  assert.deepEqual(await client.request("task/list", {}), { tasks: [] });
});

for (const [code, command] of Object.entries({ ENOENT: "/no/such/chipd", EACCES: import.meta.filename })) {
  test(`a binary that cannot run fails at once, by name and with ${code}`, async (t) => {
    const { client } = await startClient(t, { command });
    const states: string[] = [];
    client.onDidChangeState((state) => states.push(state.kind));

    const message = `${command} could not start: spawn ${command} ${code}`;
    await assert.rejects(client.request("task/list", {}), { name: "DisconnectedError", code, message });

    assert.deepEqual(states, ["failed"]);
  });
}

test("closing ends a lone server's tasks and refuses further requests", async (t) => {
  const { client } = await startClient(t);
  const { task } = await client.request("task/start", { chatId, command: "sleep 600", background: true });

  await client.close();

  assert(task.pid);
  assert.throws(() => execFileSync("ps", ["-p", String(task.pid)]), { status: 1 });
  assert.deepEqual(client.chips.all(), []);
  await assert.rejects(client.request("task/list", {}), DisconnectedError);
});

test("a shared host's task outlives the client that started it", async (t) => {
  const [first, second] = await startSharing(t);
  const taskId = await start(first, "sleep 600");

  await first.close();

  assert.equal((await second.request("task/output", { taskId })).task.status, "working");
});

test("a followed chat stays within reach of a client that starts anew in another folder", async (t) => {
  const [client, , options] = await startSharing(t);
  const taskId = await start(client, "sleep 600");
  await client.follow(chatId);

  client.restart({ ...options, workspace: import.meta.dirname });

  assert.equal((await client.request("task/list", { chatId })).tasks[0]?.id, taskId);
  assert.equal(client.chips.of(chatId)[0]?.status, "working");
});

test("a server that does not know the guard is refused", async (t) => {
  const capabilities = { experimental: { chipd: { protocolVersion } } };
  const reply = JSON.stringify({ jsonrpc: "2.0", id: 0, result: { capabilities } });
  const script = `read -r _; printf 'Content-Length: %s\\r\\n\\r\\n%s' ${reply.length} '${reply}'; cat >/dev/null`;
  const older = { command: "sh", args: ["-c", script] };
  const { client } = await startClient(t, { ...older, initializationOptions: { guard: true } });

  const { error } = await awaitState(client, "restarting");

  assert.match(error.message, /too old for the guard/);
});
