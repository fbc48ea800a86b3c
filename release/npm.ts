// The npm tarballs: the client, and a package with the binary for each platform.
import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import client from "../editors/client/package.json" with { type: "json" };
import { elementComponents, goComponents, npmComponent, writeLicences } from "./notices.js";
import { checkout, targets, type Target } from "./server.js";

const packageName = (target: Target) => `chipd-${target.name}`;

/** Fills a new folder with a platform's package. */
export function stageBinaryPackage(stage: string, target: Target, binary: string, version: string): void {
  const bin = `bin/${target.binaryName}`;
  cpSync(binary, join(stage, bin));
  writeLicences(stage, goComponents(target));
  writeManifest(stage, {
    name: packageName(target),
    version,
    description: `The chipd binary for ${target.name}, which chipd-client finds`,
    license: client.license,
    os: [target.os],
    cpu: [target.cpu],
    bin: { chipd: bin },
    preferUnplugged: true, // Yarn would keep it in a zip file, where it cannot run
  });
}

/** Fills a new folder with the client, which must be built. Its dependencies go inside, so it installs offline. */
export function stageClientPackage(stage: string, version: string): void {
  for (const file of ["dist", "README.md"]) {
    cpSync(join(checkout, "editors/client", file), join(stage, file), { recursive: true });
  }
  const bundleDependencies = Object.keys(client.dependencies);
  const dependencies = bundleDependencies.map((name) => {
    const copy = join(stage, "node_modules", name);
    cpSync(join(checkout, "editors/node_modules", name), copy, { recursive: true });
    return npmComponent(copy);
  });
  writeLicences(stage, [...dependencies, ...elementComponents()]);
  const binaryPackages = targets.map(packageName);
  writeManifest(stage, {
    ...client,
    version,
    files: [...client.files, "ThirdPartyNotices.txt"],
    scripts: undefined,
    devDependencies: undefined,
    bundleDependencies,
    // As optionalDependencies, npm would install whatever a stranger publishes under these names.
    peerDependencies: Object.fromEntries(binaryPackages.map((name) => [name, version])),
    peerDependenciesMeta: Object.fromEntries(binaryPackages.map((name) => [name, { optional: true }])),
  });
}

/** Writes NAME-VERSION.tgz into `out`. */
export function packTarball(stage: string, out: string): void {
  execFileSync("npm", ["pack", "--loglevel=warn", "--pack-destination", out], { cwd: stage });
}

function writeManifest(stage: string, manifest: object): void {
  writeFileSync(join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}
