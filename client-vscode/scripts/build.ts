/** Gathers what the .vsix carries: the bundled client, the server's wheel, the example and the licences. */
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { buildSync } from "esbuild";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");

for (const folder of ["out", "bundled"]) rmSync(folder, { recursive: true, force: true });
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "bundled", ".."], {
  stdio: "inherit",
});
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
      (name) => `# ${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(folder, name), "utf8")}`,
    ),
);
writeFileSync("bundled/third-party-licences.txt", licences.join("\n\n"));
