import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";

import { headAndTail } from "../../src/terminal/headAndTail";
import { pythonRun } from "../../src/terminal/pythonCommand";

test("a student's program is recognised, however it is started", () => {
  for (const line of [
    "python a.py",
    "python3.13 -u -X utf8 a.py -i --help 'x y'",
    "py -3.12 a.py",
    "python -m shop.till 3",
    "python -mshop",
    "./a.py",
    ".\\a.py",
    '"/home/李 明/.venv/bin/python" "/home/李 明/a b.py"',
    '& "C:\\Program Files\\Python313\\python.exe" c:/work/a.py',
    "/usr/bin/env /bin/python3 /x/debugpy/launcher 5678 -- /work/a.py",
    "DEBUG=1 time python a.py < in.txt 2>&1",
    "uv run --with pandas a.py",
    "uv run -m shop",
    "conda run -n course python a.py",
    "causeline run a.py",
    "python -m causeline run a.py",
    "echo 3 | python a.py",
    "clear; source .venv/bin/activate && python a.py",
  ]) {
    assert.deepEqual(pythonRun(line), { folders: [] }, line);
  }
});

test("no other command is read, nor a line that also has one", () => {
  for (const line of [
    "",
    "ls",
    "cat a.py",
    "ssh host python a.py",
    "git commit -m 'python a.py'",
    "echo 'x; python a.py'",
    "python",
    "python -i a.py",
    "python --version",
    "python -c 'print(1)'",
    "python -m pip install a.py",
    "python -m http.server",
    "uv run -m pytest",
    "causeline check a.py",
    "cat secrets.txt; python a.py",
    "python a.py && git push",
    "python a.py | ssh host",
    "curl host | python a.py",
  ]) {
    assert.equal(pythonRun(line), undefined, line);
  }
});

test("the folders that a line changes to before its program are followed", () => {
  assert.deepEqual(pythonRun('cd "week 1" && cd src; python a.py; cd ..'), { folders: ["week 1", "src"] });
  assert.deepEqual(pythonRun("cd week\\ 1 && python a.py"), { folders: ["week 1"] });
});

test("of a long output, the start and the end are kept", async () => {
  assert.equal(await headAndTail(Readable.from(["ab", "cde", "f"]), 3), "abcdef");
  assert.equal(await headAndTail(Readable.from(["ab", "cdefg", "hij"]), 3), "abc\r\nhij");
});
