/** `npm run package [TARGET [PYTHON_VERSION...]]`. With a target, the .vsix holds all its wheels. */
import { createVSIX } from "@vscode/vsce";

import { build } from "./build";
import { fetchWheels, TARGETS, VERSIONS } from "./wheels";

async function main([target, ...versions]: string[]): Promise<void> {
  if (target && !Object.hasOwn(TARGETS, target)) {
    throw new Error(`There is no platform '${target}'. Choose one of ${Object.keys(TARGETS).join(", ")}.`);
  }
  const wrong = versions.find((version) => !/^3\.(1[1-9]|[2-9]\d)$/.test(version));
  if (wrong) throw new Error(`'${wrong}' is not a Python version from 3.11 on, written like 3.13.`);
  build();
  if (target) fetchWheels(target, versions.length ? versions : VERSIONS, "bundled/wheels");
  const packagePath = target ? `causeline-${target}.vsix` : "causeline.vsix";
  await createVSIX({ packagePath, target, dependencies: false, allowMissingRepository: true });
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
