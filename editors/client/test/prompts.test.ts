import assert from "node:assert/strict";
import { test } from "node:test";
import type { Client } from "../src/index.js";
import { awaitChips, chatId, crash, finish, start, startClient, startSharing } from "./harness.js";

const nextContext = (client: Client) => client.sendPrompt({ chatId }, (context) => context);

test("a result goes with the next prompt and not the one after", async (t) => {
  const { client } = await startClient(t);
  await finish(client, "echo $((6 * 7))nd");

  assert.match(await nextContext(client), /42nd/);
  assert.deepEqual(client.chips.of(chatId), []);
  assert.equal(await nextContext(client), "");
});

test("a failed send keeps the result", async (t) => {
  const { client } = await startClient(t);
  await finish(client, "echo $((6 * 7))nd");

  await assert.rejects(
    client.sendPrompt({ chatId }, () => Promise.reject(new Error("offline"))),
    /offline/,
  );

  assert.equal(client.chips.of(chatId)[0]?.pending, true);
  assert.match(await nextContext(client), /42nd/);
});

test("concurrent sends attach a result once", async (t) => {
  const { client } = await startClient(t);
  await finish(client, "echo $((6 * 7))nd");

  const contexts = await Promise.all([nextContext(client), nextContext(client), nextContext(client)]);

  assert.equal(contexts.filter((context) => context.includes("42nd")).length, 1);
});

test("a second window neither gets the result that the first is sending, nor waits for it", async (t) => {
  const [first, second] = await startSharing(t);
  await finish(first, "echo $((6 * 7))nd");

  const contexts = await first.sendPrompt({ chatId }, async (context) => [context, await nextContext(second)]);

  assert.match(contexts[0] ?? "", /42nd/);
  assert.equal(contexts[1], "");
});

test("a result that arrives during a send waits for the next", async (t) => {
  const { client } = await startClient(t);

  await client.sendPrompt({ chatId }, () => finish(client, "echo $((6 * 7))nd"));

  assert.match(await nextContext(client), /42nd/);
});

test("the model hears of a cancelled task once", async (t) => {
  const { client } = await startClient(t);
  await client.request("task/cancel", { taskId: await start(client, "sleep 600") });

  assert.match(await nextContext(client), /cancel/i);
  assert.equal(await nextContext(client), "");
});

test("a crash between send and commit does not repeat the result", async (t) => {
  const { client } = await startClient(t);
  await finish(client, "echo $((6 * 7))nd");

  await client.sendPrompt({ chatId }, () => crash(client));

  await awaitChips(client, (chips) => chips.length === 0);
  assert.equal(await nextContext(client), "");
});

test("the answer to a call that is cancelled too late stays pending, also for another window", async (t) => {
  const [first, second] = await startSharing(t);
  const abort = new AbortController();
  const request = first.request.bind(first);
  t.mock.method(first, "request", (...args: Parameters<typeof request>) =>
    request(...args).finally(() => abort.abort()),
  );
  const next = async () => (await second.callTool({ chatId, name: "process_list", attach: true })).attached ?? "";

  const call = { chatId, name: "execute", arguments: { command: "echo $((6 * 7))nd" } };
  await assert.rejects(first.callTool(call, abort.signal));
  await first.close();

  assert.match(await next(), /42nd/);
  assert.equal(await next(), "");
});
