// Commands and replies that the scenarios share.
import { spawnSync } from "node:child_process";
import type { Reply } from "../scripted/files.js";

/** A command that works until the workspace has this file. */
export const untilFile = (name: string) => `until [ -e ${name} ]; do sleep 0.1; done`;

/** A web server on loopback that prints its address and answers with its pid. */
export const devServer = `node -e '
  const server = require("http").createServer((request, response) => response.end(String(process.pid)));
  server.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + server.address().port + "/"));
'`;

export const use = (name: string, input: object): Reply => ({ calls: [{ name, input }] });

export const execute = (command: string, rest: object = {}): Reply => use("execute", { command, ...rest });

/** A process's state as `ps` gives it, or "" if there is none. */
export function stateOf(pid: string): string {
  return spawnSync("ps", ["-o", "stat=", "-p", pid.trim()], { encoding: "utf8" }).stdout.trim();
}

/** A zombie has ended, though its parent has not heard yet. */
export const isAlive = (pid: string) => /^[^Z]/.test(stateOf(pid));
