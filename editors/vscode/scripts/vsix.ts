// Packages the extension: once what all platforms share, then a .vsix with each platform's binary.
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { Client } from "chipd-client";
import { build } from "esbuild";
import {
  bundledComponents,
  elementComponents,
  goComponents,
  writeLicences,
  type Component,
} from "../../../release/notices.js";
import type { Target } from "../../../release/server.js";
import manifest from "../package.json" with { type: "json" };
import { builtinName } from "../src/toolCalls.js";

const root = resolve(import.meta.dirname, "..");

/** A folder that lacks only a binary and the licences. */
interface Extension {
  stage: string;
  components: Component[];
}

/** Replaces the folder `stage`. `local` is a chipd binary that runs on this machine. */
export async function stageExtension(stage: string, local: string, version = manifest.version): Promise<Extension> {
  await rm(stage, { recursive: true, force: true });
  const components = await bundle(stage);
  const manifestWords = ["package.nls.json", "package.nls.de.json", "package.nls.ja.json"];
  for (const file of ["media", "README.md", ...manifestWords])
    await cp(join(root, file), join(stage, file), { recursive: true });
  await writeFile(join(stage, ".vscodeignore"), "");
  await writeFile(
    join(stage, "package.json"),
    JSON.stringify({
      ...manifest,
      version,
      scripts: undefined,
      dependencies: undefined,
      devDependencies: undefined,
      contributes: { ...manifest.contributes, languageModelTools: await toolContributions(local) },
    }),
  );
  return { stage, components };
}

/** Writes the .vsix of one platform. Calls for one extension must not overlap. */
export async function packExtension(
  extension: Extension,
  target: Target,
  binary: string,
  packagePath: string,
): Promise<void> {
  const { stage, components } = extension;
  await rm(join(stage, "bin"), { recursive: true, force: true });
  await cp(binary, join(stage, "bin", target.binaryName), { dereference: true });
  writeLicences(stage, [...components, ...goComponents(target)]);
  await createVSIX({ cwd: stage, packagePath, target: target.name, dependencies: false, allowMissingRepository: true });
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

/** Returns the npm packages that went in. */
async function bundle(stage: string): Promise<Component[]> {
  const common = { absWorkingDir: root, bundle: true, minify: true, metafile: true } as const;
  const host = await build({
    ...common,
    entryPoints: ["src/extension.ts"],
    outfile: join(stage, manifest.main),
    platform: "node",
    external: ["vscode"],
    keepNames: true,
  });
  const view = await build({
    ...common,
    entryPoints: ["view/main.tsx", "view/style.css"],
    outdir: join(stage, "media"),
    loader: { ".ttf": "file" },
  });
  return [...[host, view].flatMap(({ metafile }) => bundledComponents(metafile, root)), ...elementComponents()];
}
