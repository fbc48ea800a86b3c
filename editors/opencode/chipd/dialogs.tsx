/** @jsxImportSource @opentui/solid */
// What a person can do with one chip.
import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import { useKeyboard, usePaste, useTerminalDimensions } from "@opentui/solid";
import type { Approval, ApproveParams, Chip, Prompt } from "../../client/src/protocol.ts";
import type { Bridge } from "./bridge.ts";

interface Choice {
  title: string;
  description?: string;
  value: () => void;
}

/** Each dialog is about the question that was open when it was chosen, and never about a later one. */
export class Dialogs {
  constructor(
    private readonly api: TuiPluginApi,
    private readonly bridge: Bridge,
  ) {}

  choose(title: string, choices: Choice[], above = ""): void {
    const { DialogSelect, dialog } = this.api.ui;
    dialog.replace(() => {
      const size = useTerminalDimensions();
      return (
        <box>
          <scrollbox visible={above !== ""} maxHeight={Math.floor(size().height / 3)} paddingLeft={4} paddingRight={4}>
            <text fg={this.api.theme.current.text}>{above}</text>
          </scrollbox>
          <DialogSelect title={title} options={choices} onSelect={(choice) => choice.value()} />
        </box>
      );
    });
  }

  offer(chip: Chip): void {
    const { taskId, action, approval, prompt } = chip;
    const method = action.kind === "cancel" ? "task/cancel" : "chips/dismiss";
    const last = { title: action.label, value: () => this.finish(this.bridge.call(method, { taskId })) };
    if (approval) this.choose(chip.description, [...this.approvals(taskId, approval), last], question(approval));
    else if (prompt) this.choose(chip.label, [{ title: "Answer", value: () => this.answer(chip, prompt) }, last]);
    else this.choose(chip.label, [last], chip.tooltip);
  }

  private approvals(taskId: string, { id, needs, input, always }: Approval): Choice[] {
    const choice = (title: string, answer: Partial<ApproveParams>): Choice => ({
      title,
      value: () => this.finish(this.bridge.call("task/approve", { taskId, approvalId: id, ...answer })),
    });
    const keepable = needs.length > 0 && !needs.includes("unsandboxed") && !input;
    return [
      choice("Allow", {}),
      ...(keepable ? [choice("Allow for this chat", { forChat: true })] : []),
      ...(always ? [choice("Always", { always: true })] : []),
      choice("Refuse", { refuse: true }),
    ];
  }

  private answer({ taskId, label }: Chip, { id, text, secret }: Prompt): void {
    const { DialogPrompt, dialog } = this.api.ui;
    const send = (line: string) =>
      this.finish(this.bridge.call("task/input", { taskId, promptId: id, secret, text: `${line}\r` }));
    const title = text || label;
    dialog.replace(() => (secret ? this.hiddenLine(title, send) : <DialogPrompt title={title} onConfirm={send} />));
  }

  /** None of opencode's own fields can hide what is typed. */
  private hiddenLine(title: string, send: (line: string) => void) {
    let typed = "";
    usePaste(
      ({ bytes }) =>
        (typed += Buffer.from(bytes)
          .toString()
          .replace(/[\r\n]+$/, "")),
    );
    useKeyboard((key) => {
      if (key.name === "escape" || (key.ctrl && key.name === "c")) return;
      key.preventDefault();
      if (key.name === "return") send(typed);
      else if (key.name === "backspace") typed = typed.replace(/.$/su, "");
      else if (key.ctrl && key.name === "u") typed = "";
      else if (!key.ctrl && /^\P{Cc}+$/u.test(key.sequence)) typed += key.sequence;
    });
    return (
      <box paddingLeft={4} paddingRight={4} paddingBottom={1} gap={1}>
        <text fg={this.api.theme.current.text}>{title}</text>
        <text fg={this.api.theme.current.textMuted}>Typing is hidden. Enter sends it, and Esc goes back.</text>
      </box>
    );
  }

  private finish(request: Promise<unknown>): void {
    this.api.ui.dialog.clear();
    request.catch((error: unknown) => this.api.ui.toast({ variant: "error", message: String(error) }));
  }
}

/** Each line of what the model wrote is indented, so that none can pass for ours. */
function question({ command, cwd, reason, needs, always, input, signal }: Approval): string {
  const what = input ? "Type this?" : signal ? `Send ${signal} to this?` : `Run this in ${cwd}?`;
  const beyond = needs.length > 0 && `Beyond the sandbox: ${needs.join(", ")}`;
  return [what, command.replace(/^/gm, "    "), reason, beyond, always && `"Always": ${always}`]
    .filter(Boolean)
    .join("\n");
}
