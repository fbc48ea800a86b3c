import { setTimeout as sleep } from "node:timers/promises";
import { Emitter, ResponseError, type Disposable } from "vscode-jsonrpc/node";
import { requestFor, type ServerAction } from "./actions.js";
import { ChipStore, type Chips } from "./chips.js";
import { Connection, DisconnectedError, type ServerOptions } from "./connection.js";
import { Prompts } from "./prompts.js";
import { errorCodes } from "./protocol.js";
import type { CallParams, CallResult, Capabilities, ChatList, Notifications } from "./protocol.js";
import type { Prepared, PrepareParams, Requests } from "./protocol.js";

/** Whether there is a server. `failed` lasts until `restart`. While `frozen` says why, requests wait for the host. */
export type State =
  | { kind: "starting" }
  | { kind: "running"; pid: number | undefined; capabilities: Capabilities; frozen?: string }
  | { kind: "restarting"; error: Error }
  | { kind: "failed"; error: Error }
  | { kind: "closed" };

/** The pauses before restarts in a row; after the last the client gives up. */
const backoffMs = [100, 300, 1000, 3000];
/** A server that lived this long starts the count afresh. */
const steadyMs = 30_000;

/** The type of the `window/showMessage` that says that the host does not answer. */
const frozenHost = 1;

const codeOf = (error: Error) => (error instanceof DisconnectedError ? error.code : undefined);

/** Starts a chipd server, keeps it running, and mirrors its chips. */
export class Client {
  private readonly store = new ChipStore();
  private readonly states = new Emitter<State>();
  private readonly notifications = new Emitter<{ method: string; params: unknown }>();
  private readonly prompts = new Prompts({
    prepare: (params) => this.request("attachments/prepare", params),
    commit: (params) => this.request("attachments/commit", params),
    release: (params) => this.request("attachments/release", params),
  });
  private current: State = { kind: "starting" };
  private connection?: Connection;
  private followed?: string;
  private supervision = { stop: new AbortController(), done: Promise.resolve() };

  readonly chips: Chips = this.store;
  readonly onDidChangeState = this.states.event;

  /** Starts the server. Requests may follow at once. */
  constructor(private options: ServerOptions) {
    this.onNotification("chips/didChange", (chat) => this.store.update(chat));
    this.onNotification("window/showMessage", ({ type, message }) => {
      if (type === frozenHost) void this.awaitThaw(message);
    });
    this.restart();
  }

  get state(): State {
    return this.current;
  }

  /**
   * Sends a request, once a server is running. It rejects with a `ResponseError` if the server refuses, and with a
   * `DisconnectedError` if there is none or it dies first; it is never repeated, as that could run a command twice.
   * Aborting `signal` sends `$/cancelRequest`, or rejects with its reason if the request has not left yet.
   */
  async request<M extends keyof Requests>(
    method: M,
    params: Requests[M]["params"],
    signal?: AbortSignal,
  ): Promise<Requests[M]["result"]> {
    const connection = await this.connected();
    signal?.throwIfAborted();
    return (await connection.request(method, params, signal)) as Requests[M]["result"];
  }

  /** Listens to a notification, across restarts. */
  onNotification<M extends keyof Notifications>(method: M, listener: (params: Notifications[M]) => void): Disposable {
    return this.notifications.event((event) => {
      if (event.method === method) listener(event.params as Notifications[M]);
    });
  }

  /**
   * Prepares a chat's pending results, calls `send`, and commits them if it succeeds. `context` is the results and
   * notices as one text to put beside the user's message, `""` if there are none. No other send, in any window, gets
   * them meanwhile. `send` should return once the model has the prompt, within the ten minutes that a lease lasts.
   */
  sendPrompt<T>(params: PrepareParams, send: (context: string, prepared: Prepared) => PromiseLike<T> | T): Promise<T> {
    return this.prompts.send(params, send);
  }

  /**
   * Calls a tool for a caller that drops the answer to a call it has cancelled. If `signal` is aborted by the time of the
   * reply, this rejects, and all that the reply held stays pending on the server. So it does if `keep` throws, which can
   * store the reply before it counts as delivered.
   */
  async callTool(params: CallParams, signal?: AbortSignal, keep?: (result: CallResult) => void): Promise<CallResult> {
    const result = await this.request("tools/call", { ...params, lease: true }, signal);
    await this.prompts.deliver(params.chatId, result, () => {
      signal?.throwIfAborted();
      keep?.(result);
    });
    return result;
  }

