// Builds each platform's binary once, and everything that carries it. Run by .ci/release, with the client built.
import { join } from "node:path";
import { packExtension, stageExtension } from "../editors/vscode/scripts/vsix.js";
import { packArchive } from "./archive.js";
import { packTarball, stageBinaryPackage, stageClientPackage } from "./npm.js";
import { buildServer, targetNamed, targets, type Target } from "./server.js";

const [version, work, out] = process.argv.slice(2);
if (!version || !work || !out) throw new Error("usage: main.ts VERSION WORK_FOLDER OUT_FOLDER");

// npm and VS Code take only semantic versions, and an untagged checkout is described by its commit.
const semantic = /^v?(\d+\.\d+\.\d+(-[\w.-]+)?)(\+.*)?$/.exec(version)?.[1];
const packageVersion = semantic ?? `0.0.0-g${version.replace(/[^A-Za-z0-9]/g, "-")}`;

const folderOf = (target: Target) => join(work, `chipd_${version}_${target.goos}_${target.goarch}`);
const binaryOf = (target: Target) => join(folderOf(target), target.binaryName);

for (const target of targets) {
  console.log(`building ${target.name}`);
  buildServer(target, folderOf(target), version);
}

const extension = await stageExtension(join(work, "extension"), binaryOf(targetNamed()), packageVersion);
for (const target of targets) {
  packArchive(folderOf(target), target, out);
  stageBinaryPackage(join(work, target.name), target, binaryOf(target), packageVersion);
  packTarball(join(work, target.name), out);
  await packExtension(extension, target, binaryOf(target), join(out, `chipd-${target.name}-${packageVersion}.vsix`));
}
stageClientPackage(join(work, "client"), packageVersion);
packTarball(join(work, "client"), out);
