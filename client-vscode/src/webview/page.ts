/** The page's elements, and its line to the extension. */
import type { Fields, FromPanel } from "./messages";

/** By file. VS Code keeps it through a reload, so nothing that was read from a terminal goes into it. */
export type Drafts = Record<string, (Partial<Fields> & { readAt?: number }) | undefined>;

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  getState(): Drafts | undefined;
  setState(state: Drafts): void;
};

export const host = acquireVsCodeApi();
export const byId = (id: string) => document.getElementById(id) as HTMLElement;
export const buttonFor = (action: string) =>
  document.querySelector(`[data-action="${action}"]`) as HTMLButtonElement;

const filled = new Map<HTMLElement, string>();
/** Whether the student left it open, by the text of its summary. */
const folds = new Map<string, boolean>();

document.addEventListener("click", ({ target }) => {
  const summary = (target as HTMLElement).closest("summary");
  if (summary) folds.set(summary.textContent, !summary.closest("details")?.open);
});

/** Keeps a keyboard user's place, and what was folded or unfolded. */
export function fill(box: HTMLElement, markup: string): void {
  if (filled.get(box) === markup) return;
  filled.set(box, markup);
  const controls = () => [...box.querySelectorAll<HTMLElement>("button, summary")];
  const focused = document.hasFocus() ? controls().findIndex((each) => each === document.activeElement) : -1;
  box.innerHTML = markup;
  for (const fold of box.querySelectorAll("details")) {
    fold.open = folds.get(fold.querySelector("summary")?.textContent ?? "") ?? fold.open;
  }
  if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
}
