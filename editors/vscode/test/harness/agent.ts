import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { CodeServer } from "./codeServer.js";

/** Starts `chipd mcp` in a folder, as an outside agent does, and a command in it. It gives the function that ends both. */
export async function startAgent(server: CodeServer, cwd: string, command: string): Promise<() => Promise<void>> {
  const child = spawn(server.binary, ["mcp"], { cwd, env: server.env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (message: object) => child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");

  const clientInfo = { name: "some-agent", version: "1" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  await lines.next();
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/call", params: { name: "execute", arguments: { command, run_in_background: true } } });
  await lines.next();
  return async () => {
    child.stdin.end();
    await closed;
    server.stopHost(cwd);
  };
}
