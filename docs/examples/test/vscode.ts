import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Page } from "playwright-core";

const prefix = process.env.CODE_SERVER_PREFIX ?? "";
const node = join(prefix, "bin/node");
const entry = join(prefix, "share/code-server/out/node/entry.js");

/** Keeps what loads late from taking the focus while the test types. */
const settings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.quickOpen.closeOnFocusLost": false,
};

interface Setup {
  vsix: string;
  workspace: string;
  /** Says where VS Code and chipd keep their files. */
  env: NodeJS.ProcessEnv & { HOME: string };
}

/** Installs an extension in VS Code's server, and gives `use` a browser's page that shows the workspace. */
export async function withVSCode({ vsix, workspace, env }: Setup, use: (page: Page) => Promise<void>): Promise<void> {
  const userFolder = join(env.HOME, ".local/share/code-server/User");
  mkdirSync(userFolder, { recursive: true });
  writeFileSync(join(userFolder, "settings.json"), JSON.stringify(settings));
  execFileSync(node, [entry, "--install-extension", vsix], { env });
  const flags =
    "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-workspace-trust";
  const server = spawn(node, [entry, ...flags.split(" ")], {
    // With VSCODE_CLI, extensions get this PATH and not a login shell's.
    env: { ...env, VSCODE_CLI: "1", EXTENSIONS_GALLERY: "{}" },
    detached: true, // a process group of its own, so that all of it can be ended
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  const kill = () => server.pid && server.exitCode === null && process.kill(-server.pid, "SIGKILL");
  process.once("exit", kill); // Playwright exits on Ctrl-C
  try {
    await browse(`${await addressIn(server.stdout)}?folder=${encodeURIComponent(workspace)}`, use);
  } finally {
    process.off("exit", kill);
    kill();
    await exited;
  }
}

async function addressIn(log: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(log)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) return address;
  }
  throw new Error("code-server ended before it listened");
}

async function browse(url: string, use: (page: Page) => Promise<void>): Promise<void> {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    // Only loopback resolves, so the editor reaches nothing outside the test.
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    await page.goto(url);
    await use(page);
  } finally {
    await browser.close();
  }
}
