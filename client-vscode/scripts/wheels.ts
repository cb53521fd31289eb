/** Finds and fetches the wheels that the server needs on another platform, for a .vsix that works offline. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One version of an operating system, by its name for uv and its tags for pip. */
interface Platform {
  name: string;
  tags: string[];
  macos?: string;
}

// VS Code itself needs glibc 2.28.
const linux = (processor: string): Platform[] => [
  {
    name: `${processor}-manylinux_2_28`,
    tags: [
      ...Array.from({ length: 24 }, (_, older) => `manylinux_2_${28 - older}_${processor}`),
      `manylinux2014_${processor}`,
    ],
  },
];
const windows = (processor: string, tag: string): Platform[] => [
  { name: `${processor}-pc-windows-msvc`, tags: [tag] },
];
const mac = (processor: string, tag: string): Platform[] =>
  [11, 13, 14].map((version) => ({
    name: `${processor}-apple-darwin`,
    tags: [`macosx_${version}_0_${tag}`],
    macos: `${version}.0`,
  }));

/** By VS Code's names. The oldest version that has wheels is chosen, as those fit the newer ones too. */
export const TARGETS: Record<string, Platform[]> = {
  "win32-x64": windows("x86_64", "win_amd64"),
  "win32-arm64": windows("aarch64", "win_arm64"),
  "darwin-arm64": mac("aarch64", "arm64"),
  "darwin-x64": mac("x86_64", "x86_64"),
  "linux-x64": linux("x86_64"),
  "linux-arm64": linux("aarch64"),
};

export const VERSIONS = ["3.11", "3.12", "3.13", "3.14", "3.15"];

export const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");

export function pip(...args: string[]): void {
  execFileSync(python, ["-m", "pip", "--quiet", "--disable-pip-version-check", ...args], {
    stdio: "inherit",
  });
}

/** The server's requirements, as pyproject.toml lists them. */
export function requirements(): { needed: string[]; model: string[] } {
  const read =
    "import json, sys, tomllib; print(json.dumps(tomllib.load(open(sys.argv[1], 'rb'))['project']))";
  const project = JSON.parse(
    execFileSync(python, ["-c", read, "../pyproject.toml"], { encoding: "utf8" }),
  ) as {
    dependencies: string[];
    "optional-dependencies": { model: string[] };
  };
  return {
    needed: project.dependencies.filter((each) => !each.startsWith("causeline[")),
    model: project["optional-dependencies"].model,
  };
}

export interface Pinned {
  platform: Platform;
  pins: string[];
}

/** uv chooses the versions. pip would follow this computer's markers, and miss what only Windows needs. */
export class Resolver {
  private readonly folder = mkdtempSync(join(tmpdir(), "causeline-uv-"));

  constructor() {
    pip("install", "--only-binary", ":all:", "--target", this.folder, "uv>=0.9,<1");
  }

  /** Undefined if one of `wanted` has no wheel there. */
  pin(wanted: string[], target: string, version: string): Pinned | undefined {
    for (const platform of TARGETS[target] ?? []) {
      const args = "-m uv pip compile - --no-config --only-binary :all: --no-header --no-annotate".split(" ");
      const { status, stdout, stderr } = spawnSync(
        python,
        [...args, "--python-version", version, "--python-platform", platform.name],
        {
          input: wanted.join("\n"),
          encoding: "utf8",
          env: {
            ...process.env,
            PYTHONPATH: this.folder,
            MACOSX_DEPLOYMENT_TARGET: platform.macos,
            UV_PYTHON_DOWNLOADS: "never",
            NO_COLOR: "1",
          },
        },
      );
      if (status === 0) return { platform, pins: stdout.trim().split(/\s+/) };
      if (!stderr.includes("No solution found")) throw new Error(`The wheels can't be looked up:\n${stderr}`);
    }
    return undefined;
  }

  dispose(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function fetchWheels(target: string, versions: string[], folder: string): void {
  const { needed, model } = requirements();
  const resolver = new Resolver();
  try {
    for (const version of versions) {
      // Debian's Python comes without pip, and the lab can't download it.
      const bare = resolver.pin([...needed, "pip"], target, version);
      if (!bare) throw new Error(`Causeline's libraries have no wheels for Python ${version} on ${target}.`);
      const full = resolver.pin([...needed, ...model], target, version);
      for (const { platform, pins } of full ? [bare, full] : [bare]) {
        const where = ["--python-version", version, ...platform.tags.flatMap((tag) => ["--platform", tag])];
        pip("download", "--no-deps", "--only-binary", ":all:", "--dest", folder, ...where, ...pins);
      }
      const since = full?.platform.macos ? `, from macOS ${full.platform.macos} on` : "";
      console.log(
        `Python ${version}: ${full ? `with the model${since}` : "without the model, for want of wheels"}`,
      );
    }
  } finally {
    resolver.dispose();
  }
  writeFileSync(join(folder, "made-for.txt"), `Python ${versions.join(", ")} (${target})`);
}
