import type { Elements, RenderElement } from "claude-code";
import type { Approval, ApproveParams, Chip } from "../../client/src/protocol";
import { type Board, mostUrgent } from "./board";
import type { Field } from "./field";

type Kit = Pick<Elements["terminal"], "Box" | "Button" | "Input" | "Link" | "Text">;

export const frameMs = 250;
const spinner = "◐◓◑◒";
const maxRows = 4;
const icons = {
  spinner: { glyph: "", color: "claude" },
  ready: { glyph: "●", color: "success" },
  input: { glyph: "?", color: "warning" },
  check: { glyph: "✓", color: "success" },
  error: { glyph: "✗", color: "error" },
  cancelled: { glyph: "⊘", color: "inactive" },
};

/** Keeps a text from acting on the terminal, for which Claude Code would refuse the whole drawing. */
function plain(text: string): string {
  return text.replaceAll("\t", "    ").replace(/(?!\n)\p{Cc}/gu, "�");
}

function elapsed(chip: Chip): string {
  const seconds = Math.max(
    0,
    (Date.parse(chip.endedAt ?? new Date().toISOString()) - Date.parse(chip.startedAt)) / 1000,
  );
  if (seconds < 60) return `${Math.floor(seconds)}s`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)}m` : `${Math.floor(seconds / 3600)}h`;
}

/** Draws one row for each chip. Unless there is room for all, a few stand for the rest. */
export function drawChips(kit: Kit, board: Board, columns: number, roomForAll: boolean): RenderElement {
  const { Box, Button, Text } = kit;
  const all = board.chips();
  const folds = !roomForAll && all.length > maxRows;
  const shown =
    folds && !board.showsAll ? mostUrgent(all, maxRows - 1, [board.view?.taskId, board.field?.taskId]) : all;
  const viewed = shown.find((chip) => chip.taskId === board.view?.taskId);
  const field = board.fieldAmong(viewed?.prompt ? [viewed] : shown);
  const toggleAll = () => {
    board.showsAll = !board.showsAll;
    board.redraw();
  };
  return (
    <Box flexDirection="column" width={columns}>
      {all.length === 0 && <Text dimColor>No chips. /chipd COMMAND starts a task in the background.</Text>}
      {shown.map((chip) => (
        <Box key={chip.taskId} flexDirection="column">
          {drawRow(kit, board, chip, columns)}
          <Box flexDirection="column" paddingLeft={2}>
            {chip === viewed && drawView(kit, board, chip)}
            {chip === viewed && chip.approval && drawApproval(kit, board, chip.taskId, chip.approval)}
            {chip.taskId === field?.taskId && drawQuestion(kit, board, chip, field)}
          </Box>
        </Box>
      ))}
      {folds && (
        <Button key="all" dimColor onPress={toggleAll}>
          {board.showsAll ? "Fewer" : `${all.length - shown.length} more`}
        </Button>
      )}
    </Box>
  );
}

function drawRow({ Box, Button, Link, Text }: Kit, board: Board, chip: Chip, columns: number): RenderElement {
  const { taskId, action } = chip;
  const { glyph, color } = icons[chip.icon];
  const viewLabel = board.view?.taskId === taskId ? "Hide" : chip.approval ? "Review" : "View";
  const press = () =>
    board.act(board.bridge.request(action.kind === "cancel" ? "task/cancel" : "chips/dismiss", { taskId }));
  const latest = chip.note ?? ((chip.prompt ?? chip.url) ? "" : (chip.lastLine ?? ""));
  return (
    <Box columnGap={1} height={1}>
      <Box flexShrink={0}>
        <Text color={color}>{glyph || spinner.charAt(Math.floor(Date.now() / frameMs) % spinner.length)}</Text>
      </Box>
      <Box flexShrink={chip.label.length > columns / 3 ? 1 : 0} minWidth={Math.min(chip.label.length, 8)}>
        <Text weight="bold" wrap="truncate-end">
          {plain(chip.label)}
        </Text>
      </Box>
      <Box flexShrink={columns < 70 ? 1 : 0} minWidth={Math.min(chip.description.length + 1, 10)}>
        <Text wrap="truncate-end">
          <Text color={color}>{plain(chip.description)}</Text> {chip.url && <Link href={chip.url} />}
          <Text dimColor>{chip.url ? "" : elapsed(chip)}</Text>
        </Text>
      </Box>
      <Box flexGrow={1} width={0}>
        <Text dimColor wrap="truncate-end">
          {plain(latest)}
        </Text>
      </Box>
      <Box flexShrink={0} columnGap={1}>
        <Button key={`view ${taskId}`} label={viewLabel} dimColor onPress={() => board.toggleView(taskId)} />
        <Button key={`${action.kind} ${taskId}`} label={action.label} dimColor onPress={press} />
      </Box>
    </Box>
  );
}

function drawView({ Box, Text }: Kit, board: Board, chip: Chip): RenderElement {
  const lines = board.view?.lines ?? [];
  return (
    <Box flexDirection="column">
      {lines.length === 0 && !chip.approval && <Text dimColor>│ No output</Text>}
      {lines.map((line) => (
        <Text wrap="truncate-end">
          <Text dimColor>│</Text> {plain(line)}
        </Text>
      ))}
    </Box>
  );
}

/** The keys name the approval, so a press never answers the next one. */
function drawApproval({ Box, Button, Text }: Kit, board: Board, taskId: string, approval: Approval): RenderElement {
  const answer = (label: string, params: Partial<ApproveParams>) => (
    <Button
      key={`${label} ${approval.id}`}
      label={label}
      onPress={() => board.act(board.bridge.request("task/approve", { ...params, taskId, approvalId: approval.id }))}
    />
  );
  const question = approval.signal
    ? `Send ${approval.signal} to this?`
    : approval.input
      ? "Type this?"
      : `Run this in ${approval.cwd}?`;
  return (
    <Box flexDirection="column">
      <Text color="warning">{plain(question)}</Text>
      <Box paddingLeft={2}>
        <Text weight="bold">{plain(approval.command)}</Text>
      </Box>
      <Text>{plain(approval.reason)}</Text>
      {approval.needs.length > 0 && <Text>Beyond the sandbox: {plain(approval.needs.join(", "))}</Text>}
      {approval.always && <Text dimColor>Always: {plain(approval.always)}</Text>}
      <Box columnGap={1}>
        {answer("Allow", {})}
        {approval.always && answer("Always", { always: true })}
        {answer("Refuse", { refuse: true })}
      </Box>
    </Box>
  );
}

/**
 * A field has no hidden mode, so that of a password lies in a box without a size, beside a dot for each character.
 * The dots are no button, because a click on a button leaves the keyboard with Claude's prompt.
 */
function drawQuestion({ Box, Input, Text }: Kit, board: Board, chip: Chip, field: Field): RenderElement {
  const prompt = field.isAnswered ? undefined : chip.prompt;
  const count = (text: string) => {
    field.typed = text.length;
    board.redraw();
  };
  const send = (text: string) => {
    if (!prompt) return;
    field.noteAnswer();
    board.redraw();
    const { id: promptId, secret } = prompt;
    board.act(board.bridge.request("task/input", { taskId: chip.taskId, promptId, text: `${text}\n`, secret }));
  };
  const size = prompt && !prompt.secret ? { flexGrow: 1 } : { width: 0, height: 0 };
  return (
    <Box columnGap={1} flexWrap="wrap">
      <Text color={prompt ? "warning" : "inactive"}>
        {plain(prompt?.text ?? "Answered. Esc goes back to the prompt.")}
      </Text>
      <Box {...(prompt?.secret ? {} : { flexGrow: 1, width: 20 })}>
        <Box {...size} overflow="hidden">
          <Input key={field.key} autoFocus submitLabel="answer" onInput={count} onSubmit={send} />
        </Box>
        {prompt?.secret && <Text>{"•".repeat(field.typed).padEnd(8, "_")}</Text>}
      </Box>
      {prompt && field.typed === 0 && <Text dimColor>click, or Ctrl+X Tab, before you type</Text>}
    </Box>
  );
}
