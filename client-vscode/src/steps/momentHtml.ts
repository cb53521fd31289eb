/** What is said of a recorded run, and of the line at one of its steps. */
import type { Playback } from "../protocol";
import { consoleHtml, typedLines } from "../views/console";
import { button, code, filled, joined, type Part, quiet, safe } from "../views/markup";
import type { Words } from "../words";
import { gaps, type Line, type Moment } from "./moment";

const MOST_TYPED_SHOWN = 6;

export function aboutHtml(playback: Playback, isOld: boolean, words: Words): Part {
  const { steps } = words;
  const typed = playback.console.flatMap(({ kind, text }) =>
    kind === "typed" ? typedLines(text, words) : [],
  );
  const input = [joined(typed.slice(0, MOST_TYPED_SHOWN), " "), typed.length > MOST_TYPED_SHOWN && " …"];
  const missing = gaps(playback).map(([first, last]) => `${first}–${last}`);
  return [
    isOld && safe`<p class="notice">${steps.changed} ${button("stepAgain", steps.again, "link")}</p>`,
    playback.isUnlikeOwnRun && safe`<p class="notice">${steps.unlike}</p>`,
    playback.call && quiet(filled(steps.call, code(playback.call))),
    typed.length > 0 && quiet(filled(playback.isGuessed ? steps.guessed : steps.input, input)),
    missing.length > 0 && quiet(steps.long(missing.join(steps.comma))),
  ];
}

export function momentHtml(playback: Playback, { step, before, came }: Moment, words: Words): Part {
  const { steps } = words;
  const row = (kind: string, role: string, { file, line }: Line) => {
    const { name = "", lines = [] } = playback.files[file] ?? {};
    const where = playback.files.length > 1 ? words.lineInFile(name, line) : words.line(line);
    return safe`<div class="line ${kind}"><span class="where"><b>${role}</b> ${where}</span>
      <span class="source">${lines[line - 1]?.trim()}</span></div>`;
  };
  const isAtCause = playback.isAtCause && step.number === playback.start;
  const isLast = step.number === playback.total;
  const opening = step.number === 1 ? steps.atStart : !before && steps.afterGap;
  const role = { line: steps.next, return: steps.returns, raise: steps.raises, end: steps.ran }[step.event];
  const ending = playback.ending === "crashed" ? playback.exception : steps.endings[playback.ending];
  return [
    came ? row("came", steps[came.how], came) : safe`<div class="line quiet">${opening}</div>`,
    row(step.event === "line" ? "next-line" : step.event, role, step),
    isAtCause && safe`<p class="remark cause">${steps.atCause}</p>`,
    step.raised && !(isLast && playback.exception) && safe`<p class="remark crashed">${step.raised}</p>`,
    isLast && safe`<p class="remark ${playback.ending}">${ending}</p>`,
  ];
}

export function outputHtml(playback: Playback, { step }: Moment, words: Words): Part {
  // What `sys.exit` says is printed after the last step.
  const isOver = step.number === playback.total && step.event === "end";
  const pieces = isOver ? playback.console : playback.console.slice(0, step.output);
  const isCut = playback.isOutputCut && pieces.length === playback.console.length;
  return [
    safe`<h3>${words.steps.output} <span class="quiet">${!pieces.length && words.steps.noOutput}${isCut && words.outputCut}</span></h3>`,
    pieces.length > 0 && consoleHtml(pieces, words),
  ];
}
