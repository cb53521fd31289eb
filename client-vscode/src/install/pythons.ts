/** Finds the Pythons on this computer, including those that an installer left off PATH. */
import type { Run } from "./run";
import { onPath, pathsOf, type System } from "./system";

export interface Python {
  executable: string;
  major: number;
  minor: number;
}

/** Wheels for a new Python come late, so the versions that are known to have them go first. */
const MINORS = [13, 12, 11, 14, 15, 16];

// Python 2 must be able to answer too, so that it can be called too old.
const PROBE = "import json, sys; print(json.dumps([sys.executable] + list(sys.version_info[:2])))";

/** What `python` means in the student's terminal. */
export function usualPythons(system: System): string[] {
  const names = system.platform === "win32" ? ["python", "py", "python3"] : ["python3", "python"];
  // On a Mac this one opens a dialog about developer tools, and is too old besides.
  const isStub = (file: string) => system.platform === "darwin" && file.startsWith("/usr/bin/");
  return names.flatMap((name) => onPath(name, system)).filter((file) => !isStub(file));
}

export function candidates(system: System): string[] {
  const versioned = MINORS.flatMap((minor) => onPath(`python3.${minor}`, system));
  return [
    ...new Set([...usualPythons(system), ...versioned, ...installersPlaces(system).filter(system.exists)]),
  ];
}

function installersPlaces(system: System): string[] {
  const paths = pathsOf(system);
  const condas = ["anaconda3", "miniconda3", "miniforge3"].map((name) => paths.join(system.home, name));
  if (system.platform === "win32") {
    const { LOCALAPPDATA: local, ProgramFiles: shared } = system.env;
    const folders = MINORS.flatMap((minor) => [
      local && `${local}\\Programs\\Python\\Python3${minor}`,
      local && `${local}\\Programs\\Python\\Python3${minor}-arm64`,
      local && `${local}\\Python\\pythoncore-3.${minor}-64`,
      shared && `${shared}\\Python3${minor}`,
    ]);
    return [...folders, ...condas].flatMap((folder) => (folder ? paths.join(folder, "python.exe") : []));
  }
  const versioned = MINORS.flatMap((minor) =>
    [`/Library/Frameworks/Python.framework/Versions/3.${minor}`, "/opt/homebrew", "/usr/local"].map(
      (prefix) => `${prefix}/bin/python3.${minor}`,
    ),
  );
  return [...versioned, ...[...condas, "/opt/anaconda3"].map((folder) => `${folder}/bin/python3`)];
}

/** Undefined for anything that doesn't answer as Python would, such as Windows' advert for its store. */
export async function probe(program: string, run: Run): Promise<Python | undefined> {
  const { ok, output } = await run(program, ["-c", PROBE], { seconds: 60 });
  const answer = ok ? /^\[("(?:[^"\\]|\\.)+"), (\d+), (\d+)\]\s*$/m.exec(output) : null;
  if (!answer?.[1]) return undefined;
  return { executable: JSON.parse(answer[1]) as string, major: Number(answer[2]), minor: Number(answer[3]) };
}

export async function findPythons(programs: string[], run: Run): Promise<Python[]> {
  const answers = await Promise.all(programs.map((program) => probe(program, run)));
  const pythons = answers.filter((python) => python !== undefined);
  return [...new Map(pythons.map((python) => [python.executable, python])).values()];
}

/** Those that can run the server, the most promising first. */
export function fitForServer(pythons: Python[]): Python[] {
  const rank = ({ minor }: Python) => (MINORS.includes(minor) ? MINORS.indexOf(minor) : minor);
  return pythons.filter(({ major, minor }) => major === 3 && minor >= 11).sort((a, b) => rank(a) - rank(b));
}

export const versionOf = ({ major, minor }: Python) => `${major}.${minor}`;
