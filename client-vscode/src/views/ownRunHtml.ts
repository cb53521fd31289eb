/** The markup of the student's last run. Its error is explained with the other findings, and only named here. */
import type { OwnRun } from "../ownRuns";
import type { InputResult } from "../protocol";
import type { Words } from "../words";
import { consoleHtml } from "./console";
import { button, code, filled, type Part, quiet, safe, spell } from "./markup";
import { notice } from "./panelHtml";
import { type Circumstances, obstacle } from "./summary";

function outcome(result: InputResult, isOld: boolean, around: Circumstances, words: Words): Part {
  const why = obstacle(result.run, around, words);
  const blocked = why && notice(why, words, why.offer === "run" ? "tryWithLibraries" : undefined);
  if (result.output === null) return blocked ?? safe`<p>${words.own.mendSyntaxFirst}</p>`;
  const [first] = result.findings;
  const stop = first?.exception ? words.own.crashed(first.name ?? first.label) : words.own.unfinished;
  const ending = result.finished
    ? safe`<p>${words.own.finished}</p>`
    : (blocked ?? safe`<p class="stopped">${stop} ${first && button("toTop", words.own.seeWhy, "link")}</p>`);
  return [
    result.console.length ? consoleHtml(result.console, words) : safe`<p>${words.own.printedNothing}</p>`,
    result.isOutputCut && quiet(words.outputCut),
    isOld ? quiet(words.own.old) : ending,
  ];
}

export function ownRunHtml(run: OwnRun, around: Circumstances, words: Words): string {
  const { result } = run;
  return spell([
    run.readAt && quiet(run.stdin ? words.own.fromTerminal : words.own.nothingFromTerminal),
    run.arguments.length > 0 &&
      quiet([
        filled(words.own.arguments, code(run.arguments.join(" "))),
        " ",
        button("forgetRun", words.own.forget, "link"),
      ]),
    typeof result === "object"
      ? outcome(result, run.isOld, around, words)
      : result && safe`<p>${result === "running" ? words.own.running : words.couldNotCheck}</p>`,
  ]);
}
