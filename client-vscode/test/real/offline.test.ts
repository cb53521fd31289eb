/** A lab without internet installs one file. .ci/extension runs this with no network but the loopback. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { CodeServer, printLog, write } from "./codeServer";
import { openBrowser, Student } from "./student";

test("the .vsix for this platform sets itself up with the network cut off", async (t) => {
  assert.ok(process.env.EDITORS, "Set EDITORS to a conda environment that has code-server.");
  assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "The network is not cut off.");
  const root = mkdtempSync(join(tmpdir(), "机房 3 "));
  const cleanUps: (() => unknown)[] = [() => rmSync(root, { recursive: true, force: true, maxRetries: 5 })];
  t.after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  // No wheel may come from this computer's own folders.
  Object.assign(process.env, { PIP_CONFIG_FILE: "/dev/null", PIP_FIND_LINKS: "", PIP_NO_CACHE_DIR: "1" });
  process.env.CAUSELINE_SETTINGS = join(root, "settings.toml");
  const folder = join(root, "work");
  write(join(folder, "age.py"), 'age = input("Age? ")\nprint(age + 1)\n');
  const vscode = new CodeServer(process.env.EDITORS, join(root, "profile"));
  vscode.install(resolve(`causeline-linux-${process.arch}.vsix`));
  const { address, stop } = await vscode.start();
  cleanUps.push(stop);
  const browser = await openBrowser();
  cleanUps.push(() => browser.close());
  const student = new Student(await browser.newPage());

  try {
    await student.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await student.page.getByRole("treeitem", { name: "age.py" }).click();
    await student.answer("It installs into a folder of its own", "Set up");
    await student.squiggles.first().waitFor();
    await student.status("TypeError").waitFor();
  } catch (error) {
    printLog(join(root, "profile", "logs"));
    throw error;
  } finally {
    await student.screenshot("offline");
  }
  const doctor = spawnSync(join(vscode.storage, "env", "bin", "causeline"), ["doctor", folder]);
  assert.match(doctor.stdout.toString(), /^Model: .*, in .*shipped$/m);
});
