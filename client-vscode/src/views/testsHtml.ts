/** The list of tests: the course's, those in the student's files, and what the student expected. */
import type { Classification, TestPlan, TestResult } from "../protocol";
import type { Words } from "../words";
import { typedLines } from "./console";
import { goToButton, lineName } from "./findingHtml";
import { button, code, joined, type Markup, paragraph, type Part, safe } from "./markup";

const SIGNS = { failed: "✗", "not-run": "○", skipped: "–", passed: "✓" };
/** With more, the passed tests would push all else out of sight. */
const MOST_PASSED_IN_VIEW = 8;

interface Row extends TestResult {
  plan?: TestPlan;
  /** In `run.tests`. */
  index?: number;
}

function rowsOf({ run, assignment, examples = [] }: Classification): Row[] {
  const [results, plans] = [run?.tests ?? [], assignment?.tests ?? []];
  const waiting = { verdict: "not-run" as const, place: null, explanation: [] };
  const planOf = ({ name, example }: TestResult) =>
    example ? examples.find(({ key }) => key === example) : plans.find((each) => each.name === name);
  return [
    ...results.map((each, index) => ({ ...each, index, plan: planOf(each) })),
    ...(results.some(({ example }) => !example) ? [] : plans).map((plan) => ({
      ...waiting,
      name: plan.name,
      plan,
    })),
    ...examples
      .filter(({ key }) => !results.some(({ example }) => example === key))
      .map((plan) => ({ ...waiting, name: "", example: plan.key, plan })),
  ];
}

function whatItDoes(plan: TestPlan, words: Words): Markup {
  const block = (text?: string | null) => text && code(text.trimEnd());
  const facts: [string, Part][] = [
    [words.plan.arguments, block(plan.arguments?.join(" "))],
    [words.plan.stdin, plan.stdin && joined(typedLines(plan.stdin, words), " ")],
    [words.plan.code, block(plan.code)],
    [words.plan.call, block(plan.call)],
    [words.plan.returns, block(plan.returns)],
    [words.plan.raises, block(plan.raises)],
    [words.plan.stdout, plan.stdout?.trim() === "" ? words.plan.nothing : block(plan.stdout)],
  ];
  const shown = facts.map(([term, value]) => value && safe`<div><dt>${term}</dt> <dd>${value}</dd></div>`);
  return safe`<dl>${shown}</dl>`;
}

function row({ name, verdict, place, explanation, example, plan, index }: Row, words: Words): Markup {
  const title = safe`<span class="sign" aria-hidden="true">${SIGNS[verdict]}</span>
    <span class="name">${example ? words.yourTest : /^\d+$/.test(name) ? words.testNumber(name) : name}</span>
    <span class="where">${words.verdicts[verdict]}${place && ` · ${lineName(place, words)}`}</span>`;
  const hasRun = verdict === "passed" || verdict === "failed";
  // A failure's sentences tell a short test in full.
  const isLong = [plan?.stdout, plan?.code].some((text) => text?.trim().includes("\n"));
  return safe`<li class="${verdict}"><header>${place ? goToButton(place, title) : safe`<div>${title}</div>`}
    ${hasRun && button("stepTest", words.steps.open, "link", index)}
    ${example && button("removeTest", words.removeTest, "link", example)}</header>
    ${plan && (verdict !== "failed" || !explanation.length || isLong) && whatItDoes(plan, words)}${explanation.map(paragraph)}</li>`;
}

export function testsHtml(answer: Classification, words: Words): Part {
  const tests = rowsOf(answer);
  if (!tests.length) return undefined;
  const order = Object.keys(SIGNS);
  tests.sort((one, other) => order.indexOf(one.verdict) - order.indexOf(other.verdict));
  const passed = tests.filter(({ verdict, example }) => verdict === "passed" && !example);
  const folded = passed.length > MOST_PASSED_IN_VIEW ? passed : [];
  const list = (rows: Row[]) => safe`<ul>${rows.map((each) => row(each, words))}</ul>`;
  return safe`<section id="tests"><h2>${words.testsTitle}</h2>${list(tests.filter((each) => !folded.includes(each)))}
    ${folded.length > 0 && safe`<details><summary>${words.passedTests(folded.length)}</summary>${list(folded)}</details>`}
    </section>`;
}
