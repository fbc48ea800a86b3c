import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test, type TestContext } from "node:test";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { openWorkspace } from "./workspace.js";

interface Answer {
  success?: boolean;
  error?: string;
  background_process_id?: string;
  waiting_for_input?: { secret: boolean };
}

/** Calls a tool, and returns its own answer and what rode along. */
async function call(agent: Client, name: string, args: Record<string, unknown> = {}, options?: RequestOptions) {
  const result = CallToolResultSchema.parse(await agent.callTool({ name, arguments: args }, undefined, options));
  const [text = "", mail] = result.content.map((block) => (block.type === "text" ? block.text : assert.fail()));
  assert.equal(result.structuredContent, undefined);
  return { text, answer: result._meta?.["chipd/data"] as Answer, mail, isError: result.isError };
}

function scenario(name: string, run: (workspace: Awaited<ReturnType<typeof openWorkspace>>) => Promise<void>): void {
  void test(name, { timeout: 60_000 }, async (t: TestContext) => run(await openWorkspace(t)));
}

scenario("the client accepts the five tools and their annotations", async ({ agent }) => {
  const { tools } = await agent.listTools();

  assert.deepEqual(Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations?.destructiveHint])), {
    execute: true,
    process_input: true,
    process_list: false,
    process_output: false,
    process_signal: true,
  });
});

scenario("the editor sees the agent's chip and cancels it", async ({ agent, editor }) => {
  const args = { command: "echo compiling; sleep 600", model_intent: "Building the site", timeout: "1m" };
  const running = call(agent, "execute", args);

  const chip = await editor.chip((chip) => chip.lastLine === "compiling");
  assert.equal(chip.title, "Scripted agent");
  assert.equal(chip.label, "Building the site");
  await editor.connection.sendRequest("task/cancel", { taskId: chip.taskId });

  const { text, answer, mail } = await running;
  assert.equal(answer.success, false);
  assert.match(text, /^stopped.*\nThe user cancelled it/);
  assert.equal(mail, undefined);
});

scenario("the person types the password, and the result rides along once", async ({ agent, editor }) => {
  const password = randomUUID();
  const { answer } = await call(agent, "execute", { command: 'read -rsp "Password: " p; echo "got $p, ${#p} long"' });
  assert.equal(answer.waiting_for_input?.secret, true);
  const refused = await call(agent, "process_input", { process_id: answer.background_process_id, text: "guess\n" });
  assert.equal(refused.isError, true);

  const { taskId, prompt } = await editor.chip((chip) => chip.prompt?.secret === true);
  await editor.connection.sendRequest("task/input", { taskId, promptId: prompt?.id, text: `${password}\n` });
  await editor.chip((chip) => chip.status === "completed");

  assert.match((await call(agent, "process_list")).mail ?? "", /got \[redacted\], 36 long/);
  assert.equal((await call(agent, "process_list")).mail, undefined);
});

scenario("the agent hears of progress, and its cancellation ends the task", async ({ agent, editor }) => {
  const abort = new AbortController();
  const options: RequestOptions = {
    signal: abort.signal,
    onprogress: ({ message }) => {
      if (message === "Running: linking") abort.abort("enough");
    },
  };

  await assert.rejects(
    call(agent, "execute", { command: "echo linking; sleep 600", timeout: "1m" }, options),
    /enough/,
  );

  const { taskId } = await editor.chip((chip) => chip.lastLine === "linking");
  const { task } = await editor.connection.sendRequest<{ task: { status: string } }>("task/output", {
    taskId,
    waitMs: 50_000,
  });
  assert.equal(task.status, "cancelled");
});
