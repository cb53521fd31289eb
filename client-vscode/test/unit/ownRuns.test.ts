import assert from "node:assert/strict";
import { test } from "node:test";

import type { Classification, ConsolePiece, RunSummary } from "../../src/protocol";
import { onScreen, printed } from "../../src/views/console";
import { spell, withCode } from "../../src/views/markup";
import { pageHtml } from "../../src/views/pageHtml";
import { answerHtml } from "../../src/views/panelHtml";
import { isInterim, verdict } from "../../src/views/summary";
import { WORDS } from "../../src/words";

const { en } = WORDS;
const said = (text: string): ConsolePiece => ({ kind: "output", text });
const typed = (text: string): ConsolePiece => ({ kind: "typed", text });

const answer = (run: Partial<RunSummary> | null, changes: Partial<Classification> = {}): Classification => ({
  ...{ uri: "", version: 1, label: "NoError", findings: [], hasNextHint: false },
  run: run && { status: "ran", message: "", subject: null, testsPassed: 0, testsTotal: 0, ...run },
  ...changes,
});

const html = (shown: Classification) => answerHtml("a.py", { answer: shown, source: () => "" }, en);

test("the form for an expected output starts from what was printed, without prompts and typed text", () => {
  assert.equal(printed([said("Hello\nAge? "), typed("7\n"), said("Next: 8\n")]), "Hello\nNext: 8");
  assert.equal(printed([said("Age?\n"), typed("7\n"), { kind: "error", text: "Oh\n" }]), "Age?");
  assert.equal(printed([said("a\r\n\n")]), "a\n");
});

test("a return overwrites its line, as in a terminal", () => {
  assert.deepEqual(onScreen([said("a\n10%\r"), said("100%\nGo? "), typed("y\n")]), [
    said("a\n100%\nGo? "),
    typed("y\n"),
  ]);
});

test("the page has a labelled box for each field, in each language", () => {
  for (const [language, words] of Object.entries(WORDS)) {
    const page = pageHtml({ language, origin: "here", styles: [], script: "a.js" }, words);
    for (const id of ["stdin", "stdout"])
      assert.match(page, new RegExp(`<label for="${id}">[^<][^]*id="${id}"`));
    for (const id of ["call", "returns"]) assert.match(page, new RegExp(`<label>[^<]+<input id="${id}"`));
  }
});

test("a student's own test can be removed, also before it has run, and stays text", () => {
  const examples = [{ key: '"k', stdin: "<b>\n\n", stdout: "<img src=x>" }];
  const markup = html(answer({ status: "needs-library" }, { examples }));
  assert.match(markup, /data-action="removeTest" data-about="&quot;k"/);
  assert.equal(markup.match(/<kbd/g)?.length, 2);
  assert.match(markup, /Should print.*&lt;img src=x&gt;/);
  assert.doesNotMatch(markup, /<img|<b>/);
});

test("an untouched starter shows its task and its tests, which can't be removed", () => {
  const tests = [{ name: "1", call: "area(2, 3)", returns: "6" }];
  const assignment = { name: "Area", statement: "Use `a<b`, <i>not</i> max.", tests };
  const shown = answer({ status: "not-started", testsTotal: 1 }, { assignment });
  assert.equal(verdict(shown, en), "Not started");
  assert.match(html(shown), /id="task" open[^]*<code>a&lt;b<\/code>, &lt;i&gt;[^]*Not run[^]*area\(2, 3\)/);
  assert.doesNotMatch(html(shown), /removeTest/);
});

test("a lone backtick is no code", () => {
  assert.equal(spell(withCode("a ` b\n` c")), "a ` b\n` c");
});

test("an answer that only lacks its run doesn't replace one that has it", () => {
  const wrong = answer({}, { label: "LogicError" });
  assert.ok(isInterim(answer(null), wrong));
  assert.ok(!isInterim(answer({}), wrong));
  assert.ok(!isInterim(answer(null, { label: "NameError" }), wrong));
  assert.ok(!isInterim(answer(null), answer({}, { label: "SyntaxError" })));
});
