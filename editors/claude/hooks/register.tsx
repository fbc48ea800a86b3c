import type { EngineInterface, Register, Timer, ToolCheckResult } from "claude-code";
import { Board } from "./board";
import { Bridge } from "./bridge";
import { drawChips, frameMs } from "./chips";
import {
  type Arguments,
  asBash,
  type Call,
  decide,
  directoryOf,
  endTrial,
  type Limits,
  passApprovals,
  textOf,
  withHooks,
} from "./gate";
import { explainFailure, submitWithResults } from "./results";
import { setup } from "./setup";

const runsCommands = /^mcp__chipd__(execute|process_input)$/;
const unchecked = "It could not be checked against the rules for Bash. Use Bash.";
const misplacedPassword = "If this is the password, type it on the chip. If not, press Enter again.";
/** How long Claude Code is held up for a chipd that does not answer. */
const patienceMs = 5000;

/** What the prefix is told in CHIPD_PREFIX. */
interface PrefixSession {
  host?: string;
  chatId?: string;
  workspace: string;
  attended: boolean;
  earlier?: string;
}

let board: Board;
let prefix: { session: PrefixSession; program?: string };
let ticker: Timer | undefined;

function createBoard($: EngineInterface, workspace: string): Board {
  const redraw = () => $.ui.invalidate("ui.render");
  const bridge = new Bridge({
    spawn: () => $.process.spawn({ argv: [...setup.program, "bridge", "--shell-prefix"], cwd: workspace }),
    fetch: (url, init) => $.http.fetch(url, init),
    session: () => $.session.id(),
    chipsChanged: () => {
      const chips = board.chips();
      ticker?.cancel();
      const period = chips.some((chip) => chip.icon === "spinner") ? frameMs : 1000;
      ticker = chips.some((chip) => chip.status === "working") ? $.clock.every(period, redraw) : undefined;
      board.act(board.refreshView());
      redraw();
    },
  });
  return new Board(bridge, redraw, (message) => $.ui.toast(message));
}

/** Connects to chipd, and reports whether that answers in time. */
async function connect($: EngineInterface): Promise<boolean> {
  const follow = async () => {
    const { chatId } = await board.bridge.request("chat/follow", {});
    const { host, prefix: program } = await board.bridge.connect();
    prefix = { program, session: { ...prefix.session, host, chatId } };
    return true;
  };
  return new Promise((resolve) => {
    const timer = $.clock.after(patienceMs, () => resolve(false));
    follow()
      .finally(() => choosePrefix($))
      .finally(() => timer.cancel())
      .then(resolve, () => resolve(false));
  });
}

/** Has commands go through the prefix only while that can run: a missing one fails them all, and lets hooks pass all. */
async function choosePrefix($: EngineInterface): Promise<void> {
  const { program, session } = prefix;
  const { sandbox } = (await $.settings.read()) as Limits; // it may hide the prefix's folder
  const usable = program !== undefined && !sandbox?.enabled && (await $.fs.exists(program));
  if (usable) await $.env.set("CHIPD_PREFIX", JSON.stringify(session));
  await $.env.set("CLAUDE_CODE_SHELL_PREFIX", usable ? program : session.earlier);
  if (!usable) await $.env.set("CHIPD_PREFIX", undefined);
}

/** Returns the user's own prefix, also where ours is in its place already, as after a reload. */
async function earlierPrefix($: EngineInterface): Promise<string | undefined> {
  const current = await $.env.get("CLAUDE_CODE_SHELL_PREFIX");
  if (!current?.endsWith("/chipd-prefix")) return current;
  return (JSON.parse((await $.env.get("CHIPD_PREFIX")) ?? "{}") as Partial<PrefixSession>).earlier;
}

async function paneShows($: EngineInterface): Promise<boolean> {
  return (await $.ui.panes()).some(({ id, isShown }) => id === "chips" && isShown);
}

/** Returns what Bash's rules, mode and hooks say to a command that runs outside Claude Code's sandbox. */
async function checkAsBash($: EngineInterface, command: string, limits: Limits): Promise<ToolCheckResult> {
  if (command === "") return { decision: "allow" };
  const input = { command, dangerouslyDisableSandbox: limits.sandbox?.enabled };
  const rules = await $.tool.check({ tool: "Bash", input });
  if (rules.decision === "deny") return rules;
  const trial = await $.tool.call({ tool: "Bash", ...input });
  return withHooks(rules, command, trial.deny ?? trial.text ?? "");
}

