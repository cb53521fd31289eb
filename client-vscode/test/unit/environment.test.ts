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
  onWithoutModel: () => assert.fail("The model was left out."),
  ...changes,
});

/** `complaints` holds what pip says under each Python that it fails for, or under "model" for the model. */
function computer(t: TestContext, complaints: Record<string, string> = {}, madeFor = "") {
  const folder = mkdtempSync(join(tmpdir(), "李 小明 "));
  t.after(() => rmSync(folder, { recursive: true }));
  const wheel = join(folder, "causeline-1-py3-none-any.whl");
  writeFileSync(wheel, "first");
  if (madeFor) {
    mkdirSync(join(folder, "wheels"));
    writeFileSync(join(folder, "wheels", "made-for.txt"), madeFor);
    writeFileSync(join(folder, "wheels", "pip-26-py3-none-any.whl"), "");
  }
  const seen = { bases: [] as string[], venv: [] as string[], pip: [] as string[][], isPythonThere: true };
  const run: Run = (program, args) => {
    if (args[1] === "venv") {
      seen.bases.push(program);
      seen.venv = args;
      mkdirSync(join(folder, "env"), { recursive: true });
    }
    if (args[1] === "pip") seen.pip.push(args);
    const ofModel = args.at(-1)?.endsWith("[model]") ? complaints.model : undefined;
    const complaint = args[1] === "pip" ? (ofModel ?? complaints[seen.bases.at(-1) ?? ""]) : undefined;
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

for (const complaint of [NO_MATCH, "OSError: [WinError 206] The filename or extension is too long"]) {
  test(`the model is left out only when no Python can have it: ${complaint}`, async (t) => {
    const { environment, folder, wheel, seen } = computer(t, { model: complaint });
    const onWithoutModel = t.mock.fn();
    await environment.install([python(14), python(15)], order({ onWithoutModel }));
    assert.deepEqual(seen.bases, ["python3.14", "python3.15", "python3.14"]);
    assert.deepEqual(
      seen.pip.slice(2).map((args) => args.slice(-2)),
      [
        ["--requirement", join(folder, "without-model.txt")],
        ["--no-deps", wheel],
      ],
    );
    assert.deepEqual([onWithoutModel.mock.callCount(), await environment.state()], [1, "ready"]);
  });
}

test("a connection that breaks off doesn't cost the model", async (t) => {
  const { environment } = computer(t, { model: OFFLINE });
  await assert.rejects(environment.install([python(13)], order()), { kind: "noNetwork" });
});

test("an environment without the model is updated without a network, and without a word", async (t) => {
  const complaints = { model: NO_MATCH };
  const { environment, wheel } = computer(t, complaints);
  await environment.install([python(15)], order({ onWithoutModel: () => undefined }));
  writeFileSync(wheel, "second");
  complaints.model = OFFLINE;
  await environment.update(order());
  assert.equal(await environment.state(), "ready");
});

test("the extension's own wheels replace the network and Python's pip, but not the user's folder", async (t) => {
  const { environment, folder, seen } = computer(t, {}, "Python 3.12 (linux-x64)");
  await environment.install([python(12)], order());
  assert.ok(seen.venv.includes("--without-pip"));
  assert.deepEqual(seen.pip[0]?.slice(-4, -1), ["--no-index", "--find-links", join(folder, "wheels")]);
  await environment.forget();
  await environment.install([python(12)], order({ wheels: folder }));
  assert.equal(seen.pip[1]?.at(-2), folder);
});

test("a copy that fits no Python here says what it was made for", async (t) => {
  const subject = "Python 3.12 (linux-x64)";
  const { environment } = computer(t, { "python3.13": NO_MATCH }, subject);
  await assert.rejects(environment.install([python(13)], order()), { kind: "madeForAnother", subject });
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
