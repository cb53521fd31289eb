/** Puts the cursor at a place, in the editor that already shows its file. */
import * as vscode from "vscode";

import { columnOf, documentAt } from "../notebooks";
import type { Place } from "../protocol";
import { words } from "../settings";
import { characterOf } from "./chain";

export type Target = Pick<Place, "cell" | "line" | "column"> & { uri?: string };

export const PANEL_TYPE = "causeline";

/** The first editor group that the panel is not in. */
function columnForFiles(): vscode.ViewColumn {
  const isPanel = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputWebview && input.viewType.endsWith(PANEL_TYPE);
  const free = vscode.window.tabGroups.all.filter(({ tabs }) => !tabs.some(isPanel));
  return (free.find(({ tabs }) => tabs.length) ?? free[0])?.viewColumn ?? vscode.ViewColumn.Beside;
}

/** Brings a file into sight, and leaves the keyboard where it is. */
export async function showBesidePanel(document: vscode.TextDocument): Promise<vscode.TextEditor> {
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
  const options = { viewColumn: columnForFiles(), preserveFocus: true, preview: false };
  return editor ?? vscode.window.showTextDocument(document, options);
}

/** A place with a `uri` is in another file, which opens where `from` is shown. */
export async function goTo(from: vscode.TextDocument, place: Target): Promise<void> {
  const document = place.uri ? await opened(place.uri) : documentAt(from, place.cell);
  if (!document) return;
  const line = document.lineAt(Math.min(place.line, document.lineCount) - 1);
  const start = new vscode.Position(line.lineNumber, characterOf(line.text, place.column));
  await vscode.window.showTextDocument(document, {
    viewColumn: columnOf(document) ?? columnOf(from) ?? columnForFiles(),
    // A preview would close the checked file's own, and its findings with it.
    preview: place.uri ? false : undefined,
    // Nothing is selected, or the next key would replace the student's code.
    selection: new vscode.Range(start, start),
  });
}

async function opened(uri: string): Promise<vscode.TextDocument | undefined> {
  try {
    return await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  } catch {
    void vscode.window.showInformationMessage(words().fileIsGone);
    return undefined;
  }
}
