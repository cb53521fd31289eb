/** The newest answer for each open file, and which file the student is working on. */
import * as vscode from "vscode";

import { PYTHON_DOCUMENTS } from "./client";
import { fileOf, isUpToDate } from "./notebooks";
import { CLASSIFICATION, type Classification } from "./protocol";
import type { Server } from "./server";

const isPython = (document: vscode.TextDocument) => vscode.languages.match(PYTHON_DOCUMENTS, document) > 0;

/** The Python file in front, or the nearest code cell of the notebook in front. */
export function documentInFront(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (document && isPython(document)) return document;
  const editor = vscode.window.activeNotebookEditor;
  const cells = editor ? [...editor.notebook.getCells(editor.selection), ...editor.notebook.getCells()] : [];
  return cells.map((cell) => cell.document).find(isPython);
}

export class Results implements vscode.Disposable {
  private readonly answers = new Map<string, Classification>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  /** It stays the same while the panel or the log has the focus. */
  document = documentInFront();

  constructor(server: Server) {
    const follow = () => {
      this.document = documentInFront() ?? (this.document?.isClosed ? undefined : this.document);
      this.changed.fire();
    };
    const forget = ({ uri }: { uri: vscode.Uri }) => {
      this.answers.delete(uri.toString());
      follow();
    };
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      server.onDidCreateClient((client) =>
        client.onNotification(CLASSIFICATION, (answer: Classification) => {
          this.answers.set(vscode.Uri.parse(answer.uri).toString(), answer);
          this.changed.fire();
        }),
      ),
      server.onDidChangeState(() => {
        if (server.state !== "running") this.answers.clear();
        this.changed.fire();
      }),
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.window.onDidChangeActiveNotebookEditor(follow),
      vscode.window.onDidChangeVisibleTextEditors(follow),
      vscode.workspace.onDidOpenTextDocument(follow),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isPython(document)) this.changed.fire();
      }),
      vscode.workspace.onDidCloseTextDocument(forget),
      vscode.workspace.onDidCloseNotebookDocument(forget),
    );
  }

  /** It may be for an earlier text. Showing that for a moment is calmer than a blank at each keystroke. */
  latest(document: vscode.TextDocument): Classification | undefined {
    return this.answers.get(fileOf(document).toString());
  }

  /** Only this one's lines and columns can be relied on. */
  fresh(document: vscode.TextDocument): Classification | undefined {
    const answer = this.latest(document);
    return answer && isUpToDate(answer, document) ? answer : undefined;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
