/** Tints the line that causes an error elsewhere, so that it can't be taken for a second error. */
import * as vscode from "vscode";

import type { Results } from "../results";
import { marksCause, words } from "../settings";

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
    for (const { cause, effect, certainty, explanation } of this.results.fresh(document)?.findings ?? []) {
      if (cause.line === effect.line || certainty === "possible" || notes.has(cause.line)) continue;
      const isSure = certainty === "proven" && !explanation.isCauseAGuess;
      notes.set(cause.line, words()[isSure ? "causeMark" : "guessMark"](effect.line));
    }
    return [...notes].map(([line, contentText]) => ({
      range: new vscode.Range(line - 1, 0, line - 1, 0),
      renderOptions: { after: { contentText } },
    }));
  }
}
