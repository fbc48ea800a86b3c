import { createRequire } from "node:module";

/** The package that holds this platform's binary. */
export const binaryPackage = `chipd-${process.platform}-${process.arch}`;

/** Gives the binary in that package or, if it is not installed, the name to look up on the PATH. */
export function defaultCommand(): string {
  const name = process.platform === "win32" ? "chipd.exe" : "chipd";
  try {
    return createRequire(import.meta.url).resolve(`${binaryPackage}/bin/${name}`);
  } catch {
    return "chipd";
  }
}
