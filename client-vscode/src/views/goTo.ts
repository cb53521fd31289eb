/** Puts the cursor at a place, in the editor that already shows its file. */
import * as vscode from "vscode";

import { columnOf, documentAt } from "../notebooks";
import type { Place } from "../protocol";
import { characterOf } from "./chain";

export async function goTo(
  from: vscode.TextDocument,
  place: Pick<Place, "cell" | "line" | "column">,
): Promise<void> {
  const document = documentAt(from, place.cell);
  if (!document) return;
  const line = document.lineAt(Math.min(place.line, document.lineCount) - 1);
  const start = new vscode.Position(line.lineNumber, characterOf(line.text, place.column));
  await vscode.window.showTextDocument(document, {
    viewColumn: columnOf(document) ?? vscode.ViewColumn.One,
    // Nothing is selected, or the next key would replace the student's code.
    selection: new vscode.Range(start, start),
  });
}
