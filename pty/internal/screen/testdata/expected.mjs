// For each NAME.raw, recorded at 80x24, writes the text that xterm.js shows at
// its end to NAME.txt. If the program used the alternate screen, the text just
// before it left goes to NAME.alt.txt.
//
//   npm install && node expected.mjs
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import unicode11 from "@xterm/addon-unicode11";
import headless from "@xterm/headless";

/**
 * @param {import("@xterm/headless").IBuffer} buffer
 * @returns {string} its lines with soft wraps undone and no trailing blanks
 */
function textOf(buffer) {
  let text = "";
  for (let y = 0; y < buffer.length; y++) {
    const row = buffer.getLine(y);
    if (y > 0 && !row.isWrapped) text += "\n";
    text += row.translateToString(true);
  }
  return text.replace(/ +$/gm, "").replace(/\n*$/, text.trim() ? "\n" : "");
}

/**
 * @param {Uint8Array} bytes
 * @returns {Promise<string>} the main screen's text, then the alternate one's if active
 */
async function replay(bytes) {
  const terminal = new headless.Terminal({ cols: 80, rows: 24, scrollback: 10000, allowProposedApi: true });
  terminal.loadAddon(new unicode11.Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  await new Promise((resolve) => terminal.write(bytes, resolve));
  const { normal, alternate, active } = terminal.buffer;
  return textOf(normal) + (active.type === "alternate" ? textOf(alternate) : "");
}

process.chdir(import.meta.dirname);
for (const file of readdirSync(".").filter((name) => name.endsWith(".raw"))) {
  const bytes = readFileSync(file);
  writeFileSync(file.replace(/raw$/, "txt"), await replay(bytes));
  const leave = bytes.lastIndexOf("\x1b[?1049l");
  if (leave >= 0) writeFileSync(file.replace(/raw$/, "alt.txt"), await replay(bytes.subarray(0, leave)));
}
