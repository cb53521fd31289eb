/** To VS Code each cell is a document, whereas the server answers for the whole notebook. */
import * as vscode from "vscode";

import type { Classification } from "./protocol";

const notebookOf = (document: vscode.TextDocument) =>
  vscode.workspace.notebookDocuments.find((notebook) =>
    notebook.getCells().some((cell) => cell.document === document),
  );

export const fileOf = (document: vscode.TextDocument) => (notebookOf(document) ?? document).uri;

/** The cell of that number in the same notebook. Without a number, the document itself. */
export const documentAt = (document: vscode.TextDocument, cell?: number) =>
  cell === undefined ? document : notebookOf(document)?.getCells()[cell - 1]?.document;

export function isUpToDate(answer: Classification, document: vscode.TextDocument): boolean {
  if (!answer.cells) return answer.version === document.version;
  return answer.cells.every(({ cell, uri, version }) => {
    const now = documentAt(document, cell);
    return now?.version === version && now.uri.toString() === vscode.Uri.parse(uri).toString();
  });
}

/** The editor group that shows it, if any does. */
export function columnOf(document?: vscode.TextDocument): vscode.ViewColumn | undefined {
  const notebook = document && notebookOf(document);
  return notebook
    ? vscode.window.visibleNotebookEditors.find((editor) => editor.notebook === notebook)?.viewColumn
    : vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.viewColumn;
}
