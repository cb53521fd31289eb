/** Tints the line that causes an error elsewhere, so that it can't be taken for a second error. */
import * as vscode from "vscode";

import { documentAt } from "../notebooks";
import type { Place } from "../protocol";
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
    backgroundColor: new vscode.ThemeColor("causeline.causeBackground"),
    after: {
      color: new vscode.ThemeColor("causeline.causeForeground"),
      fontStyle: "italic",
      margin: "0 0 0 2ch",
    },
  });

  constructor(private readonly results: Results) {}

  refresh(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.type, marksCause() ? this.marks(editor.document) : []);
    }
  }

  dispose(): void {
    this.type.dispose();
  }

  private marks(document: vscode.TextDocument): vscode.DecorationOptions[] {
    const notes = new Map<number, string>();
    for (const { cause, effect, certainty, explanation } of allFindings(this.results.fresh(document))) {
      if (cause.inside || documentAt(document, cause.cell) !== document || notes.has(cause.line)) continue;
      if (isSameLine(cause, effect) || certainty === "possible") continue;
      const isSure = certainty === "proven" && !explanation.isCauseAGuess;
      notes.set(cause.line, words()[isSure ? "causeMark" : "guessMark"](where(effect, cause)));
    }
    return [...notes].map(([line, contentText]) => ({
      range: new vscode.Range(line - 1, 0, line - 1, 0),
      renderOptions: { after: { contentText } },
    }));
  }
}
