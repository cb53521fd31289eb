/** Tells the server when the student has left the line that they typed on, so that it shows what it held back. */
import * as vscode from "vscode";

import { isPython } from "./results";
import type { Server } from "./server";

export function followTyping(server: Server): vscode.Disposable {
  let edited: vscode.TextDocument | undefined;
  let cursor = { version: 0, line: 0 };
  const stop = () => {
    if (edited && !edited.isClosed) server.stoppedTyping(edited);
    edited = undefined;
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (isPython(document) && contentChanges.length) edited = document;
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document, selection }, kind }) => {
      const before = cursor;
      cursor = { version: document.version, line: selection.active.line };
      // Enter moves the cursor too, but with an edit.
      const isAMove =
        kind === vscode.TextEditorSelectionChangeKind.Mouse || before.version === cursor.version;
      if (isAMove && before.line !== cursor.line) stop();
    }),
    vscode.window.onDidChangeActiveTextEditor(stop),
    vscode.window.onDidChangeWindowState(({ focused }) => focused || stop()),
  );
}
