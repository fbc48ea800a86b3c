import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import * as rpc from "vscode-jsonrpc/node";
import { binaryPackage, defaultCommand } from "./binary.js";
import { protocolVersion, type Capabilities, type Notifications, type Options } from "./protocol.js";

/** How to start the server. */
export interface ServerOptions {
  /** The workspace folder, where commands run by default. */
  workspace: string;
  /** The editor's further folders. The chips of agents that work in them show too. */
  otherFolders?: string[];
  /** The chipd binary. Default: the one in this platform's package, such as `chipd-linux-x64`, else `chipd` on the PATH. */
  command?: string;
  /** Default: `["serve", "--shared"]`. */
  args?: string[];
  /** The language of text for people, such as `de`. */
  locale?: string;
  initializationOptions?: Options;
  /** Receives what the server writes to stderr. */
  log?: (text: string) => void;
}

/** There is no server to answer. A request that was under way may or may not have taken effect. */
export class DisconnectedError extends Error {
  override name = "DisconnectedError";
  /** Set if the binary is missing (`ENOENT`) or may not be run (`EACCES`), which no restart mends. */
  readonly code?: "ENOENT" | "EACCES";

  constructor(message?: string, options?: { cause?: unknown; code?: DisconnectedError["code"] }) {
    super(message, options);
    this.code = options?.code;
  }
}

interface InitializeResult {
  capabilities?: { experimental?: { chipd?: Capabilities } };
}

const handshakeMs = 30_000;
const exitMs = 10_000;
const keptStderrChars = 1000;
const lostCodes: number[] = [rpc.ErrorCodes.PendingResponseRejected, rpc.ErrorCodes.MessageWriteError];

const toFolder = (path: string) => ({ uri: pathToFileURL(path).href, name: basename(path) });

/** One server process and the JSON-RPC connection to it. */
export class Connection {
  /** Resolves, with the reason, once the process is gone. */
  readonly ended: Promise<DisconnectedError>;
  private readonly command: string;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly rpc: rpc.MessageConnection;

  constructor(
    private options: ServerOptions,
    onNotification: (method: keyof Notifications, params: unknown) => void,
  ) {
    const { command = defaultCommand(), args = ["serve", "--shared"] } = options;
    this.command = command;
    this.child = spawn(command, args, { windowsHide: true });
    this.rpc = rpc.createMessageConnection(this.child.stdout, this.child.stdin);
    this.rpc.onNotification((method, params) => onNotification(method as keyof Notifications, params));
    this.rpc.listen();

    let stderr = "";
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-keptStderrChars);
      options.log?.(text);
    });
    this.ended = new Promise<DisconnectedError>((resolve) => {
      this.child.on("error", (error) => resolve(this.startError(error)));
      this.child.on("close", (code, signal) => {
        const how = signal ?? `status ${String(code)}`;
        resolve(new DisconnectedError(`${command} ended with ${how}\n${stderr}`.trim()));
      });
    }).finally(() => this.rpc.dispose());
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Shakes hands. A program that stays silent for 30 seconds is killed. */
  async initialize(): Promise<Capabilities> {
    const { workspace, otherFolders = [], locale, initializationOptions } = this.options;
    const workspaceFolders = [workspace, ...otherFolders].map(toFolder);
    const params = { processId: process.pid, workspaceFolders, locale, capabilities: {}, initializationOptions };
    const result = await this.killAfter(handshakeMs, this.request("initialize", params));
    const capabilities = (result as InitializeResult | null)?.capabilities?.experimental?.chipd;
    if (capabilities?.protocolVersion !== protocolVersion) {
      throw new Error(`the server does not speak version ${protocolVersion} of the chipd protocol`);
    }
    // An older server skips the option, and would run the model's commands unasked.
    if (initializationOptions?.guard && !capabilities.features?.includes("guard")) {
      throw new Error(
        `${this.command} or its host is too old for the guard; update it, and run "chipd stop" in the workspace`,
      );
    }
    await this.rpc.sendNotification("initialized", {});
    return capabilities;
  }

  /** Tells the server which folders there are now, besides the workspace. */
  async setOtherFolders(folders: string[]): Promise<void> {
    const before = this.options.otherFolders ?? [];
    const added = folders.filter((folder) => !before.includes(folder)).map(toFolder);
    const removed = before.filter((folder) => !folders.includes(folder)).map(toFolder);
    this.options = { ...this.options, otherFolders: folders };
    await this.rpc.sendNotification("workspace/didChangeWorkspaceFolders", { event: { added, removed } });
  }

  async request(method: string, params: object, signal?: AbortSignal): Promise<unknown> {
    const source = new rpc.CancellationTokenSource();
    const cancel = () => source.cancel();
    signal?.addEventListener("abort", cancel);
    try {
      return await this.rpc.sendRequest(method, params, source.token);
    } catch (error) {
      const lost =
        error instanceof rpc.ConnectionError || (error instanceof rpc.ResponseError && lostCodes.includes(error.code));
      throw lost ? await this.close() : error;
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Ends the server's input, which stops it, and resolves as `ended` does. It is killed after 10 seconds. */
  close(): Promise<DisconnectedError> {
    this.child.stdin.end();
    return this.killAfter(exitMs, this.ended);
  }

  private startError(cause: NodeJS.ErrnoException): DisconnectedError {
    const code = cause.code === "ENOENT" || cause.code === "EACCES" ? cause.code : undefined;
    const notInstalled = code === "ENOENT" && this.options.command === undefined;
    const advice = notInstalled ? `; install the package ${binaryPackage}, or set the option command` : "";
    return new DisconnectedError(`${this.command} could not start: ${cause.message}${advice}`, { cause, code });
  }

  private killAfter<T>(ms: number, work: Promise<T>): Promise<T> {
    const timer = setTimeout(() => {
      // A process that failed to start has no pid to signal.
      if (this.child.pid !== undefined) this.child.kill("SIGKILL");
    }, ms);
    return work.finally(() => clearTimeout(timer));
  }
}
