import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";

/** Starts a server for the workspace. The options are chipd's initializationOptions. */
export async function connect(workspace: string, options: object = {}): Promise<MessageConnection> {
  const server = spawn("chipd", ["serve"], { stdio: ["pipe", "pipe", "inherit"] });
  await once(server, "spawn"); // throws if chipd is not on the PATH
  const chipd = createMessageConnection(server.stdout, server.stdin);
  chipd.onClose(() => chipd.dispose()); // so that open requests fail if the server dies
  chipd.listen();
  await chipd.sendRequest("initialize", {
    rootUri: pathToFileURL(workspace).href,
    locale: "en",
    capabilities: {},
    initializationOptions: options,
  });
  await chipd.sendNotification("initialized", {});
  return chipd;
}

/** Stops the server, and with it every command that still runs. */
export async function disconnect(chipd: MessageConnection): Promise<void> {
  await chipd.sendRequest("shutdown");
  await chipd.sendNotification("exit");
}
