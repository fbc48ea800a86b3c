import assert from "node:assert/strict";
import { execute, untilFile } from "../harness/commands.js";
import type { Editor, Scenarios } from "../harness/editor.js";

const build = (gate: string) =>
  execute(`${untilFile(gate)}; echo ${gate}-$((6 * 7))`, { run_in_background: true, wake_on_exit: true });

const bell = (editor: Editor) => editor.chips.getByRole("img", { name: "The model goes on when it ends" });

/** Has the model start a command that is to wake it, and that ends once the workspace has the file `gate`. */
async function startBuild(editor: Editor, gate: string): Promise<void> {
  await editor.prompt(`Build ${gate}.`, build(gate), { text: "Started." });
  await editor.endOfTurn();
  await bell(editor).waitFor();
}

export const wakes: Scenarios = {
  async "a result that the model waits for starts a turn, up to the limit, which is said"(editor) {
    await editor.configure({ "chipd.maxWakes": 1 });
    await startBuild(editor, "first");
    editor.files.append("replies", build("second"), { text: "Once more." });

    editor.write("first");
    assert.match((await editor.endOfTurn()).messages.join(), /first-42/);
    editor.write("second");

    await editor.view.getByRole("status").getByText("chipd.maxWakes").waitFor();
    editor.files.append("replies", { text: "Done." });
    await editor.button("Continue").click();
    assert.match(await editor.lastMessage(), /second-42/);
  },

  async "after Stop a result starts no turn"(editor) {
    await startBuild(editor, "stopped");

    await editor.button("Stop").click();
    await bell(editor).waitFor({ state: "detached" });
    editor.write("stopped");

    await editor.chip("check");
    await editor.prompt("And?", { text: "Done." });
    assert.match(await editor.lastMessage(), /stopped-42[^]*And\?$/);
  },

  async "a run that ends while another chat is open wakes its own on return, and a failed wake has Retry"(editor) {
    await startBuild(editor, "away");
    await editor.press("New Chat");
    await editor.page.getByRole("dialog").getByRole("button", { name: "Keep Them Running" }).click();
    await editor.view.locator(".welcome").waitFor();
    editor.write("away");
    await editor.statusItem.locator(".codicon-check").waitFor();
    editor.files.append("replies", { fail: "out of quota" }, { text: "It is built." });

    await editor.press("Open Earlier Chat");
    await editor.pick("Build away.");

    await editor.transcript.getByText("out of quota").waitFor();
    await editor.button("Retry").click();
    const { messages } = await editor.endOfTurn();
    assert.match(messages.at(-1) ?? "", /away-42/);
    assert.equal(messages.join().match(/away-42/g)?.length, 1);
  },

  async "a model that needs the person's consent is not woken"(editor) {
    await startBuild(editor, "consent");
    editor.files.write("models", [{ name: "Guarded model", maxInputTokens: 100_000, requiresAuthorization: true }]);
    await editor.input.pressSequentially("x");
    await editor.view.getByRole("combobox").selectOption({ label: "Guarded model" });

    editor.write("consent");

    await editor.view.getByRole("status").getByText("may not be asked without you").waitFor();
    assert.equal(editor.files.read("requests").length, 2);
    editor.files.append("replies", { text: "Done." });
    await editor.button("Continue").click();
    await editor.page.getByRole("dialog").getByRole("button", { name: "Allow" }).click();
    assert.match(await editor.lastMessage(), /consent-42/);
  },
};
