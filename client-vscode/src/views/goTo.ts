/** Puts the cursor at a place, in the editor that already shows its file. */
import * as vscode from "vscode";

import type { Place } from "../protocol";
import { characterOf } from "./chain";

export async function goTo(
  document: vscode.TextDocument,
  place: Pick<Place, "line" | "column">,
): Promise<void> {
  const line = document.lineAt(Math.min(place.line, document.lineCount) - 1);
  const start = new vscode.Position(line.lineNumber, characterOf(line.text, place.column));
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
  await vscode.window.showTextDocument(document, {
    viewColumn: shown?.viewColumn ?? vscode.ViewColumn.One,
    // Nothing is selected, or the next key would replace the student's code.
    selection: new vscode.Range(start, start),
  });
}