  /** Carries out a press on a chip. One that comes too late, as when another window has answered, does nothing. */
  async act(action: ServerAction): Promise<void> {
    try {
      await this.request(...requestFor(action));
    } catch (error) {
      const late: number[] = [errorCodes.wrongState, errorCodes.noSuchTask];
      if (!(error instanceof ResponseError && late.includes(error.code))) throw error;
    }
  }

  /** Keeps a chat within reach, whichever workspace it began in, also after restarts. It replaces the one before. */
  async follow(chatId: string): Promise<void> {
    this.followed = chatId;
    await this.request("chat/follow", { chatId });
  }

  /** Replaces the option `otherFolders`, without a restart. */
  async setOtherFolders(otherFolders: string[]): Promise<void> {
    this.options = { ...this.options, otherFolders };
    await (await this.connected()).setOtherFolders(otherFolders);
  }

  /** Replaces the server with a new one, also after `failed` or `close`. */
  restart(options = this.options): void {
    this.options = options;
    this.supervision.stop.abort();
    const stop = new AbortController();
    this.supervision = { stop, done: this.supervision.done.then(() => this.supervise(stop.signal)) };
    this.enter({ kind: "starting" });
  }

  /** Resolves once the server process is gone. A lone server ends its tasks; a shared host carries on. */
  async close(): Promise<void> {
    this.supervision.stop.abort();
    this.enter({ kind: "closed" });
    await this.supervision.done;
  }

  /** Has the state say that the host is frozen until it answers a request. */
  private async awaitThaw(frozen: string): Promise<void> {
    const before = this.current;
    if (before.kind !== "running" || before.frozen) return;
    const state = { ...before, frozen };
    this.enter(state);
    await this.request("chips/list", {}).catch(() => undefined); // a lost host changes the state by itself
    if (this.current === state) this.enter(before);
  }

  private async supervise(stop: AbortSignal): Promise<void> {
    for (let failures = 0; !stop.aborted; failures++) {
      const startedAt = performance.now();
      const { error, ran } = await this.serve(stop);
      if (ran && performance.now() - startedAt >= steadyMs) failures = 0;
      await this.recover(error, backoffMs[failures], stop);
    }
  }

  private async recover(error: Error, pauseMs: number | undefined, stop: AbortSignal): Promise<void> {
    if (stop.aborted) return;
    if (pauseMs === undefined || codeOf(error)) {
      this.supervision.stop.abort();
      this.enter({ kind: "failed", error });
      return;
    }
    this.enter({ kind: "restarting", error });
    await sleep(pauseMs, undefined, { signal: stop }).catch(() => undefined);
  }

  /** Runs one server to its end. */
  private async serve(stop: AbortSignal): Promise<{ error: Error; ran: boolean }> {
    let connection: Connection | undefined;
    const close = () => void connection?.close();
    stop.addEventListener("abort", close);
    try {
      connection = new Connection(this.options, (method, params) => {
        if (!stop.aborted) this.notifications.fire({ method, params });
      });
      const capabilities = await connection.initialize();
      const request = connection.request.bind(connection);
      if (this.followed) await request("chat/follow", { chatId: this.followed });
      const { chats } = (await request("chips/list", {})) as ChatList;
      await this.prompts.repeatCommits((params) => request("attachments/commit", params));
      stop.throwIfAborted();
      this.connection = connection;
      this.store.updateAll(chats);
      this.enter({ kind: "running", pid: connection.pid, capabilities });
      return { error: await connection.ended, ran: true };
    } catch (error) {
      await connection?.close();
      return { error: error as Error, ran: false };
    } finally {
      stop.removeEventListener("abort", close);
    }
  }

  private enter(state: State): void {
    this.current = state;
    if (state.kind !== "running") this.store.disconnect();
    // With no server to come, nothing vouches for the chips.
    if (state.kind === "failed" || state.kind === "closed") this.store.updateAll([]);
    this.states.fire(state);
  }

  private async connected(): Promise<Connection> {
    for (;;) {
      const state = this.current;
      if (state.kind === "running" && this.connection) return this.connection;
      if (state.kind === "failed") {
        throw new DisconnectedError(state.error.message, { cause: state.error, code: codeOf(state.error) });
      }
      if (state.kind === "closed") throw new DisconnectedError("the chipd client is closed");
      await new Promise<void>((resolve) => {
        const listener = this.onDidChangeState(() => {
          listener.dispose();
          resolve();
        });
      });
    }
  }
}
