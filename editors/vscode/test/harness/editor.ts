import { mkdirSync, readFileSync, rmSync, writeFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client, type Chip } from "chipd-client";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";
import { Files, type Reply, type Request } from "../scripted/files.js";
import { CodeServer } from "./codeServer.js";
import { eventually, patienceMs } from "./wait.js";

export const screenshots = resolve(import.meta.dirname, "../../screenshots");

/** A person at a real VS Code window with the chat view open, and the script of the model behind it. */
export class Editor {
  readonly server = new CodeServer();
  readonly files = new Files(this.server.root);
  page!: Page;
  private browser?: Browser;

  async start(): Promise<void> {
    rmSync(screenshots, { recursive: true, force: true });
    mkdirSync(screenshots);
    const url = await this.server.start();
    this.browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      handleSIGINT: false, // Playwright would exit before the server is stopped
      // Only loopback resolves, so the editor reaches nothing outside the test.
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1100, height: 720 }, deviceScaleFactor: 2 });
    this.page.setDefaultTimeout(patienceMs);
    await this.page.goto(url);
    await this.page.getByRole("tab", { name: "chipd" }).click();
    await this.awaitView();
  }

  async stop(): Promise<void> {
    await Promise.all([this.server.stop(), this.browser?.close()]);
  }

  /** Ends all tasks and chats, and forgets the script. */
  async reset(): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.asOutsider(async (client) => {
      const { tasks } = await client.request("task/list", {});
      for (const chatId of new Set(tasks.map((task) => task.chatId))) await client.request("chat/close", { chatId });
    });
    await this.view.getByRole("list").waitFor({ state: "detached" });
    const welcome = this.view.locator(".welcome");
    if (!(await welcome.isVisible())) await this.page.getByRole("button", { name: "New Chat", exact: true }).click();
    await welcome.waitFor();
    await this.input.fill("");
    for (const name of ["replies", "requests", "results"] as const) this.files.write(name, []);
  }

  get view() {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  get input(): Locator {
    return this.view.getByRole("textbox", { name: "Prompt" });
  }

  get transcript(): Locator {
    return this.view.getByRole("region", { name: "Transcript" });
  }

  get chips(): Locator {
    return this.view.locator(".chip");
  }

  /** Waits for a chip with this icon. */
  async chip(icon: Chip["icon"]): Promise<Locator> {
    const chip = this.view.locator(`.chip[data-icon="${icon}"]`).first();
    await chip.waitFor();
    return chip;
  }

  button(name: string | RegExp): Locator {
    return this.view.getByRole("button", { name, exact: true });
  }

  async submit(text: string): Promise<void> {
    await this.input.fill(text);
    await this.input.press("Enter");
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

  /** Runs a command through the command palette. */
  async runCommand(title: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
  }

  /** Replaces the settings until `sign` shows that they apply; a window that is still starting misses changes. */
  async configure(settings: object, sign: Locator, state: "attached" | "detached" = "attached"): Promise<void> {
    await eventually(() => {
      this.server.configure(settings);
      return sign.waitFor({ state, timeout: 3000 }).then(
        () => true,
        () => false,
      );
    });
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.runCommand("Developer: Reload Window")]);
    await this.awaitView();
  }

  /** Joins the workspace's host as another program would, for as long as `use` takes. */
  async asOutsider<T>(use: (client: Client) => Promise<T>): Promise<T> {
    const { binary, workspace, stateDir } = this.server;
    const client = new Client({ command: binary, workspace, args: ["serve", "--shared", "--state-dir", stateDir] });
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

  private async awaitView(): Promise<void> {
    await this.view.getByRole("option", { name: "Scripted model" }).waitFor({ state: "attached" });
  }
}

/** Tests by name. Each starts in an empty chat. */
export type Scenarios = Record<string, (editor: Editor) => Promise<void>>;
