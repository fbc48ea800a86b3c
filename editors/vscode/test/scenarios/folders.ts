import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startAgent } from "../harness/agent.js";
import { execute } from "../harness/commands.js";
import type { Editor, Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

/**
 * Opens a new workspace of the shop and a library, which is how Add Folder to Workspace ends. In a browser that command
 * itself is not reliable, with or without chipd: it starts both a reload and the way to the workspace, and the reload
 * wins if the built-in chat has sessions to move first. Returns the workspace's file.
 */
async function addLibrary(editor: Editor, name: string): Promise<string> {
  const workspace = join(editor.server.root, `${name}.code-workspace`);
  editor.write(workspace, JSON.stringify({ folders: [{ path: "shop" }, { path: "library" }] }));
  await editor.openWith({ workspace });
  await editor.reload(); // at a workspace's first opening, extensions are at times told of no folder
  return workspace;
}

function makeLibrary(editor: Editor): string {
  const folder = join(editor.server.root, "library");
  mkdirSync(folder, { recursive: true });
  return folder;
}

/**
 * VS Code should store the change, reload the remote window, and tell extensions of the new first folder. In a browser it
 * does not always do all three, so each is checked without chipd: in the file, on the page and by a second extension.
 */
async function makeLibraryFirst(editor: Editor, workspace: string, change: () => Promise<void>): Promise<void> {
  const attempt = async () => {
    const reloaded = editor.page.waitForEvent("load").catch(() => undefined);
    await change();
    if (!(await reloaded)) console.log("VS Code did not reload the window.");
    const stored = JSON.parse(readFileSync(workspace, "utf8")) as { folders: { path: string }[] };
    return stored.folders[0]?.path === "library";
  };
  assert.ok((await attempt()) || (await attempt()), "VS Code twice left the workspace's file as it was");
  await editor.showView();
  editor.files.write("folders", []);
  await editor.runCommand("Scripted: Note the Folders");
  const told = await eventually(() => editor.files.read("folders")[0]);
  if (told[0] === "library") return;
  console.log(`VS Code told extensions of the folders [${told.join()}], so the window is reloaded.`);
  await editor.reload();
}

/** Gives the chat a reply, a running command and a draft, and returns the function that waits for them. */
async function fillChat(editor: Editor): Promise<() => Promise<void>> {
  const draft = `A draft, ${randomUUID()}`;
  await editor.prompt("Remember me.", { text: "I will." });
  await editor.submit("!sleep 600");
  await editor.chip("spinner");
  await editor.input.fill(draft);
  await eventually(() => editor.server.hasSaved(draft)); // no person leaves a page in the instant of a key
  return async () => {
    await editor.transcript.getByText("I will.").waitFor();
    await editor.chip("spinner");
    await editor.awaitDraft(draft);
  };
}

export const folders: Scenarios = {
  async "chat, chips and draft stay when a folder is added and the two are swapped, and the model knows of both"(
    editor,
  ) {
    const stopAgent = await startAgent(editor.server, makeLibrary(editor), "sleep 601");
    try {
      const awaitChat = await fillChat(editor);

      const workspace = await addLibrary(editor, "swapped");
      await awaitChat();
      await (await editor.openPanel()).getByRole("button", { name: "Cancel: sleep 601" }).waitFor();
      await makeLibraryFirst(editor, workspace, () => editor.runCommand("Scripted: Swap the Folders"));
      await awaitChat();

      await editor.prompt("Where?", execute("pwd"), { text: "In the shop." });
      const { messages } = await editor.endOfTurn();
      assert.match(messages[0] ?? "", /start in \S+shop,[^]*folders: \S+library$/);
      assert.match(messages.at(-1) ?? "", /shop\n$/);
      await editor.button("Cancel: sleep 600").click();
      await editor.chip("cancelled");
      await editor.press("New Chat");
      await editor.view.locator(".welcome").waitFor();
      await editor.submit("!pwd");
      await editor.transcript.getByText(/library$/).waitFor();
    } finally {
      await stopAgent();
    }
    await editor.open();
  },

  async "a chat whose folder is removed moves to the other one with its chips, also after a cd"(editor) {
    makeLibrary(editor);
    await editor.submit("!mkdir -p left && cd left");
    await editor.chip("check");
    const awaitChat = await fillChat(editor);
    const workspace = await addLibrary(editor, "removed");
    await awaitChat();
    await editor.view.getByText("Commands start in left").waitFor();

    await makeLibraryFirst(editor, workspace, async () => {
      await editor.runCommand("Workspaces: Remove Folder from Workspace");
      await editor.pick("shop");
    });

    await awaitChat();
    await editor.transcript.getByText("Commands now start in library").waitFor();
    await editor.prompt("And now?", execute("pwd"), { text: "In the library." });
    assert.match((await editor.endOfTurn()).messages.join(), /Commands now start in \S+library[^]*library\n$/);
    assert.equal(await editor.view.getByText("Commands start in").count(), 0);
    await editor.button("Cancel: sleep 600").click();
    await editor.chip("cancelled");
    await editor.open();
  },
};
