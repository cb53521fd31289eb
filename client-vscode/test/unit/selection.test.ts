import assert from "node:assert/strict";
import { test } from "node:test";

import { ENVIRONMENTS, inOrderOfSay, PYTHON, selectionOf } from "../../src/selection";

const named = (executable: string, error?: string) =>
  selectionOf(ENVIRONMENTS, {
    getEnvironment: () => Promise.resolve({ execInfo: { run: { executable } }, error }),
  })?.pythonFor();

test("an environment's Python is taken as it is named", async () => {
  for (const python of ["/home/li/.venv/bin/python3.14", "C:\\李 明\\.venv\\Scripts\\Python.exe"]) {
    assert.equal(await named(python), python);
  }
});

test("an environment that is broken or has no Python names none", async () => {
  assert.equal(await named("/home/li/.venv/bin/python", "The link is broken."), undefined);
  assert.equal(await named("/opt/python/bin/conda"), undefined);
  assert.equal(await named(""), undefined);
});

test("Python Environments may be switched off, or have no choice yet", async () => {
  assert.equal(selectionOf(ENVIRONMENTS, undefined), undefined);
  const undecided = selectionOf(ENVIRONMENTS, { getEnvironment: () => Promise.resolve(undefined) });
  assert.equal(await undecided?.pythonFor(), undefined);
});

test("the extension that would run the file is asked first", () => {
  assert.deepEqual(inOrderOfSay(true, "/a.py"), [ENVIRONMENTS, PYTHON]);
  assert.deepEqual(inOrderOfSay(false, "/a.py"), [PYTHON, ENVIRONMENTS]);
  assert.deepEqual(inOrderOfSay(true, "/a.ipynb"), [PYTHON, ENVIRONMENTS]);
});
