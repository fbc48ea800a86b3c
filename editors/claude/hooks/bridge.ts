import type { HttpInit, HttpResponse, ProcessSpawnChunk } from "claude-code";
import type { Chip, Requests } from "../../client/src/protocol";

/** What the bridge needs of Claude Code, whose `$` may not leave the module that registers the hooks. */
export interface Engine {
  spawn(): AsyncIterable<ProcessSpawnChunk>;
  fetch(url: string, init: HttpInit): Promise<HttpResponse>;
  session(): Promise<string>;
  chipsChanged(): void;
}

interface Greeting {
  socket: string;
  token: string;
  prefix?: string;
  host?: string;
}

/** A client of `chipd bridge`; see docs/bridge.md. */
export class Bridge {
  /** By conversation. It is empty while no bridge runs. */
  readonly chips = new Map<string, Chip[]>();
  /** The conversation of the latest request. */
  session = "";
  private greeting?: Promise<Greeting>;

  constructor(private readonly engine: Engine) {}

  /** Starts the bridge unless it runs, and rejects with its complaint if it cannot. */
  connect(): Promise<Greeting> {
    return (this.greeting ??= new Promise((resolve, reject) => {
      void this.read(resolve)
        .catch(reject)
        .finally(() => {
          this.greeting = undefined;
          this.chips.clear();
          this.engine.chipsChanged();
        });
    }));
  }

  /** Sends a request in the current conversation. */
  async request<M extends keyof Requests>(
    method: M,
    params: Omit<Requests[M]["params"], "chatId">,
  ): Promise<Requests[M]["result"]> {
    const { socket, token } = await this.connect();
    this.session = await this.engine.session();
    const response = await this.engine.fetch(`http://chipd/${method}?session=${encodeURIComponent(this.session)}`, {
      method: "POST",
      socketPath: socket,
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(params),
    });
    if (!response.ok) throw new Error(response.text.trim());
    return JSON.parse(response.text) as Requests[M]["result"];
  }

  private async read(greet: (greeting: Greeting) => void): Promise<never> {
    let unfinished = "";
    let complaint = "";
    for await (const { stream, text } of this.engine.spawn()) {
      if (stream === "stderr") {
        complaint = (complaint + text).slice(-1000);
        continue;
      }
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const message = JSON.parse(line) as Greeting | { session: string; chips: Chip[] };
        if ("socket" in message) {
          greet(message);
        } else {
          this.chips.set(message.session, message.chips);
          this.engine.chipsChanged();
        }
      }
    }
    throw new Error(complaint.trim() || "chipd has ended");
  }
}
