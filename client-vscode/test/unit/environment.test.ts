import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Environment, type Order } from "../../src/install/environment";
import { failureIn } from "../../src/install/failure";
import type { Run } from "../../src/install/run";
import { thisSystem } from "../../src/install/system";

const NO_MATCH = "ERROR: No matching distribution found for onnxruntime>=1.20";
const OFFLINE = `WARNING: Retrying (Retry(total=0)) after connection broken by 'ProtocolError()'\n${NO_MATCH}`;

const python = (minor: number) => ({ executable: `python3.${minor}`, major: 3, minor });
const order = (changes: Partial<Order> = {}): Order => ({
  wheels: "",
  signal: new AbortController().signal,
  onPackage: () => undefined,
  ...changes,
});

/** `complaints` holds what pip says under each Python that it fails for. */
function computer(t: TestContext, complaints: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "李 小明 "));
  t.after(() => rmSync(folder, { recursive: true }));
  const wheel = join(folder, "causeline-1-py3-none-any.whl");
  writeFileSync(wheel, "first");
  const seen = { bases: [] as string[], pip: [] as string[][], isPythonThere: true };
  const run: Run = (program, args) => {
    if (args[1] === "venv") {
      seen.bases.push(program);
      mkdirSync(join(folder, "env"), { recursive: true });
    }
    if (args[1] === "pip") seen.pip.push(args);
    const complaint = args[1] === "pip" ? complaints[seen.bases.at(-1) ?? ""] : undefined;
    return Promise.resolve({
      ok: !complaint && seen.isPythonThere,
      output: complaint ?? '["python", 3, 12]',
    });
  };
  return { environment: new Environment(folder, folder, thisSystem(), run), folder, wheel, seen };
}

test("a Python without wheels makes way for the next", async (t) => {
  const { environment, seen } = computer(t, { "python3.13": NO_MATCH });
  await environment.install([python(13), python(12), python(11)], order());
  assert.deepEqual(seen.bases, ["python3.13", "python3.12"]);
  assert.equal(await environment.state(), "ready");
});

test("without a network no other Python is tried, and nothing counts as installed", async (t) => {
  const { environment, seen } = computer(t, { "python3.13": OFFLINE });
  await assert.rejects(environment.install([python(13), python(12)], order()), { kind: "noNetwork" });
  assert.deepEqual(seen.bases, ["python3.13"]);
  assert.equal(await environment.state(), "missing");
});

test("a new wheel of the same version is installed in place", async (t) => {
  const { environment, wheel, seen } = computer(t);
  await environment.install([python(12)], order());
  writeFileSync(wheel, "second");
  assert.equal(await environment.state(), "outdated");
  await environment.update(order());
  assert.ok(seen.pip[1]?.includes("--force-reinstall"));
  assert.deepEqual([seen.bases.length, await environment.state()], [1, "ready"]);
});

test("an environment whose Python has gone counts as missing", async (t) => {
  const { environment, seen } = computer(t);
  await environment.install([python(12)], order());
  seen.isPythonThere = false;
  assert.equal(await environment.state(), "missing");
});

test("two windows install once", async (t) => {
  const { environment, seen } = computer(t);
  await Promise.all([environment.install([python(12)], order()), environment.install([python(12)], order())]);
  assert.equal(seen.bases.length, 1);
});

test("a folder of wheels replaces the network, and must exist", async (t) => {
  const { environment, folder, seen } = computer(t);
  await assert.rejects(environment.install([python(12)], order({ wheels: join(folder, "gone") })), {
    kind: "wheelsFolderMissing",
  });
  await environment.install([python(12)], order({ wheels: folder }));
  assert.deepEqual(seen.pip[0]?.slice(-4, -1), ["--no-index", "--find-links", folder]);
});

test("a cancelled install leaves nothing that counts", async (t) => {
  const { environment } = computer(t);
  await assert.rejects(environment.install([python(12)], order({ signal: AbortSignal.abort() })));
  assert.equal(await environment.state(), "missing");
});

test("each complaint of pip or venv gets its own message", () => {
  const kind = (output: string, wheels = "") => failureIn(output, "3.12", wheels).kind;
  assert.equal(kind(NO_MATCH), "noWheels");
  assert.equal(kind(NO_MATCH, "D:\\wheels"), "wheelsFolderIncomplete");
  assert.equal(kind("was not created successfully because ensurepip is not\navailable."), "noVenv");
  assert.equal(kind("OSError: [Errno 28] No space left on device"), "diskFull");
  assert.equal(kind("ImportError: DLL load failed"), "installFailed");
});
