// Builds dist/chipd-TARGET.vsix, with the chipd binary inside. CHIPD names a binary for this machine to use as it is.
import { execFileSync } from "node:child_process";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { Client } from "chipd-client";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { builtinName } from "../src/toolCalls.js";

const root = resolve(import.meta.dirname, "..");
const stage = join(root, "dist/extension");
const here = `${process.platform}-${process.arch}`;
const { target } = parseArgs({ options: { target: { type: "string", default: here } } }).values;

const binaryName = (platform: string) => (platform.startsWith("win32") ? "chipd.exe" : "chipd");

function buildServer(platform: string): string {
  const [, os, arch] = /^(linux|darwin|win32)-(x64|arm64)$/.exec(platform) ?? [];
  if (!os) throw new Error(`chipd runs on linux, darwin and win32, x64 and arm64, not on ${platform}`);
  const binary = join(root, "dist", platform, binaryName(platform));
  execFileSync("go", ["build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/chipd"], {
    cwd: resolve(root, "../.."),
    env: {
      ...process.env,
      CGO_ENABLED: "0",
      GOOS: os === "win32" ? "windows" : os,
      GOARCH: arch === "x64" ? "amd64" : arch,
    },
    stdio: "inherit",
  });
  return binary;
}

/** VS Code wants tools declared in the manifest, so the server is asked for them here. */
async function toolContributions(command: string) {
  const workspace = await mkdtemp(join(tmpdir(), "chipd-package-"));
  const initializationOptions = { guard: true, carryOver: true, resultsWith: "toolResult" } as const;
  const client = new Client({ command, workspace, args: ["serve", "--state-dir", workspace], initializationOptions });
  try {
    const { tools } = await client.request("tools/list", {});
    return tools.map(({ name, description, inputSchema }) => ({
      name: builtinName(name),
      toolReferenceName: builtinName(name),
      displayName: `chipd: ${name}`,
      modelDescription: description,
      canBeReferencedInPrompt: true,
      icon: "$(terminal)",
      inputSchema,
    }));
  } finally {
    await client.close();
    await rm(workspace, { recursive: true });
  }
}

async function bundle() {
  const common = { absWorkingDir: root, bundle: true, minify: true };
  await build({
    ...common,
    entryPoints: ["src/extension.ts"],
    outfile: join(stage, manifest.main),
    platform: "node",
    external: ["vscode"],
    keepNames: true,
  });
  await build({
    ...common,
    entryPoints: ["view/main.tsx", "view/style.css"],
    outdir: join(stage, "media"),
    loader: { ".ttf": "file" },
  });
}

async function thirdPartyNotices() {
  const files = [
    "@vscode/codicons/LICENSE",
    "preact/LICENSE",
    "markdown-it/LICENSE",
    "entities/LICENSE",
    "linkify-it/LICENSE",
    "mdurl/LICENSE",
    "punycode.js/LICENSE-MIT.txt",
    "uc.micro/LICENSE.txt",
    "vscode-jsonrpc/License.txt",
  ];
  const read = async (file: string) => `${file}\n\n${await readFile(join(root, "../node_modules", file), "utf8")}`;
  return (await Promise.all(files.map(read))).join("\n\n");
}

const local = process.env.CHIPD ?? buildServer(here);
await rm(stage, { recursive: true, force: true });
await bundle();
await cp(target === here ? local : buildServer(target), join(stage, "bin", binaryName(target)), { dereference: true });
const manifestWords = ["package.nls.json", "package.nls.de.json", "package.nls.ja.json"];
for (const file of ["media", "README.md", ...manifestWords])
  await cp(join(root, file), join(stage, file), { recursive: true });
await writeFile(join(stage, "ThirdPartyNotices.txt"), await thirdPartyNotices());
await writeFile(join(stage, ".vscodeignore"), "");
await writeFile(
  join(stage, "package.json"),
  JSON.stringify({
    ...manifest,
    scripts: undefined,
    dependencies: undefined,
    devDependencies: undefined,
    contributes: { ...manifest.contributes, languageModelTools: await toolContributions(local) },
  }),
);
await createVSIX({
  cwd: stage,
  packagePath: join(root, `dist/chipd-${target}.vsix`),
  target,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
