import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";

import manifest from "../../package.json";
import english from "../../package.nls.json";
import chinese from "../../package.nls.zh-cn.json";
import { runLevel, workspaceLimit } from "../../src/runLevel";
import { languageOf } from "../../src/words";

test("a workspace can lower the run level but not raise it", () => {
  assert.equal(runLevel(undefined, undefined), "safe");
  assert.equal(runLevel(undefined, "always"), "safe");
  assert.equal(runLevel("never", "safe"), "never");
  assert.equal(runLevel("always", undefined), "always");
  assert.equal(runLevel("always", "never"), "never");
  assert.equal(runLevel("Never", undefined), "never");
});

test("a workspace's level reaches the server only as a limit", () => {
  assert.deepEqual([undefined, "safe", "Always"].map(workspaceLimit), [null, "safe", "never"]);
});

test("no setting that names a path can come from a workspace", () => {
  const paths = Object.entries(manifest.contributes.configuration.properties).filter(
    ([, setting]) => setting.type === "string" && !("enum" in setting),
  );
  assert.ok(paths.length >= 4);
  for (const [name, setting] of paths) {
    assert.equal("scope" in setting && setting.scope, "machine", name);
    assert.ok(manifest.capabilities.untrustedWorkspaces.restrictedConfigurations.includes(name), name);
  }
});

test("the language follows VS Code unless it is set", () => {
  assert.deepEqual(
    [
      languageOf("auto", "zh-CN"),
      languageOf("auto", "de"),
      languageOf("zh-cn", "en"),
      languageOf("en", "zh-cn"),
    ],
    ["zh-cn", "en", "zh-cn", "en"],
  );
});

test("the manifest's texts and pages exist in both languages", () => {
  const used = new Set(readFileSync("package.json", "utf8").match(/(?<="%)[\w.]+(?=%")/g));
  for (const texts of [english, chinese]) {
    assert.deepEqual(new Set(Object.keys(texts)), used);
    for (const [key, page] of Object.entries(texts))
      assert.ok(!key.endsWith(".page") || existsSync(page), page);
  }
});
