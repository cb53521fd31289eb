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
  /** A folder of wheels to use instead of the network, or "". */
  wheels: string;
  signal: AbortSignal;
  onPackage: (name: string) => void;
}

export type State = "missing" | "outdated" | "ready";

// A library can install well and still not load, for want of a system library.
const LOAD_TEST = "import causeline.lsp, onnxruntime, tokenizers";

export class Environment {
  readonly python: string;
  private readonly folder: string;
  /** Holds the digest of the installed wheel. It is written last, so a broken-off install counts as none. */
  private readonly stamp: string;

  constructor(
    storage: string,
    private readonly bundled: string,
    private readonly system: System,
    private readonly run: Run,
  ) {
    this.folder = join(storage, "env");
    this.stamp = join(this.folder, "installed-wheel");
    this.python = pythonIn(this.folder, system);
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

  /** Tries each Python in turn, since only pip can tell which of them the dependencies have wheels for. */
  async install(pythons: Python[], order: Order): Promise<void> {
    await this.alone(order, async () => {
      let first: Failure | undefined;
      for (const python of pythons) {
        try {
          await this.step(
            python.executable,
            ["-m", "venv", "--clear", this.folder],
            versionOf(python),
            order,
          );
          await this.fill(versionOf(python), order);
          return;
        } catch (error) {
          if (!(error instanceof Failure && error.dependsOnPython)) throw error;
          first ??= error;
        }
      }
      throw first ?? new Failure("noPython");
    });
  }

  /** Needs no network, unless the dependencies have changed. */
  async update(order: Order): Promise<void> {
    await this.alone(order, async () => {
      const python = await probe(this.python, this.run);
      const version = python ? versionOf(python) : "";
      // The version number may be the same, in which case pip would otherwise keep what it has.
      await this.pip(["--force-reinstall", "--no-deps", await this.wheel()], version, order);
      await this.fill(version, order);
    });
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

  private async fill(version: string, order: Order): Promise<void> {
    await this.pip([await this.wheel()], version, order);
    await this.step(this.python, ["-P", "-c", LOAD_TEST], version, order);
    await writeFile(this.stamp, await this.digest());
  }

  private async pip(what: string[], version: string, order: Order): Promise<void> {
    const source = order.wheels ? ["--no-index", "--find-links", order.wheels] : [];
    const quiet = ["--no-input", "--disable-pip-version-check", "--progress-bar", "off", "--retries", "2"];
    // Wheels only: a student has no compiler, and a failed build is unreadable.
    const args = [
      "-m",
      "pip",
      "install",
      "--no-user",
      "--only-binary",
      ":all:",
      ...quiet,
      ...source,
      ...what,
    ];
    await this.step(this.python, args, version, order);
  }

  private async step(program: string, args: string[], version: string, order: Order): Promise<void> {
    const onOutput = (text: string) => {
      const name = /^Collecting ([\w.-]+)/m.exec(text)?.[1];
      if (name ?? text.includes("Installing collected")) order.onPackage(name ?? "");
    };
    const { ok, output } = await this.run(program, args, { signal: order.signal, onOutput });
    order.signal.throwIfAborted();
    if (!ok) throw failureIn(output, version, order.wheels);
  }

  private async wheel(): Promise<string> {
    const name = (await readdir(this.bundled)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error(`The extension was packaged without a wheel in ${this.bundled}.`);
    return join(this.bundled, name);
  }

  private async digest(): Promise<string> {
    return createHash("sha256")
      .update(await readFile(await this.wheel()))
      .digest("hex");
  }
}
