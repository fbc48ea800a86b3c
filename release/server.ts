// The platforms, and the chipd binary for each.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";

export const checkout = resolve(import.meta.dirname, "..");

export interface Target {
  /** As Node.js and VS Code call it, such as `win32-x64`. */
  name: string;
  os: string;
  cpu: string;
  goos: string;
  goarch: string;
  binaryName: string;
}

export const targets: Target[] = Object.entries({ linux: "linux", darwin: "darwin", win32: "windows" }).flatMap(
  ([os, goos]) =>
    Object.entries({ x64: "amd64", arm64: "arm64" }).map(([cpu, goarch]) => {
      return { name: `${os}-${cpu}`, os, cpu, goos, goarch, binaryName: os === "win32" ? "chipd.exe" : "chipd" };
    }),
);

export function targetNamed(name = `${process.platform}-${process.arch}`): Target {
  const target = targets.find((target) => target.name === name);
  if (!target) throw new Error(`chipd runs on ${targets.map(({ name }) => name).join(", ")}, not on ${name}`);
  return target;
}

/** Runs Go in the checkout, for a target, and returns what it prints. */
export function go(target: Target, ...args: string[]): string {
  const env = { ...process.env, CGO_ENABLED: "0", GOOS: target.goos, GOARCH: target.goarch };
  return execFileSync("go", args, { cwd: checkout, env, encoding: "utf8" }).trim();
}

/** Builds the binary into a folder, and returns its path. Without a version it reports the one that Go recorded. */
export function buildServer(target: Target, folder: string, version = ""): string {
  const binary = join(folder, target.binaryName);
  go(target, "build", "-trimpath", `-ldflags=-s -w -X main.version=${version}`, "-o", binary, "./cmd/chipd");
  return binary;
}
