// Puts a command through the permissions that opencode applies to its own shell.
import { statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { ToolContext } from "@opencode-ai/plugin";
import type { Bridge } from "./bridge.ts";

/** The programs whose arguments opencode checks for paths outside the project. */
const takePaths = new Set(["cd", "pushd", "rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat"]);

/** Rejects if a rule or the user says no. */
export async function permit(bridge: Bridge, context: ToolContext, command: string, workdir = ""): Promise<void> {
  const calls = await bridge.call("command/split", { command });
  const directory = resolve(context.directory, workdir);
  const operands = calls.flatMap(({ words: [program = "", ...rest] }) => (takePaths.has(program) ? rest : []));
  const paths = [
    directory,
    ...operands.filter((word) => !word.startsWith("-")).map((word) => resolve(directory, word)),
  ];
  const outside = paths.filter((path) => !inProject(path, context)).map((path) => join(folderOf(path), "*"));
  const patterns = calls.filter(({ words }) => words[0] !== "cd").map(({ text }) => text);
  for (const [permission, asked] of Object.entries({ external_directory: outside, bash: patterns })) {
    const unique = [...new Set(asked)];
    if (unique.length > 0) await context.ask({ permission, patterns: unique, always: unique, metadata: { command } });
  }
}

function inProject(path: string, { directory, worktree }: ToolContext): boolean {
  // Outside a repository, the worktree is the root folder.
  return [directory, worktree === "/" ? directory : worktree].some((folder) => {
    const way = relative(folder, path);
    return way.split(sep)[0] !== ".." && !isAbsolute(way);
  });
}

function folderOf(path: string): string {
  try {
    return statSync(path).isDirectory() ? path : dirname(path);
  } catch {
    return dirname(path);
  }
}
