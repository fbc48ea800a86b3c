// The connection to "chipd bridge", which each half of the plugin makes for itself.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Chip, Requests } from "../../client/src/protocol.ts";

/** What "chipd setup" has written beside this file. besideShell is for the model, and "" if opencode's shell is off. */
export const settings = (
  JSON.parse(readFileSync(new URL("settings.json", import.meta.url), "utf8")) as {
    chipd: { command: string; args: string[]; besideShell: string };
  }
).chipd;

interface Greeting {
  socket: string;
  token: string;
}

interface Methods extends Requests {
  "command/split": { params: { command: string }; result: { text: string; words: string[] }[] };
}

/** The bridge adds the chat of the session. */
type Params<M extends keyof Methods> = Omit<Methods[M]["params"], "chatId">;

export class Bridge {
  onChips?: (session: string, chips: Chip[]) => void;
  /** The host has gone, and its chips with it. The next call starts another. */
  onEnd?: () => void;
  private greeting?: Promise<Greeting>;
  private readonly closing = new AbortController();

  constructor(private readonly directory: string) {}

  /** Rejects with a message for a person or a model. Aborting cancels the request in the host. */
  async call<M extends keyof Methods>(
    method: M,
    params: Params<M>,
    session = "",
    signal?: AbortSignal,
  ): Promise<Methods[M]["result"]> {
    const { socket, token } = await (this.greeting ??= this.start());
    const path = `/${method}?session=${encodeURIComponent(session)}`;
    const options = { socketPath: socket, path, method: "POST", headers: { Authorization: `Bearer ${token}` }, signal };
    const body = await new Promise<string>((resolve, reject) => {
      request(options, (response) => {
        text(response).then((body) => (response.statusCode === 200 ? resolve(body) : reject(new Error(body))), reject);
      })
        .on("error", reject)
        .end(JSON.stringify(params));
    });
    return JSON.parse(body) as Methods[M]["result"];
  }

  close(): void {
    this.closing.abort();
  }

  private start(): Promise<Greeting> {
    const child = spawn(settings.command, settings.args, { cwd: this.directory, signal: this.closing.signal });
    const complaint = text(child.stderr).catch(String);
    return new Promise((resolve, reject) => {
      createInterface(child.stdout).on("line", (line) => {
        const message = JSON.parse(line) as Greeting | { session: string; chips: Chip[] };
        if ("socket" in message) resolve(message);
        else this.onChips?.(message.session, message.chips);
      });
      child.on("error", reject).on("close", () => {
        this.greeting = undefined;
        this.onEnd?.();
        void complaint.then((said) => reject(new Error(`chipd cannot be reached: ${said}`)));
      });
    });
  }
}
