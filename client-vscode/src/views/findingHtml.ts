/** The markup of one finding, from its cause to its effect. */
import type { Finding, Place, Sentence } from "../protocol";
import type { Words } from "../words";
import { chain, type Link, realPlace } from "./chain";
import { type Markup, paragraph, type Part, safe, sentence } from "./markup";
import { findingTitle } from "./summary";

export type Source = (place: Place) => string;

export function goToButton(place: Place, content: Part): Markup {
  const { cell, line, column } = realPlace(place);
  return safe`<button type="button" class="place" data-action="goTo" data-uri="${place.inside?.uri}" data-cell="${cell}" data-line="${line}" data-column="${column}">${content}</button>`;
}

/** `name` is the shown file's, which its own lines need only beside those of another. */
export function lineName(place: Place, words: Words, name?: string): string {
  const { line, cell } = realPlace(place);
  const file = place.inside?.name ?? name;
  return file ? words.lineInFile(file, line, cell) : words.line(line, cell);
}

export function chainHtml(
  links: Link[],
  source: Source,
  words: Words,
  name?: string,
  tell = paragraph,
): Markup {
  const ownName = links.some(({ place }) => place.inside) ? name : undefined;
  const items = links.map(({ role, place, sentences }) => {
    const content = safe`
      <span class="where"><b>${words.roles[role]}</b> ${lineName(place, words, ownName)}</span>
      <span class="source">${(place.inside?.code ?? source(place)).trim()}</span>`;
    return safe`<li class="${role}">${goToButton(place, content)}${sentences.map(tell)}</li>`;
  });
  return safe`<ol class="chain">${items}</ol>`;
}

interface Setting {
  name: string;
  source: Source;
  /** Shown beside the title. */
  action: Part;
  /** Shown if the finding is out of date. */
  runAgain: Part;
}

export function findingHtml(found: Finding, { name, source, action, runAgain }: Setting, words: Words) {
  const { headline, story, nextStep, meaning, asked = [] } = found.explanation;
  const isAsked = (pieces: Sentence) => asked.some((each) => JSON.stringify(each) === JSON.stringify(pieces));
  const tell = (pieces: Sentence) =>
    isAsked(pieces)
      ? safe`<p class="asked"><b>${words.askedHint}</b> ${sentence(pieces)}</p>`
      : paragraph(pieces);
  return safe`<article class="${found.isOutOfDate && "old"}">
    <header><p class="kind">${findingTitle(found, words)}
      ${found.origin && safe`<span class="quiet">${words.foundFrom(found.origin.name)}</span>`}</p>${action}</header>
    <h2>${sentence(headline)}</h2>
    ${found.isOutOfDate && runAgain && safe`<p>${runAgain}</p>`}
    ${chainHtml(chain(found), source, words, name, tell)}
    ${story.map(tell)}
    ${nextStep && safe`<div class="next">${tell(nextStep)}</div>`}
    ${found.instructor_hint && safe`<p class="hint"><b>${words.instructorHint}</b>${found.instructor_hint}</p>`}
    <details><summary>${words.meaning}</summary>${paragraph(meaning)}
      ${found.exception && safe`<p>${words.pythonSays}</p><pre>${found.exception}</pre>`}
    </details></article>`;
}
