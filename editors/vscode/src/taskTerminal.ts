import { StringDecoder } from "node:string_decoder";
import { errorCodes, ResponseError, type Chip, type Client, type Disposable, type RawOutput } from "chipd-client";
import * as vscode from "vscode";
import { showError, withoutIcons } from "./plainText.js";
import { withoutWrappedRedraws, wrapOn } from "./redraws.js";
import { t } from "./words.js";

const resetScreen = "\x1bc";

/** A VS Code terminal that shows a task live and types into it. Closing it leaves the task alone. */
export class TaskTerminal implements vscode.Pseudoterminal {
  private readonly writes = new vscode.EventEmitter<string>();
  private readonly decoder = new StringDecoder("utf8");
  private readonly terminal: vscode.Terminal;
  private readonly taskId: string;
  private listeners: Disposable[] = [];
  /** From then on redrawn lines wrap again, which a program that edits a long line relies on. */
  private typedInto = false;
  readonly onDidWrite = this.writes.event;

  constructor(
    private readonly client: Client,
    chip: Chip,
    private readonly onClose: () => void,
  ) {
    this.taskId = chip.taskId;
    this.terminal = vscode.window.createTerminal({ name: withoutIcons(chip.label), pty: this, isTransient: true });
  }

  show(): void {
    this.terminal.show();
  }

  open(dimensions: vscode.TerminalDimensions | undefined): void {
    this.listeners = [
      this.client.onNotification("task/didOutput", (output) => this.write(output)),
      this.client.onDidChangeState((state) => {
        if (state.kind === "running") this.watch();
      }),
    ];
    if (dimensions) this.setDimensions(dimensions);
    if (this.client.state.kind === "running") this.watch();
  }

  close(): void {
    for (const listener of this.listeners) listener.dispose();
    this.onClose();
    // The watch ends with the connection or the task anyway.
    this.client.request("task/unwatch", { taskId: this.taskId }).catch(() => undefined);
  }

  handleInput(text: string): void {
    if (!this.typedInto) this.writes.fire(wrapOn);
    this.typedInto = true;
    this.client.request("task/input", { taskId: this.taskId, text }).catch(showUnlessOver);
  }

  setDimensions({ columns, rows }: vscode.TerminalDimensions): void {
    this.client.request("task/resize", { taskId: this.taskId, cols: columns, rows }).catch(showUnlessOver);
  }

  /** A watch starts by replaying the output, so it starts on an empty screen. */
  private watch(): void {
    this.writes.fire(resetScreen);
    this.client.request("task/watch", { taskId: this.taskId, colours: true }).catch(showUnlessOver);
  }

  private write({ taskId, data, skippedBytes, ended }: RawOutput): void {
    if (taskId !== this.taskId) return;
    if (skippedBytes) this.note(t("{0} bytes skipped", skippedBytes));
    const text = this.decoder.write(Buffer.from(data, "base64"));
    this.writes.fire(this.typedInto ? text : withoutWrappedRedraws(text));
    if (ended) this.note(t("The command has ended"));
  }

  private note(text: string): void {
    this.writes.fire(`\r\n\x1b[0;2m[${text}]\x1b[0m\r\n`);
  }
}

/** A terminal outlives its task, and typing into it then is no fault. */
function showUnlessOver(error: unknown): void {
  const over: number[] = [errorCodes.wrongState, errorCodes.noSuchTask];
  if (!(error instanceof ResponseError && over.includes(error.code))) showError(error);
}
