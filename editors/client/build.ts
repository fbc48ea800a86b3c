// Bundles dist/, beside the types that tsc has written there.
import { writeFile } from "node:fs/promises";
import { build } from "esbuild";

// There is one copy of the code, in CommonJS, so that `instanceof` holds between `import` and `require`.
await build({
  entryPoints: ["src/index.ts"],
  outfile: "dist/cjs/index.js",
  bundle: true,
  platform: "node",
  packages: "external",
  define: { "import.meta.url": "__filename" },
});
await writeFile("dist/cjs/package.json", JSON.stringify({ type: "commonjs" }));
for (const file of ["dist/index.js", "dist/index.d.ts"]) await writeFile(file, 'export * from "./cjs/index.js";\n');

const { metafile } = await build({
  entryPoints: ["src/element/index.tsx"],
  outfile: "dist/element.js",
  bundle: true,
  format: "esm",
  loader: { ".css": "text" },
  metafile: true,
});
await writeFile("dist/element.meta.json", JSON.stringify(metafile)); // for the release's notices
