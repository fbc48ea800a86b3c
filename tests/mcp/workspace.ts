import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";

export interface Chip {
  taskId: string;
  label: string;
  status: string;
  lastLine?: string;
  prompt?: { id: string; secret: boolean };
}

interface Chat {
  title?: string;
  chips: Chip[];
}

/** An editor's connection, with every chip that was pushed to it. */
export class Editor {
  readonly #pushed: (Chip & { title?: string })[] = [];
  readonly #events = new EventEmitter();

  constructor(readonly connection: MessageConnection) {
    connection.onNotification("chips/didChange", ({ title, chips }: Chat) => {
      this.#pushed.push(...chips.map((chip) => ({ ...chip, title })));
      this.#events.emit("change");
    });
    connection.listen();
  }

  /** Resolves with the first chip, past or future, that matches, and its chat's title. */
  async chip(matches: (chip: Chip) => boolean): Promise<Chip & { title?: string }> {
    for (;;) {
      const found = this.#pushed.find(matches);
      if (found) return found;
      await once(this.#events, "change");
    }
  }
}

/** Starts an editor and an agent in a fresh workspace. They and their host are gone when the test ends. */
export async function openWorkspace(t: TestContext): Promise<{ editor: Editor; agent: Client }> {
  const command = process.env.CHIPD;
  assert.ok(command, "set CHIPD to the binary, or use run.sh");
  const root = await mkdtemp("/tmp/chipd-mcp-"); // a socket's path must be short
  const cwd = join(root, "workspace");
  await mkdir(cwd);
  const env = { ...getDefaultEnvironment(), CHIPD_STATE_DIR: join(root, "state"), CHIPD_SOCKET_DIR: join(root, "run") };

  const server = spawn(command, ["serve", "--shared"], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const serverExited = once(server, "exit");
  const editor = new Editor(createMessageConnection(server.stdout, server.stdin));
  const agent = new Client({ name: "Scripted agent", version: "1.0.0" });
  const errors: Error[] = [];
  agent.onerror = (error) => errors.push(error);
  t.after(async () => {
    await agent.close();
    editor.connection.dispose();
    server.stdin.end();
    await serverExited;
    await promisify(execFile)(command, ["stop", "--all"], { env });
    await rm(root, { recursive: true });
    assert.deepEqual(errors, [], "the MCP client got something that it could not use");
  });

  await editor.connection.sendRequest("initialize", { capabilities: {} });
  await editor.connection.sendNotification("initialized", {});
  await agent.connect(new StdioClientTransport({ command, args: ["mcp"], cwd, env }));
  return { editor, agent };
}
