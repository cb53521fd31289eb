/** The boxes for an input and for what was expected. Each file has its own text in them. */
import { spell, withCode } from "../views/markup";
import type { Fields } from "./messages";
import { buttonFor, byId, host } from "./page";

const NAMES = ["stdin", "stdout", "call", "returns"] as const;
const drafts = host.getState() ?? {};
let file: string | undefined;

const box = (name: keyof Fields) => byId(name) as HTMLTextAreaElement | HTMLInputElement;

export const fields = (): Partial<Fields> => Object.fromEntries(NAMES.map((name) => [name, box(name).value]));

function fit(element: HTMLElement): void {
  if (!(element instanceof HTMLTextAreaElement)) return;
  const numbers = element.value.split("\n").map((_, at) => at + 1);
  element.rows = numbers.length;
  (element.previousElementSibling as HTMLElement).textContent = numbers.join("\n");
}

function put(name: keyof Fields, text = ""): void {
  box(name).value = text;
  fit(box(name));
}

function keep(changes: (typeof drafts)[string]): void {
  if (!file) return;
  drafts[file] = { ...drafts[file], ...changes };
  host.setState(drafts);
}

export function showFile(shown: string, fromTerminal?: { stdin: string; readAt: number }): void {
  const isNewRun = fromTerminal && fromTerminal.readAt !== drafts[shown]?.readAt;
  if (shown === file && !isNewRun) return;
  file = shown;
  if (isNewRun) keep({ readAt: fromTerminal.readAt, stdin: undefined, stdout: undefined });
  const draft = drafts[file] ?? {};
  for (const name of NAMES) put(name, draft[name]);
  put("stdin", draft.stdin ?? fromTerminal?.stdin.replace(/\n$/, ""));
  byId("expect").hidden = draft.stdout === undefined;
  (byId("function") as HTMLDetailsElement).open = Boolean(draft.call);
  for (const problem of document.querySelectorAll(".problem")) problem.textContent = "";
}

export function askExpected(printed: string): void {
  byId("expect").hidden = false;
  put("stdout", printed);
  box("stdout").focus();
  byId("expect").scrollIntoView({ block: "nearest" });
}

export function stopExpecting(): void {
  byId("expect").hidden = true;
  byId("expectOutput-problem").textContent = "";
  keep({ stdout: undefined });
}

/** Shows why a test was refused, or else puts its form away. */
export function expected(action: string, problem: string): void {
  byId(`${action}-problem`).innerHTML = spell(withCode(problem));
  if (problem) return buttonFor(action).scrollIntoView({ block: "nearest" });
  if (action === "expectOutput") return stopExpecting();
  put("call");
  put("returns");
  keep({ call: undefined, returns: undefined });
}

for (const name of NAMES) {
  const element: HTMLElement = box(name);
  element.addEventListener("input", () => {
    fit(element);
    keep({ [name]: box(name).value });
  });
  element.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing && element instanceof HTMLInputElement)
      buttonFor("expectResult").click();
  });
}
