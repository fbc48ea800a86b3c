// Finds the files and lines that a text names.
import type { Place } from "../src/messages.js";

/** A path with an extension, from its first character, and not the host or the path of a web address. */
const path = String.raw`(?:(?<=file://)|(?<![\p{L}\p{N}_@.+/-])(?!//)(?<!//[\w.-]+:))(?<path>[\p{L}\p{N}_@.+/-]{1,300}\.[a-z]\w{0,9})`;
/** As in `a.c:1:2`, `a.ts(1,2)` and Python's `"a.py", line 1`. */
const position = String.raw`(?::|\((?=[\d,]+\))|", line )(?<line>\d+)(?:[:,](?<column>\d+))?(?:(?<=\([\d,]+)\))?`;
const place = new RegExp(path + position, "giu");

/** Cuts a text into pieces, of which some name a place. */
export function splitAtPlaces(text: string): { text: string; place?: Place }[] {
  const pieces = [];
  let end = 0;
  for (const { 0: match, index, groups = {} } of text.matchAll(place)) {
    const { path = "", line, column = "1" } = groups;
    pieces.push({ text: text.slice(end, index) });
    pieces.push({ text: match, place: { path, line: Number(line), column: Number(column) } });
    end = index + match.length;
  }
  return [...pieces, { text: text.slice(end) }];
}

/** Reads a link's target, such as `src/a.ts#L12` or `src/a.ts:12`. */
export function placeOfTarget(target: string): Place {
  const [, path = target, line = "1"] = /^(.*?)(?:(?::|#L?)(\d+).*)?$/.exec(target) ?? [];
  return { path, line: Number(line) };
}
