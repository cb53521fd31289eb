/** Paths and environment variables of a system that is passed in, so that Windows can be tested anywhere. */
import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

export interface System {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
  exists: (file: string) => boolean;
}

export const thisSystem = (): System => ({
  platform: process.platform,
  env: process.env,
  home: homedir(),
  exists,
});

export const pathsOf = (system: System) => (system.platform === "win32" ? path.win32 : path.posix);

/** Relative entries are left out: they would find programs in whichever folder is current. */
export function onPath(name: string, system: System): string[] {
  const paths = pathsOf(system);
  const file = system.platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  return (system.env.PATH ?? system.env.Path ?? "")
    .split(paths.delimiter)
    .map(unquoted)
    .filter((folder) => paths.isAbsolute(folder))
    .map((folder) => paths.join(folder, file))
    .filter(system.exists);
}

/** A path as someone typed it into a setting. Windows' "Copy as path" adds quotes. */
export function typedPath(setting: string, system: System): string {
  return unquoted(setting).replace(/^~(?=$|[\\/])/, () => system.home);
}

/** The student's own Python variables must not decide what the server imports. */
export function cleanEnvironment(system: System): NodeJS.ProcessEnv {
  const kept = Object.entries(system.env).filter(([name]) => !/^PYTHON(PATH|HOME)$/i.test(name));
  return { ...Object.fromEntries(kept), PYTHONIOENCODING: "utf-8" };
}

const unquoted = (text: string) => text.trim().replace(/^"(.*)"$/, "$1");

/** Links aren't followed, because the Microsoft Store's Python is a link that can't be. */
function exists(file: string): boolean {
  try {
    lstatSync(file);
    return true;
  } catch {
    return false;
  }
}
