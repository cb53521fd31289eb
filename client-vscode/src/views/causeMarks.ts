/** Tints the line that causes an error elsewhere, so that it can't be taken for a second error. */
import * as vscode from "vscode";

import { documentAt } from "../notebooks";
import type { Classification, Place } from "../protocol";
import type { Results } from "../results";
import { marksCause, words } from "../settings";
import { isSameLine } from "./chain";
import { allFindings } from "./summary";

function where({ inside, cell, line }: Place, cause: Place): string {
  if (inside) return words().inFile(inside.name);
  return cell && cell !== cause.cell ? words().inCell(cell) : words().onLine(line);
}

export class CauseMarks implements vscode.Disposable {
  private readonly type = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    backgroundColor: new vscode.ThemeColor("causeline.causeBackground"),
    after: {
      color: new vscode.ThemeColor("causeline.causeForeground"),
      fontStyle: "italic",
      margin: "0 0 0 2ch",
    },
  });

  /** At the line's end, where the note is. On the whole line it would repeat the squiggle's own hover. */
  private readonly hoverType = vscode.window.createTextEditorDecorationType({});

  constructor(private readonly results: Results) {}

  refresh(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const answer = marksCause() ? this.results.latest(document) : undefined;
      // Until an edit is answered, VS Code moves the old marks along with their lines.
      if (answer && !this.results.fresh(document)) continue;
      const marks = notes(document, answer);
      editor.setDecorations(
        this.type,
        marks.map(({ start, short }) => ({
          range: new vscode.Range(start, start),
          renderOptions: { after: { contentText: short } },
        })),
      );
      editor.setDecorations(
        this.hoverType,
        marks.map(({ end, long }) => ({
          range: new vscode.Range(end, end),
          hoverMessage: new vscode.MarkdownString().appendText(long),
        })),
      );
    }
  }

  dispose(): void {
    this.type.dispose();
    this.hoverType.dispose();
  }
}

function notes(document: vscode.TextDocument, answer?: Classification) {
  const found = new Map<
    number,
    { start: vscode.Position; end: vscode.Position; short: string; long: string }
  >();
  for (const { cause, effect, certainty, explanation } of allFindings(answer)) {
    if (cause.inside || documentAt(document, cause.cell) !== document || found.has(cause.line)) continue;
    if (isSameLine(cause, effect) || certainty === "possible" || cause.line > document.lineCount) continue;
    const { short, long } =
      words().marks[certainty === "proven" && !explanation.isCauseAGuess ? "cause" : "guess"];
    const { range, firstNonWhitespaceCharacterIndex: indent } = document.lineAt(cause.line - 1);
    // Inside the code, so that Enter at either end of the line leaves the mark with that code.
    const start = document.validatePosition(range.start.translate(0, indent + 1));
    found.set(cause.line, { start, end: range.end, short, long: long(where(effect, cause)) });
  }
  return [...found.values()];
}
