/** A file's answer in a few words, for the status bar and the top of the panel. */
import type { Classification, Finding, RunSummary } from "../protocol";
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
  offer?: Offer;
}

export function findingTitle({ label, certainty }: Finding, words: Words): string {
  return certainty === "proven" ? words.label(label) : words[certainty](words.label(label));
}

/** Only a file that was run in full and showed no error earns a tick. */
export function icon({ label, run }: Classification): string {
  if (label !== "NoError") return "mortar-board";
  return isComplete(run) ? "check" : "circle-large-outline";
}

function isComplete(run: RunSummary | null): boolean {
  return run?.complete ?? run?.status === "ran";
}

export function verdict({ label, findings, run }: Classification, words: Words): string {
  const unproven = isComplete(run) ? words.noError : words.noErrorSoFar;
  const nothing = run?.status === "exam" ? words.noSyntaxError : unproven;
  const kind = label === "NoError" || !findings[0] ? nothing : findingTitle(findings[0], words);
  return [kind, testCount(run, words)].filter(Boolean).join(" · ");
}

export function testCount(run: RunSummary | null, words: Words): string {
  return run?.testsTotal && run.status === "ran" ? words.tests(run.testsPassed, run.testsTotal) : "";
}

/** What a run left unchecked. Beside an error, that would be no news. */
export function gap({ label, run }: Classification, words: Words): Obstacle | undefined {
  if (label !== "NoError" || run?.status !== "ran" || isComplete(run)) return undefined;
  return { short: words.notRun.partly, long: run.message.replaceAll("`", "") };
}

export function obstacle(run: RunSummary | null, around: Circumstances, words: Words): Obstacle | undefined {
  if (!run || run.status === "ran") return undefined;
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
  return { short: short ?? notRun.other, long };
}
