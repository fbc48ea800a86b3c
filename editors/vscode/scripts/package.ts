// Builds dist/chipd-TARGET.vsix, with the chipd binary inside. CHIPD names a binary for this machine to use as it is.
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildServer, targetNamed, type Target } from "../../../release/server.js";
import { packExtension, stageExtension } from "./vsix.js";

const dist = resolve(import.meta.dirname, "../dist");
const here = targetNamed();
const target = targetNamed(parseArgs({ options: { target: { type: "string" } } }).values.target);
const build = (target: Target) => buildServer(target, join(dist, target.name));

const local = process.env.CHIPD ?? build(here);
const extension = await stageExtension(join(dist, "extension"), local);
await packExtension(
  extension,
  target,
  target === here ? local : build(target),
  join(dist, `chipd-${target.name}.vsix`),
);
