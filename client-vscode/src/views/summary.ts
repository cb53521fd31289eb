/** A file's answer in a few words, for the status bar and the top of the panel. */
import type { Classification, Finding, RunSummary, Sentence } from "../protocol";
import type { RunLevel } from "../runLevel";
import type { Words } from "../words";

export type Offer = keyof Words["offers"];

export interface Circumstances {
  isTrusted: boolean;
  level: RunLevel;
  isNotebook: boolean;
}

/** Why a program wasn't run, and what the student can do about it. */
export interface Obstacle {
  short: string;
  long: string;
  /** The same as `long`, with its code marked. */
  sentence?: Sentence;
  offer?: Offer;
}

export function findingTitle({ label, name, certainty, isOutOfDate }: Finding, words: Words): string {
  const title = words.label(name ?? label);
  if (isOutOfDate) return words.outOfDate.title(title);
  return certainty === "proven" ? title : words[certainty](title);
}

export const isUnreadable = ({ label }: Classification) => /^(?:Syntax|Indentation|Tab)Error$/.test(label);

export const isNotStarted = (run: RunSummary | null) => run?.status === "not-started";

/** Whether an answer brings no new error, and only lacks the run that is under way. Showing it would be a blink. */
export function isInterim(answer: Classification, before?: Classification): boolean {
  if (answer.run || !before?.run || isUnreadable(answer) || isUnreadable(before)) return false;
  return answer.label === "NoError" || answer.label === before.label;
}

/** Its own, and those that checking other files showed in it. The errors come first. */
export function allFindings(answer?: Classification): Finding[] {
  const findings = [...(answer?.findings ?? []), ...(answer?.foundElsewhere ?? [])];
  const isError = ({ certainty }: Finding) => certainty !== "possible";
  return [...findings.filter(isError), ...findings.filter((each) => !isError(each))];
}

function mainError(answer: Classification): Finding | undefined {
  const own = answer.label === "NoError" ? undefined : answer.findings[0];
  return own ?? answer.foundElsewhere?.find(({ certainty }) => certainty !== "possible");
}

/** Only a file that was run in full, showed no error and passed every test earns a tick. */
export function icon(answer: Classification): string {
  if (mainError(answer)) return "mortar-board";
  return isClear(answer.run) ? "check" : "circle-large-outline";
}

function isComplete(run: RunSummary | null): boolean {
  return run?.complete ?? run?.status === "ran";
}

function isClear(run: RunSummary | null): boolean {
  return isComplete(run) && (run?.tests ?? []).every(({ verdict }) => verdict === "passed");
}

export function verdict(answer: Classification, words: Words): string {
  const [{ run }, error] = [answer, mainError(answer)];
  if (!error && isNotStarted(run)) return words.notStarted;
  const unproven = isClear(run) ? words.noError : words.noErrorSoFar;
  const nothing = run?.status === "exam" ? words.noSyntaxError : unproven;
  return [error ? findingTitle(error, words) : nothing, testCount(run, words)].filter(Boolean).join(" · ");
}

/** The student's own tests count also where the program could not be run as a whole. */
export function testCount(run: RunSummary | null, words: Words): string {
  if (!run) return "";
  const hasRun = run.status === "ran" || (run.assignment === null && Boolean(run.tests?.length));
  const skipped = run.tests?.filter(({ verdict }) => verdict === "skipped").length ?? 0;
  const counts = [
    hasRun && run.testsTotal > 0 && words.tests(run.testsPassed, run.testsTotal),
    hasRun && skipped > 0 && words.testsSkipped(skipped),
  ];
  return counts.filter(Boolean).join(" · ");
}

/** What a run left unchecked. Beside an error, that would be no news. */
export function gap(answer: Classification, words: Words): Obstacle | undefined {
  const { run } = answer;
  if (mainError(answer) || run?.status !== "ran" || isComplete(run)) return undefined;
  return { short: words.notRun.partly, long: run.message.replaceAll("`", ""), ...inParts(run) };
}

export function obstacle(run: RunSummary | null, around: Circumstances, words: Words): Obstacle | undefined {
  if (!run || run.status === "ran" || isNotStarted(run)) return undefined;
  const { notRun } = words;
  const subject = run.subject ?? "";
  const long = run.message.replaceAll("`", "");
  // Neither trust nor a setting would help with these.
  if (run.status === "exam") return { short: notRun.exam, long };
  if (run.status === "restricted") return { short: notRun.restricted, long };
  if (!around.isTrusted) return { short: notRun.untrusted, long: words.untrusted, offer: "trust" };
  if (around.level === "never") return { short: notRun.off, long: words.switchedOff, offer: "settings" };
  if (run.status === "needs-library") {
    return { short: notRun.uses(subject), long: words.usesLibrary(subject), offer: "run" };
  }
  if (run.status === "not-allowed" && around.isNotebook) {
    return { short: notRun.notebook, long: words.notebookWaits, offer: "run" };
  }
  const short = {
    "library-missing": notRun.missing(subject),
    "opens-window": notRun.window,
    "stopped-by-guard": notRun.stopped,
    "not-written": notRun.unwritten(subject),
    predefined: notRun.uses(subject),
  }[run.status];
  return { short: short ?? notRun.other, long, ...inParts(run) };
}

const inParts = ({ explanation }: RunSummary) => explanation && { sentence: explanation };
