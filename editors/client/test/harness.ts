import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { Client, type Chip, type Disposable, type ServerOptions, type State } from "../src/index.js";

/** The chat that the tests work in. */
export const chatId = "chat";

/** The binary under test. */
export const command = process.env.CHIPD ?? "chipd";

/** Starts a client on a lone server with an empty workspace and state folder, which last as long as the test. */
export async function startClient(t: TestContext, overrides: Partial<ServerOptions> = {}) {
  const workspace = await mkdtemp(join(tmpdir(), "chipd-client-"));
  const options = { command, workspace, args: ["serve", "--state-dir", join(workspace, "state")] };
  const client = new Client({ ...options, ...overrides });
  t.after(async () => {
    await client.close();
    await rm(workspace, { recursive: true, maxRetries: 5 });
  });
  return { client, options };
}

/** Starts two clients of one host, which ends with the test. */
export async function startSharing(t: TestContext): Promise<[Client, Client, ServerOptions]> {
  const workspace = await mkdtemp(join(tmpdir(), "chipd-client-"));
  const state = ["--state-dir", join(workspace, "state")];
  const options = { command, workspace, args: ["serve", "--shared", ...state] };
  const clients = [new Client(options), new Client(options)] as const;
  t.after(async () => {
    await Promise.all(clients.map((client) => client.close()));
    execFileSync(command, ["stop", "--all", ...state]);
    await rm(workspace, { recursive: true, maxRetries: 5 });
  });
  return [...clients, options];
}

/** Resolves with the first value that `find` gives, now or after an event. */
function until<T>(subscribe: (listener: () => void) => Disposable, find: () => T | undefined): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`timed out waiting for ${find.toString()}`)), 60_000);
    const check = () => {
      const value = find();
      if (value === undefined) return;
      clearTimeout(timer);
      resolve(value);
    };
    subscribe(check);
    check();
  });
}

export function awaitState<K extends State["kind"]>(client: Client, kind: K) {
  return until(client.onDidChangeState, () =>
    client.state.kind === kind ? (client.state as Extract<State, { kind: K }>) : undefined,
  );
}

export function awaitChips(client: Client, test: (chips: readonly Chip[]) => boolean) {
  return until(
    (listener) => client.chips.subscribe(listener),
    () => (test(client.chips.of(chatId)) ? client.chips.of(chatId) : undefined),
  );
}

/** Starts a background command and returns its task's id. */
export async function start(client: Client, command: string): Promise<string> {
  const { task } = await client.request("task/start", { chatId, command, background: true });
  return task.id;
}

/** Runs a background command until its chip shows that it finished. */
export async function finish(client: Client, command: string): Promise<string> {
  const taskId = await start(client, command);
  await awaitChips(client, (chips) => chips.some((chip) => chip.taskId === taskId && chip.status !== "working"));
  return taskId;
}

/** Kills the server that the client started, and returns before the client can have noticed. */
export function crash(client: Client): void {
  assert(client.state.kind === "running" && client.state.pid);
  process.kill(client.state.pid, "SIGKILL");
}
