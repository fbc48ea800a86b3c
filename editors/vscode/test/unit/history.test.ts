import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, shorten, withContext, type Reply, type Turn } from "../../src/history.js";

const calling = (result: string): Reply => ({ text: "", calls: [{ callId: "c", name: "execute", input: {}, result }] });
const output = (name: string) => `${name} starts ${"x".repeat(16_000)} ${name} ends`;
const turn = (prompt: string, ...replies: Reply[]): Turn => ({ context: "", prompt, replies });

test("after a long turn, old outputs are cut and every prompt and reply stays", () => {
  const results = Array.from({ length: 17 }, (_, n) => calling(output(`run ${n}`)));
  const turns = [turn("Rename it.", ...results, { text: "To what?", calls: [] }), turn("Bazaar.")];

  fit(turns, 250_000);

  const json = JSON.stringify(turns);
  assert(json.length <= 250_000);
  assert.match(json, /Rename it\..*run 0 starts.*left out.*run 0 ends.*To what\?.*Bazaar\./);
  assert.equal(turns[0]?.replies[16]?.calls[0]?.result, output("run 16"));
});

test("what fits is left as it is", () => {
  const turns = [turn("One.", calling(output("one"))), turn("Two.")];
  const before = structuredClone(turns);

  fit(turns, JSON.stringify(turns).length);

  assert.deepEqual(turns, before);
});

test("at every size the history fits, with the last prompt and a share for the newest output", () => {
  for (let maxChars = 2000; maxChars < 400_000; maxChars = Math.round(maxChars * 1.3)) {
    const replies = () => Array.from({ length: 8 }, () => ({ ...calling(output("old")), context: output("news") }));
    const turns = [turn("First.", ...replies()), turn("Last.", ...replies(), calling(output("newest")))];

    fit(turns, maxChars);

    assert(JSON.stringify(turns).length <= maxChars, `${maxChars} is exceeded`);
    assert.equal(turns.at(-1)?.prompt, "Last.");
    const newest = turns.at(-1)?.replies.at(-1)?.calls[0]?.result ?? "";
    assert(newest.length >= Math.min(16_000, maxChars / 3), `${newest.length} of ${maxChars} for the newest`);
  }
});

test("a cut leaves no half of a character", () => {
  for (const maxChars of [100, 102]) assert(shorten("😀".repeat(200), maxChars).isWellFormed());
});

test("results join the last step, after those that it has", () => {
  const first = withContext(turn("Go.", calling("done")), "one");

  assert.equal(withContext(first, "two").replies[0]?.context, "one\n\ntwo");
  assert.equal(first.replies[0]?.context, "one");
});
