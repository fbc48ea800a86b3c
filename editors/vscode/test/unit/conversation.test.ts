import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { ChatStore, type Stored } from "../../src/chatStore.js";
import { Conversation, titleOf } from "../../src/conversation.js";
import chatFile from "../fixtures/chat-file.json" with { type: "json" };
import released from "../fixtures/conversation-0.1.json" with { type: "json" };

/** Gives a function that opens a window on one folder. A window is told from another by a process id. */
function folder(t: TestContext) {
  const dir = mkdtempSync(join(tmpdir(), "chipd-chats-"));
  const windows: Conversation[] = [];
  t.after(() => {
    for (const window of windows) window.release();
    rmSync(dir, { recursive: true });
  });
  const open = (pid = process.pid) => {
    const store = new ChatStore(dir, "/shop", pid);
    const conversation = new Conversation(store).on("unsaved", (error) => assert.fail(error as Error));
    conversation.open(store, store.latest());
    windows.push(conversation);
    return Object.assign(conversation, { own: store });
  };
  const store = new ChatStore(dir, "/shop");
  return { dir, store, open, titles: () => [...store.list()].map(({ stored }) => titleOf(stored)).sort() };
}

function say(conversation: Conversation, text: string): void {
  conversation.show({ id: text, kind: "prompt", text, attached: [] });
  conversation.save();
}

test("a second window starts a chat of its own, and a reload returns to it with its draft", (t) => {
  const { open } = folder(t);
  say(open(), "first");
  const second = open(process.ppid);
  say(second, "second");
  second.draft = "half a sen";

  second.release();

  const reloaded = open(process.ppid);
  assert.deepEqual([titleOf(reloaded), reloaded.draft], ["second", "half a sen"]);
});

test("the chat of a window that crashed is taken up", (t) => {
  const { open } = folder(t);
  say(open(spawnSync("true").pid), "crashed");

  assert.equal(titleOf(open()), "crashed");
});

test("only a window with an empty chat takes back a held one, and never a closed one", (t) => {
  const { open } = folder(t);
  const [lost, reloaded] = [open(), open(process.ppid)];
  say(lost, "closed");
  const closedId = lost.chatId;
  lost.open(lost.own);
  say(lost, "held");

  reloaded.takeBack(reloaded.own, closedId);
  assert.equal(titleOf(reloaded), "");
  reloaded.takeBack(reloaded.own, lost.chatId);
  assert.equal(titleOf(reloaded), "held");

  const other = open();
  say(other, "other");
  other.takeBack(other.own, reloaded.chatId);
  assert.equal(titleOf(other), "other");
});

test("a window whose chat was opened in another goes on with a copy", (t) => {
  const { open, store } = folder(t);
  const [first, second] = [open(), open(process.ppid)];
  say(first, "shared");
  second.open(second.own, store.read(first.chatId));

  say(second, "from the second");
  say(first, "from the first");

  const texts = (window: Conversation) => store.read(window.chatId)?.entries.map(({ id }) => id);
  assert.deepEqual(texts(first), ["shared", "from the first"]);
  assert.deepEqual(texts(second), ["shared", "from the second"]);
});

test("a chat that was left is kept unless it is empty, and is not opened unasked", (t) => {
  const { open, titles } = folder(t);
  const window = open();
  say(window, "old");

  window.open(window.own);
  window.open(window.own);

  assert.deepEqual(titles(), ["", "old"]);
  assert.equal(titleOf(open(process.ppid)), "");
});

test("a damaged file is passed over and left alone", (t) => {
  const { open, dir } = folder(t);
  writeFileSync(join(dir, "vscode-damaged.json"), '{"chatId": "vscode-dam');

  assert.deepEqual(open().entries, []);
  assert(readdirSync(dir).includes("vscode-damaged.json"));
});

test("a transcript that grows too long loses old output before any prompt", (t) => {
  const window = folder(t).open();
  say(window, "the first prompt");

  for (let n = 0; n < 200; n++) {
    window.show({ id: String(n), kind: "call", stage: "answered", subject: "seq", output: "x".repeat(16_000) });
  }
  window.save();

  assert.equal(window.entries.length, 201);
  assert(JSON.stringify(window.entries).length < 2_100_000);
  assert.equal(window.calls.at(-1)?.output?.length, 16_000);
});

test("what release 0.1 saved is kept whole, under its chat's id", (t) => {
  const { open } = folder(t);
  const window = open();

  window.import(released as Stored);
  window.release();

  const reopened = open();
  assert.equal(reopened.chatId, released.chatId);
  assert.deepEqual(reopened.turns, released.turns);
  const [own, ...rest] = released.entries;
  assert.deepEqual(reopened.entries, [
    { ...own, own: true },
    ...rest.slice(0, -1),
    { ...rest.at(-1), stage: "skipped" },
  ]);
});

test("a chat's file as an earlier release wrote it opens whole", (t) => {
  const { open, dir } = folder(t);
  writeFileSync(join(dir, `${chatFile.chatId}.json`), JSON.stringify(chatFile));

  const { chatId, entries, turns, draft, wakesLeft } = open();

  assert.deepEqual({ chatId, entries, turns, draft, wakesLeft, closed: false }, chatFile);
});
