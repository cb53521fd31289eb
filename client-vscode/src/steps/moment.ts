/** Where a recorded run stands at one of its steps. */
import type { Call, Playback, Step } from "../protocol";

export interface Line {
  file: number;
  line: number;
}

export interface Moment {
  step: Step;
  /** Undefined at the start, and where the step before was left out. */
  before?: Step;
  /** The line that led here, which either `ran` or `called` the present function. */
  came?: Line & { how: "ran" | "called" };
}

export const callsOf = ({ calls }: Playback, step: Step): Call[] =>
  step.calls.flatMap((at) => calls[at] ?? []);

export const isSameCall = (one: Call, other: Call) => one.number === other.number && one.name === other.name;

export function momentAt(playback: Playback, index: number): Moment | undefined {
  const [step, previous] = [playback.steps[index], playback.steps[index - 1]];
  if (!step || previous?.number !== step.number - 1) return step && { step };
  const [running, caller] = callsOf(playback, step).reverse();
  // After a call has returned, it is the caller's line that has just been finished.
  const earlier =
    running && callsOf(playback, previous).find((each) => each.line && isSameCall(each, running));
  const from = earlier ?? (caller?.line ? caller : undefined);
  const isNews = from && (step.event === "line" || from.file !== step.file || from.line !== step.line);
  const came = isNews
    ? ({ file: from.file, line: from.line, how: earlier ? "ran" : "called" } as const)
    : undefined;
  return { step, before: previous, came };
}

/** Returns the first and last number of each stretch of steps that was not recorded. */
export function gaps({ steps, total }: Playback): [number, number][] {
  const numbers = [0, ...steps.map(({ number }) => number)];
  return numbers
    .map((number, at): [number, number] => [number + 1, (numbers[at + 1] ?? total + 1) - 1])
    .filter(([first, last]) => first <= last);
}

export const startIndex = ({ steps, start }: Playback) =>
  Math.max(
    steps.findIndex(({ number }) => number >= start),
    0,
  );
