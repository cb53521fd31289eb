/** Building the panel's markup. Every value goes through `safe`, which escapes it. */
import { forHtml } from "../plainText";
import type { Sentence } from "../protocol";

export class Markup {
  constructor(readonly text: string) {}
}

export type Part = Markup | Part[] | string | number | false | null | undefined;

export function spell(part: Part): string {
  if (Array.isArray(part)) return part.map(spell).join("");
  if (part instanceof Markup) return part.text;
  return part || part === 0 ? forHtml(String(part)) : "";
}

// Not called `html`, since a formatter would then add white space inside the elements.
export const safe = (fixed: TemplateStringsArray, ...parts: Part[]) =>
  new Markup(fixed.map((text, index) => text + spell(parts[index])).join(""));

export const code = (text: string) => safe`<code>${text}</code>`;
export const sentence = (pieces: Sentence) => pieces.map(({ text, isCode }) => (isCode ? code(text) : text));
export const paragraph = (pieces: Sentence) => safe`<p>${sentence(pieces)}</p>`;
/** Shows what stands between backticks as code. */
export const withCode = (text: string) =>
  text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? code(piece) : piece));
export const quiet = (text: Part) => safe`<p class="quiet">${text}</p>`;

/** Puts markup into one of our own phrases, at its `{}`. */
export const filled = (phrase: string, ...parts: Part[]): Part =>
  phrase.split("{}").map((text, index) => [text, parts[index]]);

export const joined = (parts: Part[], between: string): Part =>
  parts.map((part, index) => [index > 0 && between, part]);

/** `about` says which test or finding the action is for. */
export const button = (action: string, label: string, kind = "", about?: string | number) =>
  safe`<button type="button" class="${kind}" data-action="${action}" data-about="${about}">${label}</button>`;
