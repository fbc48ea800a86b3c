import { execFileSync, spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { stateOf } from "./commands.js";
import { eventually } from "./wait.js";

const source = resolve(import.meta.dirname, "../..");

/** What keeps the workbench out of the way, and its terminal and dialogs readable as DOM. */
const baseSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.quickOpen.closeOnFocusLost": false, // a view that is still loading takes the focus late
  // The rows that these add come late, and may change the command palette under a click.
  "workbench.commandPalette.showAskInChat": false,
  "workbench.commandPalette.experimental.enableNaturalLanguageSearch": false,
  "workbench.tips.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.localEchoEnabled": "off",
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "extensions.autoCheckUpdates": false,
  "telemetry.telemetryLevel": "off",
};

/** VS Code's server on loopback, with the packaged extension and the scripted model, in a temporary folder. */
export class CodeServer {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "chipd-vscode-")));
  readonly workspace = join(this.root, "shop");
  readonly home = join(this.root, "home");
  /** A folder that is beyond the sandbox. */
  readonly outside = join(this.home, "data");
  readonly stateDir = join(this.root, "state");
  /** What keeps VS Code and chipd within the temporary folder. */
  readonly variables = {
    HOME: this.home,
    XDG_CONFIG_HOME: join(this.root, "config"),
    XDG_DATA_HOME: join(this.root, "data"),
    CHIPD_STATE_DIR: this.stateDir,
    CHIPD_SOCKET_DIR: join(this.root, "sockets"),
    SCRIPTED_MODEL_DIR: this.root,
    EXTENSIONS_GALLERY: "{}",
  };
  readonly env = { ...process.env, ...this.variables };
  private readonly dataDir = join(this.root, "data/code-server");
  private child?: ChildProcess;
  private stopped?: Promise<void>;

  /** Returns the workspace's address. */
  async start(): Promise<string> {
    for (const folder of [this.workspace, this.home, this.outside]) mkdirSync(folder);
    this.writeSettings("User", baseSettings);
    this.configure({});
    const packages = [join(source, `dist/chipd-${process.platform}-${process.arch}.vsix`), await this.packageModel()];
    execFileSync(...commandLine(packages.flatMap((file) => ["--install-extension", file])), { env: this.env });

    const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check";
    const proposals = ["--enable-proposed-api", "chipd.scripted-model"];
    const child = spawn(...commandLine([...flags.split(" "), "--disable-workspace-trust", ...proposals]), {
      env: { ...this.env, VSCODE_CLI: "1" }, // so that extensions get this PATH, and not a login shell's
      detached: true, // a process group of its own, so that stop can end all of it
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.child = child;
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data: Buffer) => (log += data.toString()));
    const address = await eventually(() => {
      if (child.exitCode !== null) throw new Error(`code-server ended:\n${log}`);
      return /listening on (http:\S+)/.exec(log)?.[1];
    });
    return `${address}?folder=${encodeURIComponent(this.workspace)}`;
  }

  /** The chipd binary inside the installed extension. */
  get binary(): string {
    const extensions = join(this.dataDir, "extensions");
    const folder = readdirSync(extensions).find((name) => name.startsWith("chipd.chipd-"));
    return join(extensions, folder ?? "", "bin/chipd");
  }

  /** Whether the file of one of the extension's chats has this text. */
  hasSaved(text: string): boolean {
    const chats = join(this.dataDir, "User/globalStorage/chipd.chipd/chats");
    return spawnSync("grep", ["-rqF", text, chats]).status === 0;
  }

  /** Replaces the machine's settings. The window takes a moment to notice. */
  configure(settings: object): void {
    this.writeSettings("Machine", settings);
  }

  /** Replaces the user's rules with one that asks before each of these commands. */
  askBefore(...commands: string[]): void {
    const folder = join(this.env.XDG_CONFIG_HOME, "chipd");
    const rules = commands.map(
      (command) => `[[rule]]\ncommand = "${command}"\ndecision = "ask"\nreason = "It is risky"\n`,
    );
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "policy.toml"), rules.join("\n"));
  }

  /** Signals the latest host of this server's own state folder, whose log has its pid. */
  async signalHost(signal: "SIGSTOP" | "SIGCONT"): Promise<void> {
    const log = readFileSync(join(this.stateDir, "hosts", "host.log"), "utf8");
    const pid = Number([...log.matchAll(/ pid=(\d+)/g)].at(-1)?.[1]);
    if (!(pid > 1)) throw new Error("no host has started");
    process.kill(pid, signal);
    // On a busy machine, the host answers on until the thread that takes the signal gets its turn.
    await eventually(() => stateOf(String(pid)).startsWith("T") === (signal === "SIGSTOP"));
  }

  /** Ends the tasks in a folder, or without one the host. */
  stopHost(workspace?: string): void {
    execFileSync(this.binary, ["stop", ...(workspace ? ["--workspace", workspace] : ["--all"])], { env: this.env });
  }

  /** Ends VS Code, then the host with its tasks. Further calls wait for the first. */
  stop(): Promise<void> {
    return (this.stopped ??= this.end());
  }

  private async end(): Promise<void> {
    const { child } = this;
    if (child?.pid && child.exitCode === null && child.signalCode === null) {
      process.kill(-child.pid, "SIGKILL");
      await once(child, "exit");
    }
    this.stopHost();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  private writeSettings(scope: string, settings: object): void {
    mkdirSync(join(this.dataDir, scope), { recursive: true });
    writeFileSync(join(this.dataDir, scope, "settings.json"), JSON.stringify(settings));
  }

  private async packageModel(): Promise<string> {
    const cwd = join(this.root, "scripted");
    const entryPoints = [join(source, "test/scripted/extension.ts")];
    const outfile = join(cwd, "extension.cjs");
    await build({ entryPoints, outfile, bundle: true, platform: "node", external: ["vscode"] });
    cpSync(join(source, "test/scripted/package.json"), join(cwd, "package.json"));
    writeFileSync(join(cwd, ".vscodeignore"), "");
    const packagePath = `${cwd}.vsix`;
    await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
    return packagePath;
  }
}

function commandLine(args: string[]): [string, string[]] {
  const prefix = process.env.CODE_SERVER_PREFIX;
  if (!prefix) throw new Error("CODE_SERVER_PREFIX is not set; run editors/test-vscode.sh");
  return [join(prefix, "bin/node"), [join(prefix, "share/code-server/out/node/entry.js"), ...args]];
}
