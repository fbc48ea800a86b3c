export { ErrorCodes, ResponseError, type Disposable } from "vscode-jsonrpc/node";
export type { ChipAction, EditorAction, ServerAction } from "./actions.js";
export type { Chips } from "./chips.js";
export { Client, type State } from "./client.js";
export { DisconnectedError, type ServerOptions } from "./connection.js";
export { formatDuration } from "./duration.js";
export * from "./protocol.js";
