/** The lines that lead from a finding's cause to its effect. */
import type { Finding, Place, Sentence } from "../protocol";
import type { Words } from "../words";

export interface Link {
  role: keyof Words["roles"];
  place: Place;
  sentences: Sentence[];
}

export const realPlace = (place: Place) => place.inside ?? place;

export function isSameLine(one: Place, other: Place): boolean {
  const [first, second] = [realPlace(one), realPlace(other)];
  return one.inside?.uri === other.inside?.uri && first.cell === second.cell && first.line === second.line;
}

export function chain({ cause, effect, calls, steps, explanation }: Finding): Link[] {
  const step = (place: Place, sentence?: Sentence): Link => ({
    role: "step",
    place,
    sentences: sentence ? [sentence] : [],
  });
  const told = steps.map(({ place }, index) => step(place, explanation.steps[index]));
  const middle = told.length ? told : calls.map((call) => step(call));
  const isCauseTold = isSameLine(cause, effect) || middle.some(({ place }) => isSameLine(place, cause));

  const links: Link[] = [];
  for (const link of [...(isCauseTold ? [] : [step(cause)]), ...middle, step(effect)]) {
    const last = links.at(-1);
    if (last && isSameLine(last.place, link.place)) last.sentences.push(...link.sentences);
    else links.push(link);
  }

  // Else nothing would say how the shown file comes into it.
  if (links.every(({ place }) => place.inside)) {
    links.unshift({ role: "leads", place: { ...effect, inside: undefined }, sentences: [] });
  }

  const atEffect = { role: isSameLine(cause, effect) ? "both" : "effect", place: effect } as const;
  const atCause = { role: explanation.isCauseAGuess ? "guess" : "cause", place: cause } as const;
  const causeIndex = isSameLine(cause, effect)
    ? -1
    : links.findIndex(({ place }) => isSameLine(place, cause));
  return links.map((link, index) => ({
    ...link,
    ...(index === 0 && link.role === "step" && { role: "first" as const }),
    ...(index === causeIndex && atCause),
    ...(index === links.length - 1 && atEffect),
  }));
}

/** VS Code counts UTF-16 units from 0. */
export const characterOf = (line: string, column: number) =>
  Array.from(line)
    .slice(0, column - 1)
    .join("").length;
