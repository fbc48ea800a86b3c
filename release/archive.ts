import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { goComponents, writeLicences } from "./notices.js";
import { checkout, type Target } from "./server.js";

/** Adds the papers to the folder that holds a binary, and writes an archive of that folder into `out`. */
export function packArchive(folder: string, target: Target, out: string): void {
  cpSync(join(checkout, "README.md"), join(folder, "README.md"));
  writeLicences(folder, goComponents(target));
  const name = basename(folder);
  const options = { cwd: dirname(folder) };
  if (target.goos === "windows") execFileSync("zip", ["-q", "-r", join(out, `${name}.zip`), name], options);
  else execFileSync("tar", ["-czf", join(out, `${name}.tar.gz`), name], options);
}
