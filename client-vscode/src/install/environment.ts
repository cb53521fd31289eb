/** The private virtual environment that holds the server. It knows nothing of VS Code. */
import { createHash } from "node:crypto";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { lock } from "proper-lockfile";

import { Failure, failureIn } from "./failure";
import { pythonIn } from "./launch";
import { type Python, probe, versionOf } from "./pythons";
import type { Run } from "./run";
import type { System } from "./system";

export interface Order {
  /** The user's folder of wheels, or "". It replaces the network, and the wheels that the extension holds. */
  wheels: string;
  signal: AbortSignal;
  onPackage: (name: string) => void;
  onWithoutModel: () => void;
}

export type State = "missing" | "outdated" | "ready";

// A library can install well and still not load. The model's are left out: the server works without them.
const LOAD_TEST = "import causeline.lsp";
const RUN_PIP_FROM_WHEEL =
  "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); runpy.run_module('pip', None, '__main__', True)";

export class Environment {
  readonly python: string;
  private readonly folder: string;
  /** Holds the digest of the installed wheel. It is written last, so a broken-off install counts as none. */
  private readonly stamp: string;
  /** The wheels in a .vsix that was built for one platform, or else "". */
  readonly ownWheels: string;

  constructor(
    storage: string,
    private readonly bundled: string,
    private readonly system: System,
    private readonly run: Run,
  ) {
    this.folder = join(storage, "env");
    this.stamp = join(this.folder, "installed-wheel");
    this.python = pythonIn(this.folder, system);
    this.ownWheels = system.exists(join(bundled, "wheels")) ? join(bundled, "wheels") : "";
  }

  async state(): Promise<State> {
    const installed = await readFile(this.stamp, "utf8").catch(() => undefined);
    // The Python that it was made from may since have been removed.
    if (installed === undefined || !(await probe(this.python, this.run))) return "missing";
    return installed === (await this.digest()) ? "ready" : "outdated";
  }

  async forget(): Promise<void> {
    await rm(this.stamp, { force: true });
  }

  /**
   * Tries each Python with the model, and then each without, since only pip can tell which of them the
   * libraries have wheels for. `onWithoutModel` is called if it came to that.
   */
  async install(pythons: Python[], order: Order): Promise<void> {
    await this.alone(order, async () => {
      if (!(await this.tryEach(pythons, true, order))) return;
      const failure = await this.tryEach(pythons, false, order);
      if (failure) throw failure;
      order.onWithoutModel();
    });
  }

  /** Needs no network, unless the dependencies have changed. */
  async update(order: Order): Promise<void> {
    await this.alone(order, async () => {
      const python = await probe(this.python, this.run);
      const version = python ? versionOf(python) : "";
      // The version number may be the same, in which case pip would otherwise keep what it has.
      await this.pip(["--force-reinstall", "--no-deps", await this.wheel()], version, order);
      await this.fill(true, version, order).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error;
        return this.fill(false, version, order);
      });
    });
  }

  /** Returns the first failure, if no Python will do. */
  private async tryEach(pythons: Python[], withModel: boolean, order: Order): Promise<Failure | undefined> {
    let first: Failure | undefined;
    for (const python of pythons) {
      try {
        await this.create(python, order);
        await this.fill(withModel, versionOf(python), order);
        return undefined;
      } catch (error) {
        if (!(error instanceof Failure && error.dependsOnPython)) throw error;
        first ??= error;
      }
    }
    return first ?? new Failure("noPython");
  }

  private async create(python: Python, order: Order): Promise<void> {
    const version = versionOf(python);
    const pip = this.ownWheels && (await wheelIn(this.ownWheels, "pip"));
    const args = ["-m", "venv", "--clear", ...(pip ? ["--without-pip"] : []), this.folder];
    await this.step(python.executable, args, version, order);
    // Debian's Python comes without pip, and a lab without internet can't add it.
    if (pip) await this.pip([pip], version, order, ["-c", RUN_PIP_FROM_WHEEL, pip]);
  }

  /** Every window of VS Code shares the environment, and another may be installing it right now. */
  private async alone(order: Order, work: () => Promise<void>): Promise<void> {
    if (order.wheels && !this.system.exists(order.wheels)) {
      throw new Failure("wheelsFolderMissing", order.wheels);
    }
    let release: (() => Promise<void>) | undefined;
    while (!release) {
      order.signal.throwIfAborted();
      const retries = { retries: 1, minTimeout: 1000 };
      release = await lock(this.folder, {
        realpath: false,
        stale: 30_000,
        retries,
        onCompromised() {},
      }).catch((error: unknown) => {
        if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
        return undefined;
      });
    }
    try {
      if ((await this.state()) !== "ready") await work();
    } finally {
      await release().catch(() => undefined);
    }
  }

  private async fill(withModel: boolean, version: string, order: Order): Promise<void> {
    if (withModel) {
      await this.pip([`${await this.wheel()}[model]`], version, order);
    } else {
      // The wheel's own list would ask for the model again, wherever its marker can't tell that there is none.
      await this.pip(["--requirement", join(this.bundled, "without-model.txt")], version, order);
      await this.pip(["--no-deps", await this.wheel()], version, order);
    }
    await this.step(this.python, ["-P", "-c", LOAD_TEST], version, order);
    await writeFile(this.stamp, await this.digest());
  }

  private async pip(what: string[], version: string, order: Order, pip = ["-m", "pip"]): Promise<void> {
    const wheels = order.wheels || this.ownWheels;
    const source = wheels ? ["--no-index", "--find-links", wheels] : [];
    const quiet = ["--no-input", "--disable-pip-version-check", "--progress-bar", "off", "--retries", "2"];
    // Wheels only: a student has no compiler, and a failed build is unreadable.
    const args = [...pip, "install", "--no-user", "--only-binary", ":all:", ...quiet, ...source, ...what];
    await this.step(this.python, args, version, order);
  }

  private async step(program: string, args: string[], version: string, order: Order): Promise<void> {
    const onOutput = (text: string) => {
      const name = /^Collecting ([\w.-]+)/m.exec(text)?.[1];
      if (name ?? text.includes("Installing collected")) order.onPackage(name ?? "");
    };
    const { ok, output } = await this.run(program, args, { signal: order.signal, onOutput });
    order.signal.throwIfAborted();
    if (ok) return;
    const failure = failureIn(output, version, order.wheels || this.ownWheels);
    if (failure.kind !== "wheelsFolderIncomplete" || order.wheels) throw failure;
    throw new Failure("madeForAnother", await readFile(join(this.ownWheels, "made-for.txt"), "utf8"));
  }

  private wheel(): Promise<string> {
    return wheelIn(this.bundled, "causeline");
  }

  private async digest(): Promise<string> {
    return createHash("sha256")
      .update(await readFile(await this.wheel()))
      .digest("hex");
  }
}

async function wheelIn(folder: string, project: string): Promise<string> {
  const name = (await readdir(folder)).find(
    (file) => file.startsWith(`${project}-`) && file.endsWith(".whl"),
  );
  if (!name) throw new Error(`The extension was packaged without the wheel of ${project} in ${folder}.`);
  return join(folder, name);
}
