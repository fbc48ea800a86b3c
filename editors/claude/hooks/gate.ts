import type { ToolCheckResult } from "claude-code";
import type { Bridge } from "./bridge";

/** The arguments of chipd's tools that say what runs. */
export interface Arguments {
  command?: unknown;
  workdir?: unknown;
  text?: unknown;
}

/** The part of Claude Code's settings that a query about Bash does not apply. */
export interface Limits {
  sandbox?: { enabled?: boolean; allowUnsandboxedCommands?: boolean };
}

/** A call that is under way. If the person was asked, it reaches the guard only after their yes. */
export interface Call {
  text: string;
  asked: boolean;
}

/** Returns what a call runs, or types into a program that may be a shell. */
export function textOf({ command, text }: Arguments): string {
  const given = command ?? text ?? "";
  return typeof given === "string" ? given : JSON.stringify(given);
}

/** Returns where a command is to run, given where Bash would. */
export function directoryOf({ workdir }: Arguments, cwd: string): string {
  if (typeof workdir !== "string" || workdir === "") return cwd;
  return /^([/\\~]|[a-z]:)/i.test(workdir) ? workdir : `${cwd}/${workdir}`;
}

/** Returns the Bash command that would do the same as a call. */
export function asBash(args: Arguments, cwd: string): string {
  const directory = directoryOf(args, cwd);
  const text = textOf(args).trim();
  return directory === cwd ? text : `cd '${directory.replaceAll("'", `'"'"'`)}' && ${text}`;
}

/** Decides a call of chipd's tools so that it is no easier than Bash. An ask in our own words goes to the person. */
export function decide(own: ToolCheckResult, bash: ToolCheckResult, limits: Limits, inSubagent: boolean) {
  const ask = (reason: string): ToolCheckResult => ({ decision: "ask", reason });
  if (own.decision === "deny") return own;
  if (bash.decision === "deny") return bash;
  if (limits.sandbox?.enabled && limits.sandbox.allowUnsandboxedCommands === false) {
    return { decision: "deny", reason: "Commands may run only in Claude Code's sandbox here. Use Bash." } as const;
  }
  if (bash.decision === "ask") return ask("Bash would ask for this too.");
  if (own.decision === "ask" && (own.rule ?? own.hook)) return ask(own.reason ?? "Your settings ask for this.");
  return inSubagent ? ask("A subagent wants this, which may not have Bash.") : bash;
}

// A query about Bash runs no hooks, and a mod cannot list those of plugins and skills. So the command is tried: the
// mod calls Bash, the hooks see that call, and the mod denies it before it runs, with their verdict as the reason.

/** Tells that reason from a hook's, which may quote the command. */
const trialMark = crypto.randomUUID();

/** Returns the reason with which to end a trial. The input is the call's as the hooks have left it. */
export function endTrial({ decision, reason, hook }: ToolCheckResult, input: unknown): string {
  return trialMark + JSON.stringify({ decision, reason, hook, command: textOf(input as Arguments) });
}

/** Adds what the hooks said in a trial to the verdict of the rules and the mode. It can only get stricter. */
export function withHooks(rules: ToolCheckResult, command: string, denial: string): ToolCheckResult {
  const report = denial.split(trialMark)[1];
  if (report === undefined) return { decision: "deny", reason: denial };
  const tried = JSON.parse(report) as ToolCheckResult & { command: string };
  if (tried.decision === "deny") return { decision: "deny", reason: tried.reason };
  const objects = (tried.decision === "ask" && tried.hook !== undefined) || tried.command !== command;
  return objects ? { decision: "ask" } : rules;
}

/** Gives the guard the yes that the person has given Claude Code, and reports whether no question is left. */
export async function passApprovals(bridge: Bridge, calls: Call[]): Promise<boolean> {
  const approved = (command: string) => {
    const alike = calls.filter(({ text }) => text === command.trim());
    return alike.length > 0 && alike.every(({ asked }) => asked);
  };
  const { chats } = await bridge.request("chips/list", {});
  const asking = chats.flatMap(({ chips }) => chips).filter(({ approval }) => approval);
  let passed = 0;
  for (const { taskId, approval } of asking) {
    if (approval && !approval.signal && approved(approval.command)) {
      await bridge.request("task/approve", { taskId, approvalId: approval.id });
      passed++;
    }
  }
  return passed > 0 && passed === asking.length;
}
