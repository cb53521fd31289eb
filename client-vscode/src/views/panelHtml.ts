/** The panel's markup. Every value goes through `safe`, which escapes it. */
import { forHtml } from "../plainText";
import type {
  Classification,
  Finding,
  InputResult,
  Place,
  SecondOpinion,
  Sentence,
  TestResult,
} from "../protocol";
import type { Words } from "../words";
import { chain, isSameLine, type Link, realPlace } from "./chain";
import { drawingSvg } from "./drawing";
import { allFindings, findingTitle, gap, type Obstacle, testCount, verdict } from "./summary";

class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | Part[] | string | number | false | null | undefined;

function spell(part: Part): string {
  if (Array.isArray(part)) return part.map(spell).join("");
  if (part instanceof Markup) return part.text;
  return part || part === 0 ? forHtml(String(part)) : "";
}

// Not called `html`, since a formatter would then add white space inside the elements.
const safe = (fixed: TemplateStringsArray, ...parts: Part[]) =>
  new Markup(fixed.map((text, index) => text + spell(parts[index])).join(""));

type Source = (place: Place) => string;

interface File {
  name?: string;
  source: Source;
}

/** An answer, with the lines of the text that it describes. */
export interface Shown<Answer> {
  answer: Answer;
  source: Source;
  obstacle?: Obstacle;
}

const sentence = (pieces: Sentence) =>
  pieces.map(({ text, isCode }) => (isCode ? safe`<code>${text}</code>` : text));
const paragraph = (pieces: Sentence) => safe`<p>${sentence(pieces)}</p>`;
const button = (action: string, label: string, kind = "") =>
  safe`<button type="button" class="${kind}" data-action="${action}">${label}</button>`;

function goToButton(place: Place, content: Part): Markup {
  const { cell, line, column } = realPlace(place);
  return safe`<button type="button" data-action="goTo" data-uri="${place.inside?.uri}" data-cell="${cell}" data-line="${line}" data-column="${column}">${content}</button>`;
}

/** `name` is the shown file's, which its own lines need only beside those of another. */
function lineName(place: Place, words: Words, name?: string): string {
  const { line, cell } = realPlace(place);
  const file = place.inside?.name ?? name;
  return file ? words.lineInFile(file, line, cell) : words.line(line, cell);
}

function link({ role, place, sentences }: Link, source: Source, words: Words, name?: string): Markup {
  const content = safe`
      <span class="where"><b>${words.roles[role]}</b> ${lineName(place, words, name)}</span>
      <span class="source">${(place.inside?.code ?? source(place)).trim()}</span>`;
  return safe`<li class="${role}">${goToButton(place, content)}${sentences.map(paragraph)}</li>`;
}

function finding(found: Finding, { name, source }: File, words: Words): Markup {
  const { headline, story, nextStep, meaning } = found.explanation;
  const links = chain(found);
  const ownName = links.some(({ place }) => place.inside) ? name : undefined;
  return safe`<article>
    <p class="kind">${findingTitle(found, words)}
      ${found.origin && safe`<span class="quiet">${words.foundFrom(found.origin.name)}</span>`}</p>
    <h2>${sentence(headline)}</h2>
    <ol class="chain">${links.map((each) => link(each, source, words, ownName))}</ol>
    ${story.map(paragraph)}
    ${nextStep && safe`<p class="next">${sentence(nextStep)}</p>`}
    ${found.instructor_hint && safe`<p class="hint"><b>${words.instructorHint}</b>${found.instructor_hint}</p>`}
    <details><summary>${words.meaning}</summary>${paragraph(meaning)}
      ${found.exception && safe`<p>${words.pythonSays}</p><pre>${found.exception}</pre>`}
    </details></article>`;
}

const SIGNS = { failed: "✗", "not-run": "○", skipped: "–", passed: "✓" };
/** With more, the passed tests would push all else out of sight. */
const MOST_PASSED_IN_VIEW = 8;

function testRow({ name, verdict, place, explanation }: TestResult, words: Words): Markup {
  const title = safe`<span class="sign" aria-hidden="true">${SIGNS[verdict]}</span>
    <span class="name">${/^\d+$/.test(name) ? words.testNumber(name) : name}</span>
    <span class="where">${words.verdicts[verdict]}${place && ` · ${lineName(place, words)}`}</span>`;
  return safe`<li class="${verdict}">${place ? goToButton(place, title) : safe`<div>${title}</div>`}
    ${explanation.map(paragraph)}</li>`;
}

function testList(tests: TestResult[], words: Words): Markup {
  const rows = (...verdicts: TestResult["verdict"][]) =>
    verdicts.flatMap((wanted) =>
      tests.filter(({ verdict }) => verdict === wanted).map((each) => testRow(each, words)),
    );
  const [others, passed] = [rows("failed", "not-run", "skipped"), rows("passed")];
  const isFolded = passed.length > MOST_PASSED_IN_VIEW;
  return safe`<section id="tests"><h2>${words.testsTitle}</h2><ul>${others}${!isFolded && passed}</ul>
    ${isFolded && safe`<details><summary>${words.passedTests(passed.length)}</summary><ul>${passed}</ul></details>`}
    </section>`;
}

