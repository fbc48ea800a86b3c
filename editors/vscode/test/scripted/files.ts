// The files through which a test and the scripted model talk. They lie in the folder that SCRIPTED_MODEL_DIR names.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface ToolUse {
  name: string;
  input: object;
}

/** What the model does with one request. */
export interface Reply {
  text?: string;
  /** After the text. */
  calls?: ToolUse[];
  /** Before the text: a part with this thought and one with data, which are no kinds that the extension knows. */
  thought?: string;
  /** Before anything: wait until the test resumes this name. */
  silentUntil?: string;
  /** After the text's first word: wait until the test resumes this name. */
  pauseUntil?: string;
  /** After the above: fail with this message. */
  fail?: string;
  /** After the above: never end, not even when cancelled. */
  hang?: boolean;
}

export interface Request {
  /** Each message as text; a tool call is its input's JSON, and a tool result its text. */
  messages: string[];
  tools: string[];
  model: string;
}

interface Contents {
  /** The nth reply answers the nth request. */
  replies: Reply[];
  requests: Request[];
  /** The last of these is the input of a tool that a prompt in the built-in chat names. */
  inputs: object[];
  /** What those tools gave. */
  results: string[];
  /** The names of the window's folders as extensions were told them, each time that they were noted. */
  folders: string[][];
  /** Models on offer besides the scripted one, which are listed before it. They answer from the same script. */
  models: { name: string; maxInputTokens: number; requiresAuthorization?: boolean }[];
}

export class Files {
  constructor(private readonly dir: string) {}

  read<K extends keyof Contents>(name: K): Contents[K] {
    const path = join(this.dir, name);
    return JSON.parse(existsSync(path) ? readFileSync(path, "utf8") : "[]") as Contents[K];
  }

  write<K extends keyof Contents>(name: K, items: Contents[K][number][]): void {
    const path = join(this.dir, name);
    writeFileSync(`${path}.new`, JSON.stringify(items));
    renameSync(`${path}.new`, path);
  }

  resume(name: string): void {
    writeFileSync(join(this.dir, `resumed-${name}`), "");
  }

  isResumed(name: string): boolean {
    return existsSync(join(this.dir, `resumed-${name}`));
  }

  append<K extends keyof Contents>(name: K, ...items: Contents[K][number][]): void {
    this.write(name, [...this.read(name), ...items]);
  }
}
