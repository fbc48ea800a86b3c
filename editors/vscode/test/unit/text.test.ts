import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { withoutWrappedRedraws } from "../../src/redraws.js";
import { setLanguage, t } from "../../src/words.js";
import { placeOfTarget, splitAtPlaces } from "../../view/places.js";

const readJson = (path: string) =>
  JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8")) as Record<string, string>;

test("files and lines are found as tools print them, and the text stays whole", () => {
  const cases = {
    "./cart.go:12:5: undefined: total": ["./cart.go", 12, 5],
    "src/größe.ts(3,14): error TS2322": ["src/größe.ts", 3, 14],
    '  File "/srv/app/main.py", line 7, in <module>': ["/srv/app/main.py", 7, 1],
    "    at total (file:///srv/app/cart.mjs:9:2)": ["/srv/app/cart.mjs", 9, 2],
    "app/(auth)/[id]/page.ts(2,1): error TS2322": ["app/(auth)/[id]/page.ts", 2, 1],
    "    at run (src/a.ts:5:6)": ["src/a.ts", 5, 6],
    "/srv/my app/a.js\n  3:7  error  It is unused": ["/srv/my app/a.js", 3, 7],
    " --> src/main.rs:4:9": ["src/main.rs", 4, 9],
  };
  for (const [text, [path, line, column]] of Object.entries(cases)) {
    const pieces = splitAtPlaces(text);
    assert.deepEqual(
      pieces.flatMap((piece) => piece.place ?? []),
      [{ path, line, column }],
    );
    assert.equal(pieces.map((piece) => piece.text).join(""), text);
  }
});

test("addresses and times are no places", () => {
  for (const text of ["http://example.com:8080/app.js:3", "127.0.0.1:3000", "at 12:30:01.5:2", "v1.2.3:4"]) {
    assert.deepEqual(splitAtPlaces(text), [{ text }]);
  }
});

test("a link's target may name a line", () => {
  assert.deepEqual(placeOfTarget("src/a.ts#L12-L20"), { path: "src/a.ts", line: 12 });
  assert.deepEqual(placeOfTarget("README.md"), { path: "README.md", line: 1 });
});

test("only a line that is drawn again is kept from wrapping", () => {
  const shown = (text: string) =>
    withoutWrappedRedraws(text).replaceAll("\x1b[?7l", "<cut>").replaceAll("\x1b[?7h", "<wrap>");

  assert.equal(shown("\r10%\r20%"), "\r<cut>10%\r<cut>20%");
  assert.equal(shown("10%\r"), "<cut>10%\r");
  assert.equal(shown("\r10%\ra long error\r\r\n"), "\r<cut>10%\r<wrap>a long error\r\r\n<wrap>");
  assert.equal(shown("1mred"), "1mred");
});

test("words follow the language, and values stay as they are", () => {
  const said = ["de-CH", "ja", "fr"].map((tag) => {
    setLanguage(tag);
    return t("Skipped: {0}", "echo $& {0}");
  });

  assert.deepEqual(said, ["Übersprungen: echo $& {0}", "スキップ: echo $& {0}", "Skipped: echo $& {0}"]);
});

test("each translation has every text and every placeholder", () => {
  const placeholders = (text: string) => text.match(/\{\d\}/g)?.sort();
  const manifestKeys = Array.from(JSON.stringify(readJson("package.json")).matchAll(/"%(\w+)%"/g), (match) => match[1]);
  for (const suffix of ["", ".de", ".ja"]) {
    assert.deepEqual(new Set(Object.keys(readJson(`package.nls${suffix}.json`))), new Set(manifestKeys));
  }
  for (const language of ["de", "ja"]) {
    for (const [english, text] of Object.entries(readJson(`src/words/${language}.json`))) {
      assert.deepEqual(placeholders(text), placeholders(english), text);
    }
  }
});
