import assert from "node:assert/strict";
import { test } from "node:test";

import { forLabel, forNotification } from "../../src/plainText";
import type { Finding, InputResult, RunSummary, TestResult } from "../../src/protocol";
import { chain, characterOf } from "../../src/views/chain";
import { ownRunHtml } from "../../src/views/ownRunHtml";
import { answerHtml } from "../../src/views/panelHtml";
import { type Circumstances, gap, icon, obstacle, verdict } from "../../src/views/summary";
import { WORDS } from "../../src/words";

const { en } = WORDS;
const at = (line: number) => ({ line, column: 1, end_line: line, end_column: 2 });

function finding(cause: number, steps: number[], effect: number, text = "x"): Finding {
  const said = [true, false].map((isCode) => ({ text, isCode }));
  const explanation = { headline: said, story: [said], nextStep: said, meaning: said, isCauseAGuess: false };
  return {
    label: "TypeError",
    certainty: "proven",
    cause: at(cause),
    effect: at(effect),
    calls: [],
    steps: steps.map((line) => ({ place: at(line) })),
    exception: text,
    explanation: { ...explanation, steps: steps.map(() => said) },
  };
}

const run = (status: string, changes: Partial<RunSummary> = {}): RunSummary => ({
  ...{ status, message: "", subject: null, testsPassed: 0, testsTotal: 0 },
  ...changes,
});

const answer = (findings: Finding[], summary = run("ran"), output = ""): InputResult => ({
  ...{
    uri: "",
    version: 1,
    label: findings[0]?.label ?? "NoError",
    findings,
    run: summary,
    hasNextHint: false,
  },
  ...{ output, console: [{ kind: "output", text: output }], isOutputCut: false, finished: false },
});

test("an exam never says that there are no errors, and offers no way round", () => {
  const around: Circumstances = { isTrusted: false, level: "never", isNotebook: true };
  assert.equal(verdict(answer([], run("exam")), en), "No syntax errors");
  assert.deepEqual(obstacle(run("exam"), around, en), { short: "Exam mode: syntax only", long: "" });
  assert.equal(obstacle(run("restricted"), around, en)?.offer, undefined);
});

test("only a file that was run in full gets a tick, and any other says what is missing", () => {
  const partly = answer([], run("ran", { complete: false, message: "Never reached line 3." }));
  const whole = answer([], run("ran", { complete: true }));
  assert.deepEqual(
    [icon(whole), verdict(whole, en), gap(whole, en)],
    ["check", "No errors found", undefined],
  );
  assert.deepEqual(gap(partly, en), { short: "Only partly run", long: "Never reached line 3." });
  assert.match(answerHtml("a.py", { answer: partly, source: () => "" }, en), /Never reached line 3/);
  for (const unchecked of [partly, answer([], run("needs-library")), { ...whole, run: null }]) {
    assert.deepEqual(
      [icon(unchecked), verdict(unchecked, en)],
      ["circle-large-outline", "No errors found so far"],
    );
  }
  assert.equal(gap(answer([finding(1, [], 2)], partly.run ?? undefined), en), undefined);
});

test("the chain runs from the cause to the effect, with each line once in a row", () => {
  const shape = (found: Finding) =>
    chain(found).map(({ role, place, sentences }) => `${role} ${place.line} (${sentences.length})`);
  assert.deepEqual(shape(finding(6, [6, 7, 7, 4], 4)), ["cause 6 (1)", "step 7 (2)", "effect 4 (1)"]);
  assert.deepEqual(shape(finding(1, [], 2)), ["cause 1 (0)", "effect 2 (0)"]);
  assert.deepEqual(shape(finding(3, [1], 3)), ["first 1 (1)", "both 3 (0)"]);
  assert.deepEqual(shape({ ...finding(1, [], 2), calls: [at(5)] }), [
    "cause 1 (0)",
    "step 5 (0)",
    "effect 2 (0)",
  ]);
});

test("an instructor's hint is marked as theirs, and stays text", () => {
  const html = (found: Finding) => answerHtml("a.py", { answer: answer([found]), source: () => "" }, en);
  const hinted = html({ ...finding(1, [], 2), instructor_hint: "Is <img src=x> empty?" });
  assert.match(hinted, /class="hint"><b>Your instructor.*img src=x.* empty\?/);
  assert.doesNotMatch(hinted, /<img/);
  assert.doesNotMatch(html(finding(1, [], 2)), /instructor/);
});

