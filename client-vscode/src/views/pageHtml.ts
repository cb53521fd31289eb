/** The panel's page. It is set once and answers are put into it, so that what the student typed there stays. */
import type { Words } from "../words";
import { button, safe, spell } from "./markup";

export interface Frame {
  language: string;
  /** The only origin that the page may load anything from. */
  origin: string;
  styles: string[];
  script: string;
}

/** Its lines are numbered, so that an empty one shows. */
const box = (id: string) => safe`<div class="box"><pre aria-hidden="true">1</pre>
  <textarea id="${id}" rows="1" wrap="off" spellcheck="false" aria-describedby="${id}-help"></textarea></div>`;

const field = (id: string, label: string, example: string) => safe`<label>${label}
  <input id="${id}" placeholder="${example}" spellcheck="false" autocomplete="off"></label>`;

const ownRun = ({ own, expect, steps }: Words) => safe`<section id="own" hidden>
  <h2><label for="stdin">${own.title}</label></h2>
  <p id="stdin-help" class="quiet">${own.help}</p>${box("stdin")}
  <p class="actions">${button("tryInput", own.run, "secondary")}${button("stepInput", steps.open, "secondary")}
    ${button("startExpecting", expect.open, "secondary")}</p>
  <div id="result" aria-live="polite"></div>
  <div id="expect" class="form" hidden>
    <h3><label for="stdout">${expect.title}</label></h3>
    <p id="stdout-help" class="quiet">${expect.help}</p>${box("stdout")}
    <p id="expectOutput-problem" class="problem" role="alert"></p>
    <p class="actions">${button("expectOutput", expect.keep)}${button("stopExpecting", expect.cancel, "secondary")}</p>
  </div>
  <details id="function"><summary>${expect.ofCall}</summary><div class="form">
    <div class="fields">${field("call", expect.call, "double(4)")}${field("returns", expect.returns, "8")}</div>
    <p id="expectResult-problem" class="problem" role="alert"></p>
    <p class="actions">${button("expectResult", expect.keep)}</p>
  </div></details></section>`;

const player = ({
  steps,
}: Words) => safe`<section id="player" tabindex="-1" aria-label="${steps.open}" hidden>
  <header>${button("closeSteps", steps.close, "link")}<b id="count" aria-live="polite"></b>
    ${button("toCause", steps.toCause, "cause")}</header>
  <div class="controls" title="${steps.keys}">${button("first", steps.first, "secondary")}${button("back", steps.back)}
    <input id="slider" type="range" min="0" aria-label="${steps.slider}">
    ${button("forward", steps.forward)}${button("last", steps.last, "secondary")}</div>
  <div id="about"></div><div id="moment"></div><div id="memory" tabindex="0"></div><div id="output"></div></section>`;

export function pageHtml({ language, origin, styles, script }: Frame, words: Words): string {
  return spell(safe`<!DOCTYPE html><html lang="${language}"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${origin}; script-src ${origin}; base-uri 'none'; form-action 'none'">
    <title>Causeline</title>${styles.map((style) => safe`<link rel="stylesheet" href="${style}">`)}</head><body>
    <div id="explanation"><main id="answer" tabindex="-1"><p>${words.states.starting}</p></main>${ownRun(words)}</div>
    ${player(words)}<script src="${script}"></script></body></html>`);
}
