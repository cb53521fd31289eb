/** The command that starts the server. */
import { Failure } from "./failure";
import { onPath, pathsOf, type System, typedPath } from "./system";

export interface Launch {
  program: string;
  args: string[];
}

/** `-P` keeps the working directory off Python's path. */
export const launchWith = (python: string): Launch => ({
  program: python,
  args: ["-P", "-m", "causeline", "serve"],
});

export function pythonIn(environment: string, system: System): string {
  const inside = system.platform === "win32" ? ["Scripts", "python.exe"] : ["bin", "python"];
  return pathsOf(system).join(environment, ...inside);
}

/** The setting names the `causeline` program, or a Python that has the package. */
export function launchOfSetting(setting: string, system: System): Launch {
  const paths = pathsOf(system);
  const typed = typedPath(setting, system);
  const program = paths.basename(typed) === typed ? onPath(typed, system)[0] : typed;
  if (!program || !paths.isAbsolute(program) || !system.exists(program)) {
    throw new Failure("serverMissing", typed);
  }
  return /^py/i.test(paths.basename(program)) ? launchWith(program) : { program, args: ["serve"] };
}