function secondOpinion({ state, remarks, errors }: SecondOpinion, source: Source, words: Words): Markup {
  const suggestions = errors.map(({ title, cause, effect, explanation }) => {
    const isOneLine = isSameLine(cause, effect);
    const links: Link[] = [{ role: isOneLine ? "both" : "effect", place: effect, sentences: [] }];
    if (!isOneLine) links.unshift({ role: "guess", place: cause, sentences: [] });
    return safe`<h3>${title}</h3>${paragraph(explanation)}
      <ol class="chain">${links.map((each) => link(each, source, words))}</ol>`;
  });
  return safe`<section id="ai"><h2>${words.ai.title}</h2>${suggestions}
    ${state === "asking" && safe`<p>${words.ai.asking}</p>`}
    ${remarks.map((remark) => safe`<p class="quiet">${remark}</p>`)}
    <p class="actions">${state === "asking" && button("cancelAi", words.ai.cancel, "secondary")}
      ${(state === "idle" || state === "failed") && button("askAi", words.ai.ask, "secondary")}</p></section>`;
}

function drawing({ run }: Classification, words: Words): Part {
  if (!run?.drawing) return undefined;
  const title = run.complete ? words.drawing.whole : words.drawing.soFar;
  return safe`<section id="drawing"><h2>${title}</h2>${new Markup(drawingSvg(run.drawing, title))}
    ${run.drawing.isCut && safe`<p class="quiet">${words.drawing.cut}</p>`}</section>`;
}

const notice = ({ long, offer }: Obstacle, words: Words, action = `offer.${offer ?? ""}`) =>
  safe`<div class="notice"><p>${long}</p>${offer && button(action, words.offers[offer])}</div>`;

export function answerHtml(
  name: string,
  { answer, source, obstacle }: Shown<Classification>,
  words: Words,
): string {
  const [findings, tests] = [allFindings(answer), answer.run?.tests ?? []];
  const isUntested = !findings.length && !obstacle && !answer.run?.testsTotal;
  const unchecked = obstacle ?? gap(answer, words);
  // Each finding names its own kind.
  const title = findings.length ? testCount(answer.run, words) : verdict(answer, words);
  return spell(safe`<h1>${name} <span>${title}</span></h1>
    ${findings.map((each) => finding(each, { name, source }, words))}
    ${isUntested && safe`<p>${words.noErrorDetail}</p>`}
    ${unchecked && notice(unchecked, words)}
    <p class="actions">${answer.hasNextHint && button("showNextHint", words.nextHint)}
      ${!obstacle && button("runChecks", words.runChecks, "secondary")}</p>
    ${drawing(answer, words)}
    ${tests.length > 0 && testList(tests, words)}
    ${answer.llm && secondOpinion(answer.llm, source, words)}`);
}

export function inputResultHtml({ answer, source, obstacle }: Shown<InputResult>, words: Words): string {
  if (obstacle) {
    return spell(notice(obstacle, words, obstacle.offer === "run" ? "tryWithLibraries" : undefined));
  }
  if (answer.output === null) return messageHtml(words.mendSyntaxFirst);
  const printed = answer.output
    ? safe`<h3>${words.printed}</h3><pre tabindex="0">${answer.output}</pre>`
    : safe`<p>${words.printedNothing}</p>`;
  const [first] = answer.findings;
  const ending = answer.finished
    ? safe`<p>${words.finished}</p>`
    : first && finding(first, { source }, words);
  return spell([printed, answer.isOutputCut && safe`<p class="quiet">${words.outputCut}</p>`, ending]);
}

export const messageHtml = (text: string) => spell(safe`<p>${text}</p>`);

export const stoppedHtml = (text: string, words: Words) =>
  messageHtml(text) + spell(button("restart", words.start));

export interface Frame {
  language: string;
  /** The only origin that the page may load anything from. */
  origin: string;
  style: string;
  script: string;
}

/** The page is set once. Answers are put into it, so that what the student typed there stays. */
export function pageHtml({ language, origin, style, script }: Frame, words: Words): string {
  return spell(safe`<!DOCTYPE html><html lang="${language}"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${origin}; script-src ${origin}; base-uri 'none'; form-action 'none'">
    <title>Causeline</title><link rel="stylesheet" href="${style}"></head><body>
    <main id="answer" tabindex="-1"></main>
    <section id="own" hidden>
      <h2><label for="stdin">${words.ownInput}</label></h2>
      <p id="help" class="quiet">${words.ownInputHelp}</p>
      <textarea id="stdin" rows="2" spellcheck="false" aria-describedby="help"></textarea>
      <p class="actions">${button("tryInput", words.runOwnInput, "secondary")}</p>
      <div id="result" aria-live="polite"></div>
    </section><script src="${script}"></script></body></html>`);
}
