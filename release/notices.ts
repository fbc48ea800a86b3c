// The licences of what a release bundles, as Go and esbuild report it.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { checkout, go, type Target } from "./server.js";

/** Other people's code: its name and version, and the folders that may hold its licence files. */
export interface Component {
  title: string;
  folders: string[];
}

/** The part of esbuild's report on a bundle that names its sources. */
interface Metafile {
  inputs: Record<string, unknown>;
}

const licenceName = /^(licen[cs]e|copying|notice|patents|third-?party-?notices)\b(?!.*\.(go|js)$)/i;

/** What is linked into a target's binary. A package may have a licence of its own, below its module's. */
export function goComponents(target: Target): Component[] {
  const format =
    "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}";
  const lines = go(target, "list", "-deps", "-f", format, "./cmd/chipd").split("\n");
  const packages = lines.map((line) => {
    const [title = "", module = "", folder = ""] = line.split("\t");
    const folders = [];
    for (let at = folder; at.startsWith(module); at = dirname(at)) folders.push(at);
    return { title, folders };
  });
  const title = `The Go standard library ${go(target, "env", "GOVERSION")}`;
  return [{ title, folders: [go(target, "env", "GOROOT")] }, ...packages];
}

export function npmComponent(folder: string): Component {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Record<string, string>;
  return { title: [name, version].join(" "), folders: [folder] };
}

/** The npm packages that went into a bundle that esbuild made in this folder. */
export function bundledComponents(metafile: Metafile, folder: string): Component[] {
  const packages = Object.keys(metafile.inputs).map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]);
  return packages.filter((path) => path !== undefined).map((path) => npmComponent(resolve(folder, path)));
}

/** What the client's build put into its element. */
export function elementComponents(): Component[] {
  const client = join(checkout, "editors/client");
  const metafile = JSON.parse(readFileSync(join(client, "dist/element.meta.json"), "utf8")) as Metafile;
  return bundledComponents(metafile, client);
}

/** Writes LICENSE and ThirdPartyNotices.txt into a folder. It throws if a component has no licence file. */
export function writeLicences(folder: string, components: Component[]): void {
  const titles = [...new Set(components.map(({ title }) => title))].sort();
  const notices = titles.map((title) => {
    const folders = components.filter((other) => other.title === title).flatMap(({ folders }) => folders);
    const texts = [...new Set(folders.flatMap(licenceTexts))];
    if (texts.length === 0) throw new Error(`${title} has no licence file in ${folders.join(" or ")}`);
    return `===== ${title} =====\n\n${texts.join("\n\n")}\n`;
  });
  const heading = "This distribution of chipd includes the following software, under these terms.\n";
  writeFileSync(join(folder, "ThirdPartyNotices.txt"), [heading, ...notices].join("\n"));
  copyFileSync(join(checkout, "LICENSE"), join(folder, "LICENSE"));
}

function licenceTexts(folder: string): string[] {
  const files = readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile());
  const licences = files.filter(({ name }) => licenceName.test(name));
  return licences.map(({ name }) => readFileSync(join(folder, name), "utf8").trimEnd());
}
