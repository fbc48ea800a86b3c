// .ci/check-release compiles this against the tarballs, as ESM and as CommonJS, and runs it.
import assert from "node:assert/strict";
import * as chipd from "chipd-client";
import type { ChipsElement } from "chipd-client/element" with { "resolution-mode": "import" };

// The names that have been released.
export type { Chips, Disposable, ServerOptions, State } from "chipd-client";
export type {
  Action,
  Attachment,
  CallParams,
  CallResult,
  Capabilities,
  Chat,
  ChatList,
  ChatParams,
  ChatTasks,
  Chip,
  InputParams,
  Limits,
  Line,
  ListParams,
  Notifications,
  Options,
  OutputParams,
  Page,
  PrepareParams,
  Prepared,
  Prompt,
  RawOutput,
  ReadParams,
  Report,
  Requests,
  ResizeParams,
  Row,
  SignalParams,
  Size,
  StartParams,
  Task,
  TaskList,
  TaskParams,
  Tool,
  ToolList,
} from "chipd-client";
const released = [
  "Client",
  "DisconnectedError",
  "ErrorCodes",
  "ResponseError",
  "errorCodes",
  "protocolVersion",
] as const;

export function draw(row: ChipsElement, client: chipd.Client): void {
  row.chips = client.chips.of("main");
  // @ts-expect-error -- were the types lost, anything would compile
  row.chips = client.state;
}

async function main(): Promise<void> {
  for (const name of released) assert.ok(chipd[name], name);
  assert.equal((await import("chipd-client")).Client, chipd.Client, "import and require give one class");

  const client = new chipd.Client({ workspace: process.cwd(), args: ["serve", "--state-dir", "state"] });
  try {
    const { output } = await client.request("task/start", { chatId: "main", command: "echo hi" });
    console.log(output);
  } catch (error) {
    assert.ok(error instanceof chipd.DisconnectedError);
    console.log(error.code, error.message);
  } finally {
    await client.close();
  }
}

void main();