test("an LLM's words stay text, and its buttons follow the state", () => {
  const text = "<img src=x>";
  const errors = [{ title: text, cause: at(1), effect: at(2), explanation: [{ text, isCode: false }] }];
  const markup = (llm: InputResult["llm"]) =>
    answerHtml("a.py", { answer: { ...answer([]), llm }, source: () => "" }, en);
  const buttons = (llm: InputResult["llm"]) => markup(llm).match(/\w+Ai(?=")/g);
  const answered = markup({ state: "answered", remarks: [text], errors });
  assert.equal(answered.split("&lt;img src=x&gt;").length, 4);
  assert.ok(!answered.includes("<img"));
  assert.equal(buttons(null), null);
  assert.deepEqual(buttons({ state: "idle", remarks: [], errors: [] }), ["askAi"]);
  assert.deepEqual(buttons({ state: "asking", remarks: [], errors: [] }), ["cancelAi"]);
});

test("the same line number in two cells is two lines", () => {
  const found = { ...finding(1, [], 1), cause: { ...at(1), cell: 2 }, effect: { ...at(1), cell: 3 } };
  assert.deepEqual(
    chain(found).map(({ role }) => role),
    ["cause", "effect"],
  );
});

const inBank = (line: number, leading: number) => ({
  ...at(leading),
  inside: { ...at(line), uri: 'file:///"bank".py', name: "<bank>.py", code: `  code <${line}>` },
});

test("a place in another file has that file's name and code, and its button leads there", () => {
  const found = { ...finding(1, [], 1), cause: inBank(6, 4), effect: inBank(11, 4), calls: [at(4)] };
  const html = answerHtml("a.py", { answer: answer([found]), source: () => "own" }, en);
  assert.deepEqual(
    chain(found).map(({ role }) => role),
    ["cause", "step", "effect"],
  );
  assert.deepEqual(
    chain({ ...found, cause: found.effect, calls: [] }).map(({ role, place }) => [role, place.inside?.line]),
    [
      ["leads", undefined],
      ["both", 11],
    ],
  );
  assert.match(html, /data-uri="file:\/\/\/&quot;bank&quot;.py" data-cell="" data-line="6"/);
  assert.match(html, /&lt;bank&gt;.py, line 6[^]*code &lt;6&gt;[^]*a.py, line 4[^]*own[^]*code &lt;11&gt;/);
});

test("an error that another file's check found takes the tick away, and says where it comes from", () => {
  const foundElsewhere = [{ ...finding(1, [], 2), origin: { uri: "", name: "main.py" } }];
  const shown = { ...answer([]), foundElsewhere };
  assert.deepEqual([icon(shown), verdict(shown, en)], ["mortar-board", "TypeError"]);
  assert.match(answerHtml("a.py", { answer: shown, source: () => "" }, en), /found by checking main.py/);
});

const result = (
  name: string,
  outcome: TestResult["verdict"],
  place: TestResult["place"] = null,
): TestResult => ({
  ...{ name, verdict: outcome, place },
  explanation: outcome === "failed" ? [[{ text: "<img src=x>", isCode: false }]] : [],
});

test("the tests are listed with the failed ones first, and many passed ones are folded", () => {
  const html = (tests: TestResult[]) =>
    answerHtml("a.py", { answer: answer([], run("ran", { tests })), source: () => "" }, en);
  const few = html([result("1", "passed"), result("<img>", "failed", inBank(9, 1))]);
  assert.match(few, /data-line="9"[^]*&lt;img&gt;[^]*Failed[^]*&lt;img src=x&gt;[^]*Test 1[^]*Passed/);
  assert.doesNotMatch(few, /<img|<details/);
  assert.match(html(Array.from({ length: 9 }, () => result("a", "passed"))), /<summary>9 tests passed/);
});

test("own tests are counted even if the program wasn't run, and only passes earn a tick", () => {
  const own = (status: string, ...tests: TestResult[]) =>
    answer([], run(status, { assignment: null, testsPassed: 1, testsTotal: 1, tests }));
  const [passed, skipped] = [result("a", "passed"), result("b", "skipped")];
  assert.equal(verdict(own("needs-library", passed), en), "No errors found so far · 1/1 tests passed");
  assert.equal(
    verdict(own("ran", passed, skipped), en),
    "No errors found so far · 1/1 tests passed · 1 skipped",
  );
  assert.deepEqual(
    [[], [skipped], [result("b", "failed")]].map((others) => icon(own("ran", passed, ...others))),
    ["check", "circle-large-outline", "circle-large-outline"],
  );
});

test("columns count an emoji once, and VS Code counts it twice", () => {
  assert.equal(characterOf("'年🎂' + 1", 6), 6);
});

test("a student's text is never markup in the panel", () => {
  const text = `"><img src=x>`;
  const shown = {
    answer: answer([finding(1, [1], 2, text)], run("ran"), text),
    source: () => text,
  };
  const around: Circumstances = { isTrusted: true, level: "safe", isNotebook: false };
  const blocked = { ...shown, obstacle: { short: text, long: text } };
  for (const markup of [
    answerHtml(text, blocked, en),
    ownRunHtml(
      { stdin: text, arguments: [text], withLibraries: false, isOld: false, result: shown.answer },
      around,
      en,
    ),
  ]) {
    assert.ok(markup.includes("&quot;&gt;&lt;img src=x&gt;"));
    assert.ok(!markup.includes("<img"));
  }
});

test("nor a link in a notification, nor an icon in the status bar", () => {
  assert.doesNotMatch(forNotification("[a](command:b).py"), /\]\(/);
  assert.doesNotMatch(forLabel("$(bug)"), /\$\(/);
});

test("the verdict has the label, any doubt, and the tests if they ran", () => {
  const tests = { testsPassed: 1, testsTotal: 2 };
  const wrong = { ...finding(1, [], 1), label: "LogicError" };
  assert.equal(verdict(answer([wrong], run("ran", tests)), en), "Logic error · 1/2 tests passed");
  assert.equal(verdict(answer([{ ...wrong, certainty: "likely" }]), en), "Logic error (likely)");
  assert.equal(verdict(answer([], run("not-allowed", tests)), WORDS["zh-cn"]), "目前没有发现错误");
});

test("a run is offered only where it is trusted and allowed", () => {
  const usual: Circumstances = { isTrusted: true, level: "safe", isNotebook: false };
  const offer = (status: string, changes: Partial<Circumstances> = {}) =>
    obstacle(run(status), { ...usual, ...changes }, en)?.offer;
  assert.equal(
    obstacle(run("needs-library", { subject: "pandas" }), usual, en)?.short,
    "Not run: uses pandas",
  );
  assert.equal(obstacle(run("ran"), usual, en), undefined);
  assert.equal(offer("needs-library"), "run");
  assert.equal(offer("opens-window"), undefined);
  assert.equal(offer("not-allowed", { isNotebook: true }), "run");
  assert.equal(offer("not-allowed", { isTrusted: false, isNotebook: true }), "trust");
  assert.equal(offer("not-allowed", { level: "never" }), "settings");
});
