import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { launchOfSetting, pythonIn } from "../../src/install/launch";
import { candidates, findPythons, fitForServer } from "../../src/install/pythons";
import { type Run, runner } from "../../src/install/run";
import { cleanEnvironment, thisSystem } from "../../src/install/system";
import { HOME, mac, windows } from "./systems";

test("on Windows, a Python that was left off PATH is found too", () => {
  const files = [
    "D:\\我的 软件\\python.exe",
    `${HOME}\\AppData\\Local\\Programs\\Python\\Python312\\python.exe`,
  ];
  assert.deepEqual(candidates(windows(files, '"D:\\我的 软件";C:\\Windows')), files);
});

test("a relative entry of PATH finds nothing", () => {
  assert.deepEqual(candidates(windows(["python.exe", "bin\\python.exe"], ".;;bin")), []);
});

test("a Mac's stub is not started", () => {
  const files = ["/usr/bin/python3", "/opt/homebrew/bin/python3.13"];
  assert.deepEqual(candidates(mac(files, "/usr/bin")), ["/opt/homebrew/bin/python3.13"]);
});

test("each Python counts once, and other programs not at all", async () => {
  const answer = '["C:\\\\\\u674e \\u660e\\\\python.exe", 3, 12]\r\n';
  const run: Run = (program) =>
    Promise.resolve(
      program === "store"
        ? { ok: false, output: "Python was not found" }
        : { ok: true, output: `Hi\n${answer}` },
    );
  assert.deepEqual(await findPythons(["store", "py", "python"], run), [
    { executable: "C:\\李 明\\python.exe", major: 3, minor: 12 },
  ]);
});

test("versions that are known to have wheels go first, and old ones are left out", () => {
  const pythons = [20, 14, 10, 11, 13].map((minor) => ({ executable: "", major: 3, minor }));
  assert.deepEqual(
    fitForServer(pythons).map(({ minor }) => minor),
    [13, 11, 14, 20],
  );
});

test("the environment's Python on each system", () => {
  assert.equal(pythonIn(`${HOME}\\env`, windows([])), `${HOME}\\env\\Scripts\\python.exe`);
  assert.equal(pythonIn("/Users/li/env", mac([])), "/Users/li/env/bin/python");
});

test("the server setting names a program or a Python", () => {
  const [program, python] = [`${HOME}\\causeline.exe`, `${HOME}\\python.exe`];
  const system = windows([program, python, "tools\\causeline.exe"], HOME);
  assert.deepEqual(launchOfSetting(`"${program}"`, system), { program, args: ["serve"] });
  assert.deepEqual(launchOfSetting("causeline", system), { program, args: ["serve"] });
  assert.deepEqual(launchOfSetting("~\\python.exe", system), {
    program: python,
    args: ["-P", "-m", "causeline", "serve"],
  });
  for (const wrong of ["tools\\causeline.exe", "C:\\gone.exe", "gone"]) {
    assert.throws(() => launchOfSetting(wrong, system), { kind: "serverMissing", subject: wrong });
  }
});

test("the student's Python variables don't reach the server", () => {
  const env = cleanEnvironment({ ...windows([]), env: { PythonPath: ".", PYTHONHOME: "x", PIP_PROXY: "p" } });
  assert.deepEqual(env, { PIP_PROXY: "p", PYTHONIOENCODING: "utf-8" });
});

test("a real program gets its arguments as they are, and a missing one is no exception", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "李 小明 & co "));
  t.after(() => rmSync(folder, { recursive: true }));
  const run = runner(thisSystem(), folder, () => undefined);
  const { ok, output } = await run(process.execPath, ["-p", "process.argv[1]", folder]);
  assert.deepEqual([ok, output.trim()], [true, folder]);
  assert.equal((await run(join(folder, "gone"), [])).ok, false);
});
