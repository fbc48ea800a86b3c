// Finds the files and lines that a text names.
import type { Place } from "../src/messages.js";

const letter = String.raw`[\p{L}\p{N}_@.+$/-]`;
/** A folder or file of a web framework's routes, as in `app/(auth)/[id].ts`. */
const bracketed = String.raw`(?<=/)\([\w.-]+\)(?=/)|(?<=/)\[{1,2}[\w.-]+\]{1,2}`;
/** A path with an extension, from its first character, and not the host or the path of a web address. */
const path = String.raw`(?:(?<=file://)|(?<!${letter})(?!//)(?<!//[\w.-]+:))(?<path>(?:${letter}|${bracketed}){1,300}\.[a-z]\w{0,9})`;
/** As in `a.c:1:2`, `a.ts(1,2)` and Python's `"a.py", line 1`. */
const position = String.raw`(?::|\((?=[\d,]+\))|", line )(?<line>\d+)(?:[:,](?<column>\d+))?(?:(?<=\([\d,]+)\))?`;
/** ESLint names a file on a line of its own, and then each position in it. */
const heading = String.raw`^(?<heading>(?:/|[a-z]:\\)[^\n:]{1,300}\.\w+)$(?=\n +\d+:\d)`;
const listed = String.raw`(?<=^ {1,8})(?<listedLine>\d+):(?<listedColumn>\d+)(?= +(?:error|warning) )`;
const place = new RegExp([heading, listed, path + position].join("|"), "gimu");

/** Cuts a text into pieces, of which some name a place. */
export function splitAtPlaces(text: string): { text: string; place?: Place }[] {
  const pieces = [];
  let end = 0;
  let file: string | undefined;
  for (const { 0: match, index, groups = {} } of text.matchAll(place)) {
    file = groups.heading ?? file;
    const { path = file, line = groups.listedLine, column = groups.listedColumn ?? "1" } = groups;
    if (!path || !line) continue;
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
