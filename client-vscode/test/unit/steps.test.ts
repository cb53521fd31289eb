import assert from "node:assert/strict";
import { test } from "node:test";

import type { Call, Playback, Step, Thing, Value } from "../../src/protocol";
import { memoryHtml } from "../../src/steps/memoryHtml";
import { gaps, momentAt, startIndex } from "../../src/steps/moment";
import { aboutHtml, momentHtml, outputHtml } from "../../src/steps/momentHtml";
import { type Part, spell } from "../../src/views/markup";
import { WORDS } from "../../src/words";

const { en } = WORDS;

const call = (line: number, variables: Record<string, Value>, name = "a.py", number = -1): Call => ({
  ...{ name, number, file: 0, line },
  variables: Object.entries(variables),
});

const list = (number: number, ...items: Value[]): Thing => ({
  ...{ number, kind: "list", more: 0, text: "" },
  items: items.map((item, at) => [String(at), item]),
});

type Scene = Partial<Omit<Step, "calls" | "objects">> & { calls: Call[]; objects?: Thing[] };

/** Like the server, it lists an object that hasn't changed only once. */
function record(scenes: Scene[], changes: Partial<Playback> = {}): Playback {
  const calls = scenes.flatMap((scene) => scene.calls);
  const objects = [...new Set(scenes.flatMap((scene) => scene.objects ?? []))];
  const steps = scenes.map((scene, at): Step => ({
    ...{ number: at + 1, event: "line", file: 0, line: scene.calls.at(-1)?.line ?? 0 },
    ...{ hiddenCalls: 0, output: 0, returned: null, raised: null, ...scene },
    calls: scene.calls.map((each) => calls.indexOf(each)),
    objects: (scene.objects ?? []).map((each) => objects.indexOf(each)),
  }));
  return {
    files: [{ uri: "", name: "a.py", lines: ["one", "two", "three"] }],
    ...{ total: steps.length, start: 1, isAtCause: false, ending: "finished", exception: null },
    ...{ call: null, isGuessed: false, console: [], isOutputCut: false, calls, objects, steps, ...changes },
  };
}

function draw(view: typeof memoryHtml, playback: Playback, index: number): string {
  const moment = momentAt(playback, index);
  assert.ok(moment);
  return spell(view(playback, moment, en));
}

const textOf = (part: Part | string) =>
  (typeof part === "string" ? part : spell(part))
    .replace(/<[^>]*>/g, " ")
    .replace(/\s+/g, " ")
    .trim();

const changedNames = (html: string) =>
  [...html.matchAll(/<tr class="changed"><th>(\w+)/g)].map(([, name]) => name);

test("only what the last line changed is highlighted, with its old value", () => {
  const same = list(2, "5");
  const run = record([
    { calls: [call(1, { n: "1", k: "2", grown: 1, same: 2 })], objects: [list(1, "7"), same] },
    {
      calls: [call(2, { n: "3", k: "2", grown: 1, same: 2, fresh: "0" })],
      objects: [list(1, "7", "8"), same],
    },
  ]);
  const html = draw(memoryHtml, run, 1);
  assert.deepEqual(changedNames(draw(memoryHtml, run, 0)), []);
  assert.deepEqual(changedNames(html), ["n", "grown", "fresh"]);
  assert.match(textOf(html), /n 3 was 1 k 2/);
  assert.equal(html.match(/class="item changed"/g)?.length, 1);
});

test("a shared list is drawn once, and an equal copy isn't called the same", () => {
  const calls = [call(3, { a: 1, b: 1, copy: 2 }), call(1, { items: 1 }, "f", 0)];
  const run = record([{ calls, objects: [list(1, "'x'"), list(2, "'x'")] }]);
  assert.equal(
    textOf(draw(memoryHtml, run, 0)).replaceAll("&#39;", ""),
    "f() items same list as a , b in Main program 0 x Main program waiting at line 3 " +
      "a same list as items in f() b same list as items in f() copy list 0 x",
  );
});

test("rows that are one list say so, and a list may hold itself", () => {
  const run = record([{ calls: [call(1, { grid: 1 })], objects: [list(1, 2, 2, 1), list(2, "0")] }]);
  assert.match(textOf(draw(memoryHtml, run, 0)), /1 same list as grid\[0\] 2 same list as grid$/);
});

test("a step names the line that led to it, across a call and its return", () => {
  const run = record([
    { calls: [call(2, {})] },
    { calls: [call(2, {}), call(1, {}, "f", 0)] },
    { calls: [call(2, {}), call(1, {}, "f", 0)], event: "return", returned: "8" },
    { calls: [call(3, {})] },
  ]);
  assert.deepEqual(
    run.steps.map((_, at) => textOf(draw(momentHtml, run, at))),
    [
      "The program starts here. Next Line 2 two",
      "Called by Line 2 two Next Line 1 one",
      "Returns Line 1 one",
      "Just ran Line 2 two Next Line 3 three The program has finished.",
    ],
  );
  assert.match(textOf(draw(memoryHtml, run, 2)), /return value 8/);
});

test("a long run says what is left out, and opens at its cause", () => {
  const scenes = [1, 500, 501].map((number) => ({ number, calls: [call(1, { n: String(number) })] }));
  const run = record(scenes, { total: 900, start: 500, isAtCause: true });
  assert.deepEqual(gaps(run), [
    [2, 499],
    [502, 900],
  ]);
  assert.match(textOf(aboutHtml(run, false, en)), /steps 2–499, 502–900 are left out/);
  assert.equal(startIndex(run), 1);
  assert.match(draw(momentHtml, run, 1), /before this one are left out[^]*is the cause/);
  assert.deepEqual(changedNames(draw(memoryHtml, run, 1)), []);
});

test("the output grows with the steps, and the last has what `sys.exit` said", () => {
  const run = record(
    [
      { calls: [call(1, {})] },
      { calls: [call(2, {})], output: 2 },
      { calls: [call(2, {})], output: 2, event: "end" },
    ],
    {
      console: [
        { kind: "output", text: "Age? " },
        { kind: "typed", text: "7\n" },
        { kind: "error", text: "Too young\n" },
      ],
    },
  );
  assert.deepEqual(
    run.steps.map((_, at) => textOf(draw(outputHtml, run, at)).replace("Output so far ", "")),
    ["nothing yet", "Age? 7 ⏎", "Age? 7 ⏎ Too young"],
  );
});

test("a student's text is never markup in a step", () => {
  const text = `"><img src=x>`;
  const thing: Thing = { number: 1, kind: text, items: [[text, text]], more: 0, text };
  const calls = [call(1, { [text]: text, a: 1, b: 1 }, text, 0)];
  const run = record([{ calls, objects: [thing], output: 1, event: "raise", raised: text }], {
    files: [0, 1].map(() => ({ uri: "", name: text, lines: [text] })),
    ...{ ending: "crashed", exception: text, call: text, console: [{ kind: "typed", text }] },
  });
  const pages = [memoryHtml, momentHtml, outputHtml].map((view) => draw(view, run, 0));
  for (const html of [...pages, spell(aboutHtml(run, true, en))]) {
    assert.ok(html.includes("&quot;&gt;&lt;img src=x&gt;"));
    assert.ok(!html.includes("<img"));
  }
});
