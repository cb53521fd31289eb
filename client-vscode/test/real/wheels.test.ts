/** Asks the package index whether the server can be installed on every platform, with no compiler. */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { requirements, Resolver, TARGETS, VERSIONS } from "../../scripts/wheels";

const { needed, model } = requirements();
const resolver = new Resolver();
after(() => resolver.dispose());

for (const target of Object.keys(TARGETS)) {
  test(`${target} has wheels for the oldest and newest Python, and the model's for 3.13`, () => {
    for (const version of [...VERSIONS.slice(0, 1), ...VERSIONS.slice(-1)]) {
      assert.ok(resolver.pin(needed, target, version), `Python ${version}`);
    }
    assert.ok(resolver.pin([...needed, ...model], target, "3.13"));
  });
}

test("a requirement for Windows alone is found from any system", () => {
  const wanted = ["colorama; sys_platform == 'win32'"];
  assert.match(resolver.pin(wanted, "win32-x64", "3.13")?.pins.join() ?? "", /^colorama==/);
});
