import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execute, untilFile, use } from "../harness/commands.js";
import { screenshots, viewport, type Scenarios } from "../harness/editor.js";

/** Runs in the view: whether nothing cuts or covers the element's top and bottom. */
function isInView(element: HTMLElement): boolean {
  const { x, width, top, bottom } = element.getBoundingClientRect();
  const root = element.getRootNode() as ShadowRoot;
  return [top + 2, bottom - 2].every((y) => element.contains(root.elementFromPoint(x + width / 2, y)));
}

/** Runs in the view: the words of the element that lie on more than one line. */
function brokenWords(element: HTMLElement): string[] {
  const broken = [];
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    for (const { 0: word, index } of node.textContent?.matchAll(/\S+/g) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      if (range.getClientRects().length > 1) broken.push(word);
    }
  }
  return broken;
}

export const approvals: Scenarios = {
  async "the model has the five tools, and a command that a rule asks for waits for a yes"(editor) {
    editor.server.askBefore("tee");
    const call = execute("echo $((6 * 7))nd | tee approved.txt", { model_intent: "counting", timeout: "5m" });
    await editor.prompt("Count.", call, { text: "It is the answer." });
    await editor.approval.getByText("tee approved.txt").waitFor();
    await editor.approval.getByText("It is risky").waitFor();
    assert.equal(editor.read("approved.txt"), "");

    await editor.button("Allow").click();

    const { messages, tools } = await editor.endOfTurn();
    assert.deepEqual(tools.sort(), ["execute", "process_input", "process_list", "process_output", "process_signal"]);
    assert.match(messages.at(-1) ?? "", /exit 0[^]*\n\n42nd/);
    await editor.transcript.locator("summary", { hasText: "Counting using echo, tee" }).waitFor();
  },

  async "a row and a chip say what the sandbox blocked, and a grant for the chat can be taken back"(editor) {
    const { outside } = editor.server;
    const write = (name: string, rest = {}) => execute(`echo in >inside.txt; echo out >${outside}/${name}`, rest);
    await editor.prompt("Go.", write("blocked", { run_in_background: true }), { text: "Oh.", silentUntil: "blocked" });
    await editor.transcript.locator("summary .note", { hasText: `${outside}/blocked` }).waitFor();
    editor.files.resume("blocked");
    await editor.endOfTurn();
    assert.deepEqual([editor.read("inside.txt"), editor.read(`${outside}/blocked`)], ["in\n", ""]);

    await editor.prompt("Ask.", write("first", { needs: [`write:${outside}`] }), write("second"), { text: "Done." });
    await editor.button("Allow for this chat").click();
    await editor.endOfTurn();
    assert.equal(editor.read(`${outside}/second`), "out\n");

    await editor.press("Show Standing Answers");
    await editor.pick(outside);
    await editor.page.getByPlaceholder("no standing answer").press("Escape");
    const late = execute(`${untilFile("late")}; echo out >${outside}/third`, { run_in_background: true });
    await editor.prompt("Again.", late, { text: "Started." });
    await editor.endOfTurn();
    editor.write("late");
    await editor.chips.locator(".badge", { hasText: "blocked" }).waitFor();
    assert.equal(editor.read(`${outside}/third`), "");
  },

  async "a press does not answer the next question, and Skip can say why"(editor) {
    editor.server.askBefore("touch");
    const calls = ["touch wanted.txt", "git reset --hard"].map((command) => ({ name: "execute", input: { command } }));
    await editor.prompt("Go.", { calls }, { text: "Fine." });
    await editor.readApproval();
    // It presses the keys and the button in the very moment in which the second question shows.
    await editor.view.locator("chipd-chips").evaluate((element) => {
      const root = element.shadowRoot ?? element;
      const observer = new MutationObserver(() => {
        if (!root.querySelector("pre")?.textContent.includes("reset")) return;
        observer.disconnect();
        root.querySelector<HTMLElement>(".primary")?.click();
        setTimeout(() => dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true })), 300);
      });
      observer.observe(root, { childList: true, subtree: true });
    });

    await editor.input.press("Control+Enter");

    await editor.approval.getByText("git reset --hard", { exact: true }).waitFor();
    await editor.readApproval();
    assert(existsSync(join(editor.server.workspace, "wanted.txt")));
    await editor.button("Skip and say why").click();
    await editor.approval.getByRole("textbox").pressSequentially("Stash it.\n");
    assert.match(await editor.lastMessage(), /said no[^]*Stash it\./);
    await editor
      .row(/^Skipped git reset\s*You said: Stash it\.$/)
      .locator("summary")
      .click();
    await editor.button("Run again").waitFor();
    assert.equal(await editor.button("Open log").count(), 0);
  },

  async "a reason for Skip goes with the keys for Allow and with Skip, and outlasts a look at another question"(
    editor,
  ) {
    editor.server.askBefore("tee");
    const call = execute("echo ran | tee refused.txt");
    const reason = editor.approval.getByRole("textbox");
    await editor.prompt("Go.", call, { text: "Fine." });
    await editor.readApproval();
    await editor.button("Skip and say why").click();
    await reason.fill("Not that file.");

    await reason.press("Control+Enter");

    assert.match(await editor.lastMessage(), /said no[^]*Not that file\./);
    await editor.prompt("Again.", call, { text: "Fine." });
    await editor.button("Skip and say why").click();
    await reason.fill("Still not.");
    const other = { command: "tee other.txt", run_in_background: true };
    const { chatId } = await editor.lastTask();
    await editor.asOutsider((client) => client.request("tools/call", { chatId, name: "execute", arguments: other }), {
      guard: true,
    });
    for (const command of ["other.txt", "refused.txt"]) {
      await editor.button("Other questions: 1").click();
      await editor.approval.locator("pre", { hasText: command }).waitFor();
    }
    await editor.button("Skip").click();
    assert.match(await editor.lastMessage(), /said no[^]*Still not\./);
    assert.equal(editor.read("refused.txt"), "");
  },

  async "in a short window the newest of three questions shows, with its command and buttons"(editor) {
    await editor.page.setViewportSize({ width: 1280, height: 650 });
    await editor.submit("!true");
    const { chatId } = await editor.lastTask();
    const command = (n: number) => `./deploy-${n} ${"--with-a-long-option ".repeat(12)}`;
    await editor.asOutsider(
      async (client) => {
        for (const n of [1, 2, 3]) {
          const input = { command: command(n), needs: ["network"], run_in_background: true };
          await client.request("tools/call", { chatId, name: "execute", arguments: input });
        }
      },
      { guard: true },
    );

    await editor.approval.locator("pre", { hasText: "deploy-3" }).waitFor();
    for (const part of [editor.approval.locator("pre"), ...(await editor.approval.getByRole("button").all())]) {
      assert(await part.evaluate(isInView), await part.innerText());
    }
    assert.deepEqual(await editor.approval.locator("pre").evaluate(brokenWords), []);
    await editor.page.screenshot({ path: join(screenshots, "questions.png") });
    await editor.button("Other questions: 2").click();
    await editor.approval.locator("pre", { hasText: "deploy-2" }).waitFor();
    await editor.page.setViewportSize(viewport);
  },

  async "the keys for Allow send a draft, and then allow nothing, even if pressed twice"(editor) {
    editor.server.askBefore("tee");
    await editor.prompt("Go.", execute("echo yes | tee keys.txt"), { text: "Fine." });
    await editor.readApproval();

    await editor.input.fill("!echo $((6 * 7))nd");
    await editor.input.evaluate(async (input) => {
      for (let presses = 0; presses < 2; presses++) {
        input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
        await new Promise((resolve) => setTimeout(resolve));
      }
    });

    await editor.transcript.getByText("42nd").waitFor();
    assert.equal(editor.read("keys.txt"), "");
    await editor.button("Skip").click();
    assert.match((await editor.endOfTurn()).messages.join(), /said no/);
  },

  async "Always allow is not asked again, and shows in the row, until it is taken back"(editor) {
    const call = execute("touch always.txt", { needs: ["unsandboxed"], timeout: "5m" });
    await editor.prompt("Twice.", call, call, { text: "Done." });
    await editor.approval.getByText("Beyond the sandbox: unsandboxed").waitFor();

    await editor.button("Always allow").click();

    assert.match(await editor.lastMessage(), /exit 0/);
    await editor.transcript.locator("summary .note", { hasText: "touch always.txt" }).last().waitFor();
    await editor.press("Show Standing Answers");
    await editor.pick("touch always.txt");
    await editor.page.getByPlaceholder("no standing answer").press("Escape");
    await editor.transcript.locator("summary").last().click();
    await editor.button("Run again").click();
    await editor.approval.getByText("Beyond the sandbox: unsandboxed").waitFor();
  },

  async "all of a long command can be read, with its hidden characters, and Skip runs none of it"(editor) {
    editor.server.askBefore("touch");
    const command = [...Array.from({ length: 59 }, (_, n) => `echo ${n}`), "touch skipped.txt # \u202e"].join("\n");
    await editor.prompt("Go.", execute(command), { text: "Fine." });
    await editor.approval.getByText("60 lines").waitFor();
    assert.equal(await editor.approval.locator("pre").textContent(), command.replace("\u202e", "⟨U+202E⟩"));
    await (await editor.chip("input")).locator(".open").hover();
    assert.equal(await editor.chips.locator(".tooltip").evaluate((node) => getComputedStyle(node).display), "none");

    await editor.button("Skip").click();

    assert.match(await editor.lastMessage(), /said no/);
    assert(!existsSync(join(editor.server.workspace, "skipped.txt")));
  },

  async "typing into the person's command asks, and shows the question that it answers"(editor) {
    await editor.submit('!read -p "Drop $((6 * 7)) tables? " answer; echo got $answer');
    await editor.chip("input");
    const input = { process_id: (await editor.lastTask()).id, text: "y\n", wait_timeout: "5m" };
    await editor.prompt("Answer.", use("process_input", input), { text: "Done." });
    await editor.approval.getByText("It asks: Drop 42 tables?").waitFor();

    await editor.button("Allow").click();

    assert.match((await editor.endOfTurn()).messages.join(), /got y/);
  },

  async "the model asks before it stops the person's own command, and Stop withdraws the question"(editor) {
    await editor.submit("!sleep 600");
    await editor.chip("spinner");
    const kill = use("process_signal", { process_id: (await editor.lastTask()).id, signal: "kill" });
    await editor.prompt("Tidy up.", kill);
    await editor.approval.getByText("Let the model stop").waitFor();

    await editor.button("Stop").click();

    await editor.approval.waitFor({ state: "detached" });
    await editor.endOfTurn();
    assert.equal((await editor.lastTask()).phase, "running");
  },

  async "an outside agent's command is approved in the panel, which ends its notification"(editor) {
    editor.server.askBefore("tee");
    await editor.runAsAgent("echo yes | tee panel.txt", { guard: true });

    const toast = editor.page.locator(".notification-toast", { hasText: "Waiting for approval" });
    await toast.waitFor();

    await editor.button("Questions in other chats: 1").click();
    await editor.panel.getByRole("button", { name: "Allow", exact: true }).click();

    await editor.panel.getByRole("img", { name: "Completed" }).waitFor();
    assert.equal(editor.read("panel.txt"), "yes\n");
    await toast.waitFor({ state: "detached" });
  },
};
