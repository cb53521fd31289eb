/** A program's output as a terminal shows it, and as a test compares it. */
import type { ConsolePiece } from "../protocol";
import type { Words } from "../words";
import { type Markup, safe } from "./markup";

/** Returns the pieces that are left once each `\r` has let later text overwrite its line. */
export function onScreen(pieces: ConsolePiece[]): ConsolePiece[] {
  const cells: ConsolePiece[] = [];
  let [lineStart, cursor] = [0, 0];
  for (const { kind, text } of pieces) {
    for (const sign of text) {
      if (sign === "\r") cursor = lineStart;
      else if (sign === "\b") cursor = Math.max(cursor - 1, lineStart);
      else if (sign === "\n") lineStart = cursor = cells.push({ kind, text: sign });
      else cells[cursor++] = { kind, text: sign };
    }
  }
  const merged: ConsolePiece[] = [];
  for (const cell of cells) {
    const last = merged.at(-1);
    if (last?.kind === cell.kind) last.text += cell.text;
    else merged.push(cell);
  }
  return merged;
}

export const typedLines = (text: string, words: Words) =>
  (text.match(/.*\n|.+/g) ?? []).map(
    (line) => safe`<kbd title="${words.own.typed}">${line.replace("\n", "")}<i>⏎</i></kbd>`,
  );

export function consoleHtml(pieces: ConsolePiece[], words: Words): Markup {
  const shown = onScreen(pieces).map(({ kind, text }) =>
    kind === "typed"
      ? typedLines(text, words).map((line) => [line, "\n"])
      : safe`<span class="${kind}">${text}</span>`,
  );
  return safe`<pre class="console" tabindex="0">${shown}</pre>`;
}

/** Returns what was printed, without the prompts: those are the unfinished lines just before typed text. */
export function printed(pieces: ConsolePiece[]): string {
  let text = "";
  for (const piece of pieces) {
    if (piece.kind === "output") text += piece.text;
    if (piece.kind === "typed") text = text.slice(0, text.lastIndexOf("\n") + 1);
  }
  return text.replaceAll("\r\n", "\n").replace(/\n$/, "");
}
