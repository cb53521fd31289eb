/** Gathers what the .vsix carries: the bundled client, the server's wheel, the example and the licences. */
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { buildSync } from "esbuild";

import { pip, requirements } from "./wheels";

export function build(): void {
  for (const folder of ["out", "bundled"]) rmSync(folder, { recursive: true, force: true });
  pip("wheel", "--no-deps", "--wheel-dir", "bundled", "..");
  writeFileSync("bundled/without-model.txt", requirements().needed.join("\n"));
  copyFileSync("../examples/next_year.py", "bundled/example.py");
  copyFileSync("../LICENSE", "LICENSE");

  buildSync({ entryPoints: { panel: "src/webview/main.ts" }, outdir: "out", bundle: true });
  const { metafile } = buildSync({
    entryPoints: ["src/extension.ts"],
    outdir: "out",
    bundle: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    metafile: true,
  });

  const packages = new Set(
    Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  const licences = [...packages].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map(
        (name) =>
          `# ${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(folder, name), "utf8")}`,
      ),
  );
  writeFileSync("bundled/third-party-licences.txt", licences.join("\n\n"));
}
