import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client, type Options, type Task } from "chipd-client";
import { chromium, type Browser } from "playwright-core";
import { Files, type Reply, type Request } from "../scripted/files.js";
import { CodeServer } from "./codeServer.js";
import { eventually, patienceMs } from "./wait.js";
import { Window } from "./window.js";

export const screenshots = resolve(import.meta.dirname, "../../screenshots");

/** A person at a real VS Code window with the chat view open, and the script of the model behind it. */
export class Editor extends Window {
  readonly server = new CodeServer();
  readonly files = new Files(this.server.root);
  private url = "";
  private configured = false;
  private browser?: Browser;

  async start(): Promise<void> {
    rmSync(screenshots, { recursive: true, force: true });
    mkdirSync(screenshots);
    this.url = await this.server.start();
    this.browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      handleSIGINT: false, // Playwright would exit before the server is stopped
      // Only loopback resolves, so the editor reaches nothing outside the test.
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const context = await this.browser.newContext({
      viewport: { width: 1100, height: 720 },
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

  async stop(): Promise<void> {
    await Promise.all([this.server.stop(), this.browser?.close()]);
  }

  /** Ends all tasks and chats, and forgets the script and the settings. */
  async reset(): Promise<void> {
    await this.pressInWorkbench("Escape");
    if (this.configured) await this.configure({});
    for (const name of ["replies", "requests", "results", "models"] as const) this.files.write(name, []);
    if (await this.page.locator(".part.panel").isVisible()) await this.runCommand("View: Toggle Panel Visibility");
    if (await this.page.locator(".tabs-container .tab").count()) await this.runCommand("View: Close All Editors");
    if (!(await this.page.getByRole("button", { name: "New Chat", exact: true }).isVisible())) {
      await this.runCommand("chipd: Focus on Chat View");
    }
    await this.asOutsider(async (client) => {
      const { tasks } = await client.request("task/list", {});
      for (const chatId of new Set(tasks.map((task) => task.chatId))) await client.request("chat/close", { chatId });
    });
    await this.view.getByRole("toolbar").waitFor({ state: "detached" });
    const welcome = this.view.locator(".welcome");
    if (!(await welcome.isVisible())) await this.page.getByRole("button", { name: "New Chat", exact: true }).click();
    await welcome.waitFor();
    await this.input.fill("");
  }

  /** Sends a prompt, which the model answers with these replies in turn. */
  async prompt(text: string, ...replies: Reply[]): Promise<void> {
    await this.button("Send").waitFor();
    this.files.append("replies", ...replies);
    const outcomes = this.transcript.getByRole("article", { name: /^(You|Error)$/ });
    const before = await outcomes.count();
    await this.submit(text);
    await outcomes.nth(before).waitFor();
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

  /** Turns the guard on, as it is by default, with rules that ask before these commands. */
  async guard(...commands: string[]): Promise<void> {
    this.server.askBefore(...commands);
    await this.configure({ "chipd.autoApprove": undefined });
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
    writeFileSync(join(this.server.workspace, name), text, { mode: 0o755 });
  }

  /** The text of a workspace file, or "" if there is none. */
  read(name: string): string {
    const path = join(this.server.workspace, name);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }
}

/** Tests by name. Each starts in an empty chat. */
export type Scenarios = Record<string, (editor: Editor) => Promise<void>>;