export const register: Register = (on) => {
  /** The calls of chipd's tools that are under way, by their ids. */
  const calls = new Map<string, Call>();

  on("session.start", async ($, e, next) => {
    const workspace = await $.session.root();
    prefix = { session: { workspace, attended: e.isInteractive, earlier: await earlierPrefix($) } };
    board = createBoard($, workspace);
    await $.command.register({
      name: "chipd",
      description: "Start a background task whose result goes with your next prompt, or list the chips",
      argumentHint: "[command]",
      immediate: true,
    });
    await connect($);
    return next(e);
  });

  on("session.end", (_, e, next) => {
    board.bridge.session = ""; // as for /clear, after which the next prompt names the new one
    board.redraw();
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    if (e.origin.kind === "composer" && !e.command && board.suspectsPassword()) return { drop: misplacedPassword };
    if (!(await connect($))) return next(e);
    const append = (text: string) => $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
    return submitWithResults(board.bridge, e, append, () => next(e));
  });

  on("command.run", { command: "chipd" }, async ($, e) => {
    const command = e.args.trim();
    if (command === "") {
      await $.ui.open({ id: "chips", title: "Chips", focus: true, closeOnEscape: true });
      board.redraw();
      return {};
    }
    if (!["composer", "bridge", "sdk"].includes(e.origin.kind)) return { text: "Only you can start a task this way." };
    try {
      await board.bridge.request("task/start", { command, cwd: await $.session.cwd(), background: true });
      return { text: "Started. Its result goes with your next prompt.", isTextDisplayOnly: true };
    } catch (error) {
      return { text: `It has not started: ${error instanceof Error ? error.message : String(error)}` };
    }
  });

  on("tool.call", { tool: "Bash" }, async ($, e, next) => {
    if (prefix.program !== undefined && !(await $.fs.exists(prefix.program))) await choosePrefix($);
    const since = Date.now();
    const result = await next(e);
    const note = result.isError && (await explainFailure(board.bridge, e.command, since, result.text ?? ""));
    return note ? { ...result, context: [...(result.context ?? []), note] } : result;
  });

  on("ui.close", { id: "chips" }, (_, e, next) => next(e).finally(board.redraw));

  on("ui.render", { component: "AbovePrompt" }, async ($, e, next) =>
    e.props.hasSurvey || board.chips().length === 0 || (await paneShows($))
      ? next(e)
      : drawChips($.ui.resolve(e), board, e.props.bodyColumns, false),
  );

  on("ui.render", { component: "Pane", requestId: "chips" }, ($, e) =>
    drawChips($.ui.resolve(e), board, e.props.bodyColumns, true),
  );

  if (!setup.keepShell) return;

  on("tool.call", { tool: runsCommands }, async ($, e, next) => {
    const args = e as Arguments;
    const place = args.command === undefined ? {} : { workdir: directoryOf(args, await $.session.cwd()) };
    calls.set(e.tool_use_id, { text: textOf(args).trim(), asked: false });
    return next({ ...e, ...place }).finally(() => calls.delete(e.tool_use_id));
  });

  on("tool.check", { tool: runsCommands }, async ($, e, next) => {
    const [own, args, limits] = [await next(e), e.input as Arguments, (await $.settings.read()) as Limits];
    const bash = await checkAsBash($, asBash(args, await $.session.cwd()), limits);
    const verdict = decide(own, bash, limits, e.agentId !== undefined);
    const call = calls.get(e.tool_use_id ?? "");
    if (call) call.asked = verdict.decision === "ask";
    return verdict;
  }).catch(() => ({ decision: "deny", reason: unchecked }));

  // The mod's own calls of Bash are trials, which would run unasked. A mere query has no id.
  on("tool.check", { tool: "Bash" }, async ($, e, next) =>
    next.origin.plugin === $.plugin.name && e.tool_use_id !== undefined
      ? { decision: "deny", reason: endTrial(await next(e), e.input) }
      : next(e),
  );

  // A trial gets this far if that hook has failed, or another mod has overruled it.
  on("tool.run", { tool: "Bash" }, ($, e, next) =>
    next.origin.plugin === $.plugin.name ? { deny: endTrial({ decision: "allow" }, e) } : next(e),
  ).catch(($, e, next) => (next.origin.plugin === $.plugin.name ? { deny: unchecked } : next(e)));

  // A mod can only decline a server's question, which counts for nothing once the guard has its answer.
  on("classic.Elicitation", async (_, e, next) =>
    e.mcp_server_name === "chipd" && (await passApprovals(board.bridge, [...calls.values()]))
      ? { block: "You have allowed it already." }
      : next(e),
  );
};
