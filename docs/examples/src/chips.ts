import type { MessageConnection } from "vscode-jsonrpc/node";

export interface Chip {
  taskId: string;
  label: string;
  icon: "spinner" | "ready" | "input" | "check" | "error" | "cancelled";
  description: string;
  action: { kind: "cancel" | "dismiss"; label: string };
  prompt?: { id: string; text: string; secret: boolean };
}

interface Chat {
  chatId: string;
  revision: number;
  chips: Chip[];
}

/** Calls draw with a chat's whole list of chips, now and at every change. */
export async function showChips(
  chipd: MessageConnection,
  draw: (chatId: string, chips: Chip[]) => void,
): Promise<void> {
  const drawn = new Map<string, number>();
  const update = ({ chatId, revision, chips }: Chat) => {
    if (revision <= (drawn.get(chatId) ?? -1)) return;
    drawn.set(chatId, revision);
    draw(chatId, chips);
  };
  chipd.onNotification("chips/didChange", update);
  const { chats } = await chipd.sendRequest<{ chats: Chat[] }>("chips/list", {});
  chats.forEach(update);
}

/** Does what the chip's button says. */
export async function press(chipd: MessageConnection, chip: Chip): Promise<void> {
  const method = chip.action.kind === "cancel" ? "task/cancel" : "chips/dismiss";
  await chipd.sendRequest(method, { taskId: chip.taskId });
}

/** Types a line at the chip's prompt. It fails with code 1002 if that prompt has ended. */
export async function answer(chipd: MessageConnection, chip: Chip, line: string): Promise<void> {
  await chipd.sendRequest("task/input", { taskId: chip.taskId, promptId: chip.prompt?.id, text: `${line}\r` });
}
