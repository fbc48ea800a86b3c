import assert from "node:assert/strict";
import { test } from "node:test";
import type { Client } from "chipd-client";
import { chatId, startClient } from "../../../client/test/harness.js";
import { ToolResults } from "../../src/toolResults.js";

test("the answer to a call that is cancelled too late goes with the next, once", async (t) => {
  const client = (await startClient(t)).client as unknown as Client;
  const abort = new AbortController();
  const sendPrompt = client.sendPrompt.bind(client);
  t.mock.method(client, "sendPrompt", (...args: Parameters<typeof sendPrompt>) => {
    abort.abort(); // the server has answered by now
    return sendPrompt(...args);
  });
  const results = new ToolResults(client);
  const next = async () => (await results.call({ chatId, name: "process_list" }, new AbortController().signal)).join();

  await assert.rejects(
    results.call({ chatId, name: "execute", arguments: { command: "echo $((6 * 7))nd" } }, abort.signal),
  );

  assert.match(await next(), /42nd/);
  assert.doesNotMatch(await next(), /42nd/);
});
