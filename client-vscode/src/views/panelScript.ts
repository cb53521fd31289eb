/** Runs inside the panel: shows the markup that it is sent, and reports clicks. */

export interface ToPanel {
  answer: string;
  result: string;
  canTry: boolean;
  file: string;
  focusInput: boolean;
}

export interface FromPanel {
  action: string;
  uri?: string;
  cell?: number;
  line: number;
  column: number;
  stdin: string;
}

declare function acquireVsCodeApi(): { postMessage(message: Partial<FromPanel>): void };

const host = acquireVsCodeApi();
const byId = (id: string) => document.getElementById(id) as HTMLElement;
const stdin = byId("stdin") as HTMLTextAreaElement;
const typedFor = new Map<string, string>();
let file = "";
const filled = new Map<HTMLElement, string>();

/** Keeps a keyboard user's place. */
function fill(box: HTMLElement, markup: string): boolean {
  if (filled.get(box) === markup) return false;
  filled.set(box, markup);
  const controls = () => [...box.querySelectorAll<HTMLElement>("button, summary")];
  const focused = document.hasFocus() ? controls().findIndex((each) => each === document.activeElement) : -1;
  box.innerHTML = markup;
  if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus();
  return true;
}

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  if (data.file !== file) {
    typedFor.set(file, stdin.value);
    file = data.file;
    stdin.value = typedFor.get(file) ?? "";
  }
  fill(byId("answer"), data.answer);
  byId("own").hidden = !data.canTry;
  if (fill(byId("result"), data.result) && data.result) byId("result").scrollIntoView({ block: "nearest" });
  if (data.focusInput) stdin.focus();
});

document.addEventListener("click", ({ target }) => {
  const { action, uri, cell, line, column } = (target as HTMLElement).closest("button")?.dataset ?? {};
  if (action)
    host.postMessage({
      action,
      uri,
      cell: cell ? Number(cell) : undefined,
      line: Number(line),
      column: Number(column),
      stdin: stdin.value,
    });
});

host.postMessage({ action: "ready" });
