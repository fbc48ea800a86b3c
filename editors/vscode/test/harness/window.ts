import type { Chip } from "chipd-client";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { eventually } from "./wait.js";

/** One window of VS Code, with the chat view open. */
export class Window {
  page!: Page;
  /** The name of the chat view's frame. */
  private frame = "";

  /** The chat view. */
  get view(): FrameLocator {
    return this.webview(`[name="${this.frame}"]`);
  }

  /** It asks until the panel is there, since a window that is still starting may miss that. */
  async openPanel(): Promise<FrameLocator> {
    await eventually(async () => {
      await this.press("Show All Chips");
      const shown = this.panel.locator(".chips-view").waitFor({ timeout: 10_000 });
      return shown.then(() => true).catch(() => false);
    });
    return this.panel;
  }

  get panel(): FrameLocator {
    return this.webview(`:not([name="${this.frame}"])`);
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

  get approval(): Locator {
    return this.view.getByRole("article", { name: "Approval" });
  }

  /** VS Code only hides the box when it closes, and typing does not wait for an element to show. */
  get passwordBox(): Locator {
    return this.page.locator(".quick-input-box input[type=password]:visible");
  }

  get terminal(): Locator {
    return this.page.locator(".terminal-wrapper.active .xterm-rows");
  }

  get terminalInput(): Locator {
    return this.page.locator(".terminal-wrapper.active .xterm-helper-textarea");
  }

  get statusItem(): Locator {
    return this.page.locator('[id="chipd.chipd.chips"]');
  }

  /** Waits for a chip with this icon. */
  async chip(icon: Chip["icon"]): Promise<Locator> {
    const chip = this.view.locator(`.chip[data-icon="${icon}"]`).first();
    await chip.waitFor();
    return chip;
  }

  /** The transcript's row with this text. */
  row(text: string | RegExp): Locator {
    return this.transcript.locator("details").filter({ has: this.view.locator("summary", { hasText: text }) });
  }

  button(name: string | RegExp): Locator {
    return this.view.getByRole("button", { name, exact: true });
  }

  /** Waits until the question that shows takes an answer. */
  async readApproval(): Promise<void> {
    await this.approval.getByRole("button", { name: "Allow", exact: true, disabled: false }).waitFor();
  }

  async awaitDraft(text: string): Promise<void> {
    await eventually(async () => (await this.input.inputValue()) === text);
  }

  async submit(text: string): Promise<void> {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /**
   * Gives a key to VS Code itself, whatever has the focus. A view takes the focus at any moment after it was opened,
   * swallows keys while it loads, and then passes them on late.
   */
  protected async pressInWorkbench(code: "Escape" | "F1"): Promise<void> {
    const keyCode = { Escape: 27, F1: 112 }[code];
    await this.page.locator(".monaco-workbench").dispatchEvent("keydown", { code, keyCode });
  }

  /** Runs a command through the command palette, without relying on the focus. */
  async runCommand(title: string): Promise<void> {
    await this.pressInWorkbench("F1");
    const input = this.page.locator(".quick-input-box input");
    await input.waitFor();
    await input.evaluate((node: HTMLInputElement, text) => (node.value = text), `>${title}`);
    await input.dispatchEvent("input");
    await this.page.locator(".quick-input-list .highlight").first().waitFor(); // until then, rows change under a click
    await this.pick(title);
  }

  async press(action: "New Chat" | "Open Earlier Chat" | "Show All Chips" | "Show Standing Answers"): Promise<void> {
    await this.titleButton(action).click();
  }

  protected titleButton(name: string): Locator {
    return this.page.locator(".part.sidebar").getByRole("button", { name, exact: true });
  }

  async pick(text: string): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click();
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.runCommand("Developer: Reload Window")]);
    await this.awaitView();
  }

  /** Goes to a workspace's address, and opens the chat view. */
  async open(url: string): Promise<void> {
    await this.page.goto(url);
    await this.showView();
  }

  async showView(): Promise<void> {
    const tab = this.page.getByRole("tab", { name: "chipd" });
    await eventually(async () => (await tab.getAttribute("aria-selected")) === "true" || tab.click());
    await this.awaitView();
  }

  /** Leaves VS Code for a plain page of the same site. */
  async close(): Promise<void> {
    await this.page.goto(new URL("healthz", this.page.url()).href);
  }

  /** Finds the chat view's frame, which is a new one after a restart of the extensions, once it has this text. */
  async awaitView(text = ""): Promise<void> {
    await eventually(async () => {
      for (const frame of await this.page.locator("iframe.webview.ready").all()) {
        this.frame = (await frame.getAttribute("name", { timeout: 1000 }).catch(() => null)) ?? "";
        const main = this.view.locator(".chat-view", { hasText: text });
        if (await main.getByRole("textbox", { name: "Prompt" }).count()) return true;
      }
      return false;
    });
    await this.view.getByRole("option", { name: "Scripted model" }).waitFor({ state: "attached" });
  }

  /** Drags the side bar's edge, which snaps shut below 170 px. */
  async setViewWidth(width: number): Promise<void> {
    const { mouse } = this.page;
    const box = await eventually(() => this.page.locator(".part.sidebar").boundingBox());
    await mouse.move(box.x + box.width, 300);
    await mouse.down();
    await mouse.move(box.x + width, 300, { steps: 2 });
    await mouse.up();
    await eventually(async () => Math.abs((await this.view.locator("body").evaluate(() => innerWidth)) - width) < 3);
  }

  private webview(selector: string): FrameLocator {
    return this.page.frameLocator(`iframe.webview.ready${selector}`).frameLocator("#active-frame");
  }
}
