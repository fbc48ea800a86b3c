import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync, existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Client, type Options, type Task } from "chipd-client";
import { chromium, type Browser } from "playwright-core";
import { Files, type Reply, type Request } from "../scripted/files.js";
import { CodeServer } from "./codeServer.js";
import { eventually, patienceMs } from "./wait.js";
import { Window } from "./window.js";

export const screenshots = resolve(import.meta.dirname, "../../screenshots");
export const viewport = { width: 1100, height: 720 };

/** A person at a real VS Code window with the chat view open, and the script of the model behind it. */
export class Editor extends Window {
  readonly server = new CodeServer();
  readonly files = new Files(this.server.root);
  private url = "";
  private configured = false;
  private browser?: Browser;

  async start(): Promise<void> {
    this.url = await this.server.start();
    this.browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      handleSIGINT: false, // Playwright would exit before the server is stopped
      // Only loopback resolves, so the editor reaches nothing outside the test.
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const context = await this.browser.newContext({
      viewport,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(patienceMs);
    this.page = await context.newPage();
    await this.open();
  }

  override open(url = this.url): Promise<void> {
    return super.open(url);
  }

  async openSecondWindow(): Promise<Window> {
    const window = new Window();
    window.page = await this.page.context().newPage();
    await window.open(this.url);
    return window;
  }

  /** Starts from a fresh page, so that what a failed scenario has left open does not fail the next. */
  async recover(): Promise<void> {
    await this.page.setViewportSize(viewport);
    await this.open();
  }

  /** Closes the browser's tab, and opens the workspace in a new one. */
  async reopenTab(): Promise<void> {
    const closed = this.page;
    this.page = await closed.context().newPage();
    await closed.close();
    await this.open();
  }

  /** Goes to the window for these parameters of code-server's address. */
  async openWith(query: Record<string, string>): Promise<void> {
    await this.open(new URL(`?${new URLSearchParams(query).toString()}`, this.url).href);
  }

  async stop(): Promise<void> {
    await Promise.all([this.server.stop(), this.browser?.close()]);
  }

  /** Ends all tasks and chats, and forgets the script and the settings. */
  async reset(): Promise<void> {
    await this.pressInWorkbench("Escape");
    this.server.askBefore();
    if (this.configured) await this.configure({});
    for (const name of ["replies", "requests", "results", "models"] as const) this.files.write(name, []);
    if (await this.page.locator(".part.panel").isVisible()) await this.runCommand("View: Toggle Panel Visibility");
    if (await this.page.locator(".part.auxiliarybar").isVisible()) {
      await this.runCommand("View: Toggle Secondary Side Bar Visibility");
    }
    if (await this.page.locator(".tabs-container .tab").count()) await this.runCommand("View: Close All Editors");
    if (!(await this.titleButton("New Chat").isVisible())) {
      await this.runCommand("chipd: Focus on Chat View");
    }
    await this.asOutsider(async (client) => {
      const { tasks } = await client.request("task/list", {});
      for (const chatId of new Set(tasks.map((task) => task.chatId))) await client.request("chat/close", { chatId });
    });
    await this.view.getByRole("toolbar").waitFor({ state: "detached" });
    const welcome = this.view.locator(".welcome");
    if (!(await welcome.isVisible())) await this.press("New Chat");
    await welcome.waitFor();
    await this.input.fill("");
  }

  /** Sends a prompt, which the model answers with these replies in turn. */
  async prompt(text: string, ...replies: Reply[]): Promise<void> {
    await this.button("Send").waitFor();
    this.files.append("replies", ...replies);
    const sent = this.transcript.getByRole("article", { name: "You", exact: true });
    const before = await sent.count();
    await this.submit(text);
    const unsent = replies[0]?.fail && !replies[0].text;
    await (unsent ? this.transcript.getByText("was not sent") : sent.nth(before)).waitFor();
  }

  /** Waits until the model has had its last reply asked for and the turn is over, and returns that request. */
  async endOfTurn(): Promise<Request> {
    const request = await eventually(() => this.files.read("requests")[this.files.read("replies").length - 1]);
    await this.button("Send").waitFor();
    return request;
  }

  /** The last message of the turn's last request. */
  async lastMessage(): Promise<string> {
    return (await this.endOfTurn()).messages.at(-1) ?? "";
  }

  /** Replaces the settings until the window's title shows that they apply; one that is still starting misses changes. */
  async configure(settings: object): Promise<void> {
    const title = randomUUID();
    this.configured = Object.keys(settings).length > 0;
    await eventually(() => {
      this.server.configure({ ...settings, "window.title": title });
      return this.page
        .waitForFunction(`document.title.includes("${title}")`, null, { timeout: 3000 })
        .catch(() => false);
    });
  }

  /** Starts a background command as an outside agent does. */
  async runAsAgent(command: string, options?: Options): Promise<void> {
    const call = { name: "execute", arguments: { command, run_in_background: true } };
    const chat = { chatId: "outside", chatTitle: "Another agent" };
    await this.asOutsider((client) => client.request("tools/call", { ...chat, ...call }), options);
  }

  async lastTask(): Promise<Task> {
    return this.asOutsider((client) => eventually(async () => (await client.request("task/list", {})).tasks.at(-1)));
  }

  /** Joins the workspace's host as another program would, for as long as `use` takes. */
  async asOutsider<T>(use: (client: Client) => Promise<T>, initializationOptions?: Options): Promise<T> {
    const { binary, workspace, variables } = this.server;
    const args = [...Object.entries(variables).map((pair) => pair.join("=")), binary, "serve", "--shared"];
    const client = new Client({ command: "env", args, workspace, initializationOptions });
    return use(client).finally(() => client.close());
  }

  write(name: string, text = ""): void {
    const path = resolve(this.server.workspace, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o755 });
  }

  /** The text of a workspace file, or "" if there is none. */
  read(name: string): string {
    const path = resolve(this.server.workspace, name);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }
}

/** Tests by name. Each starts in an empty chat. */
export type Scenarios = Record<string, (editor: Editor) => Promise<void>>;
