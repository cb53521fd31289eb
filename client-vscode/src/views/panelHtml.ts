/** The markup of a file's answer. */
import type { Classification, SecondOpinion } from "../protocol";
import type { Words } from "../words";
import { isSameLine, type Link } from "./chain";
import { drawingSvg } from "./drawing";
import { chainHtml, findingHtml, type Source } from "./findingHtml";
import { button, Markup, paragraph, type Part, quiet, safe, spell, withCode } from "./markup";
import { allFindings, gap, isNotStarted, isUnreadable, type Obstacle, testCount, verdict } from "./summary";
import { testsHtml } from "./testsHtml";

/** An answer, with the lines of the text that it describes. */
export interface Shown {
  answer: Classification;
  source: Source;
  obstacle?: Obstacle;
}

function secondOpinion({ state, remarks, errors }: SecondOpinion, source: Source, words: Words): Markup {
  const suggestions = errors.map(({ title, cause, effect, explanation }) => {
    const isOneLine = isSameLine(cause, effect);
    const links: Link[] = [{ role: isOneLine ? "both" : "effect", place: effect, sentences: [] }];
    if (!isOneLine) links.unshift({ role: "guess", place: cause, sentences: [] });
    return safe`<h3>${title}</h3>${paragraph(explanation)}${chainHtml(links, source, words)}`;
  });
  return safe`<section id="ai"><h2>${words.ai.title}</h2>${suggestions}
    ${state === "asking" && safe`<p>${words.ai.asking}</p>`}
    ${remarks.map(quiet)}
    <p class="actions">${state === "asking" && button("cancelAi", words.ai.cancel, "secondary")}
      ${(state === "idle" || state === "failed") && button("askAi", words.ai.ask, "secondary")}</p></section>`;
}

function drawing({ run }: Classification, words: Words): Part {
  if (!run?.drawing) return undefined;
  const title = run.complete ? words.drawing.whole : words.drawing.soFar;
  return safe`<section id="drawing"><h2>${title}</h2>${new Markup(drawingSvg(run.drawing, title))}
    ${run.drawing.isCut && quiet(words.drawing.cut)}</section>`;
}

/** Beside an error it is folded, so that the error stays in sight. */
function task({ assignment }: Classification, isOpen: boolean, words: Words): Part {
  if (!assignment?.statement) return undefined;
  return safe`<details id="task" ${isOpen && "open"}><summary>${words.task(assignment.name)}</summary>
    <p>${withCode(assignment.statement.trim())}</p></details>`;
}

export const notice = ({ long, sentence, offer }: Obstacle, words: Words, action = `offer.${offer ?? ""}`) =>
  safe`<div class="notice">${paragraph(sentence ?? [{ text: long, isCode: false }])}${offer && button(action, words.offers[offer])}</div>`;

export function answerHtml(name: string, { answer, source, obstacle }: Shown, words: Words): string {
  const findings = allFindings(answer);
  const isUntested = !findings.length && !obstacle && !answer.run?.testsTotal && !isNotStarted(answer.run);
  const unchecked = obstacle ?? gap(answer, words);
  const mayRun = !obstacle || obstacle.offer === "run" || answer.run?.status === "stopped-by-guard";
  const canStep = mayRun && !answer.cells && !isUnreadable(answer) && !isNotStarted(answer.run);
  const runAgain = obstacle?.offer === "run" && button("offer.run", words.outOfDate.run);
  const articles = findings.map((each) => {
    const index = answer.findings.indexOf(each);
    const action = canStep && index >= 0 && button("stepFinding", words.steps.open, "secondary", index);
    return findingHtml(each, { name, source, action, runAgain }, words);
  });
  const isToldAbove = obstacle?.offer === "run" && findings.some(({ isOutOfDate }) => isOutOfDate);
  // Each finding names its own kind.
  const title = findings.length ? testCount(answer.run, words) : verdict(answer, words);
  return spell(safe`<h1>${name} <span>${title}</span></h1>
    ${task(answer, !findings.length, words)}
    ${articles}
    ${isNotStarted(answer.run) && safe`<p>${words.notStartedDetail}</p>`}
    ${isUntested && safe`<p>${words.noErrorDetail}</p>`}
    ${unchecked && !isToldAbove && notice(unchecked, words)}
    <p class="actions">${answer.hasNextHint && button("showNextHint", words.nextHint)}
      ${canStep && !answer.findings.length && button("stepThroughProgram", words.steps.open, "secondary")}
      ${!obstacle && button("runChecks", words.runChecks, "secondary")}
      ${answer.ownRun?.hasFailed && findings.length > 0 && button("forgetRun", words.own.forget, "secondary")}</p>
    ${drawing(answer, words)}
    ${testsHtml(answer, words)}
    ${answer.llm && secondOpinion(answer.llm, source, words)}`);
}

export const messageHtml = (text: string) => spell(safe`<p>${text}</p>`);

export const stoppedHtml = (text: string, words: Words) =>
  messageHtml(text) + spell(button("restart", words.start));
