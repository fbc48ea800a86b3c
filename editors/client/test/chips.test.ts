import assert from "node:assert/strict";
import { test } from "node:test";
import { ChipStore } from "../src/chips.js";
import { chatId, start, startClient } from "./harness.js";

test("an older list does not undo a newer one, nor bring back a removed chip", async (t) => {
  const { client } = await startClient(t);
  const list = async () => (await client.request("chips/list", { chatId })).chats;
  const taskId = await start(client, "sleep 600");
  const working = await list();
  await client.request("task/cancel", { taskId });
  const cancelled = await list();
  await client.request("chips/dismiss", { taskId });
  const store = new ChipStore();

  store.updateAll(cancelled);
  store.updateAll(working);
  assert.equal(store.find(taskId)?.status, "cancelled");

  store.updateAll(await list());
  store.updateAll(cancelled);
  assert.deepEqual(store.all(), []);
});
