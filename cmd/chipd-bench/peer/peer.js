// Runs each command that arrives on stdin in node-pty, feeds its output to
// @xterm/headless, and answers with the terminal's text. Both are one JSON
// string a line. Usage: node peer.js SHELL COLS ROWS
const readline = require("node:readline");
const pty = require("node-pty");
const { Terminal } = require("@xterm/headless");

const shell = process.argv[2];
const [cols, rows] = process.argv.slice(3).map(Number);

// Flow control: the characters that may wait for the parser.
const pauseAbove = 500_000;
const resumeBelow = 100_000;

/** @param {string} command @returns {Promise<string>} */
async function run(command) {
  const child = pty.spawn(shell, ["-c", command], { name: "xterm-256color", cols, rows });
  const terminal = new Terminal({ cols, rows, allowProposedApi: true });
  let waiting = 0;
  let drained = () => {};
  child.onData((data) => {
    waiting += data.length;
    if (waiting > pauseAbove) child.pause();
    terminal.write(data, () => {
      waiting -= data.length;
      if (waiting < resumeBelow) child.resume();
      if (waiting === 0) drained();
    });
  });
  await new Promise((resolve) => child.onExit(resolve));
  if (waiting > 0) await new Promise((resolve) => (drained = resolve));

  const buffer = terminal.buffer.active;
  const lines = Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y).translateToString(true));
  terminal.dispose();
  return lines.join("\n");
}

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  console.log(JSON.stringify(await run(JSON.parse(line))));
});
