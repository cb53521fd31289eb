/** The newest answer for each open file, and which file the student is working on. */
import * as vscode from "vscode";

import { PYTHON_DOCUMENTS } from "./client";
import { documentAt, fileOf, isUpToDate } from "./notebooks";
import { CLASSIFICATION, type Classification } from "./protocol";
import type { Server } from "./server";
import type { Shown } from "./views/panelHtml";
import { isInterim } from "./views/summary";

export const isPython = (document: vscode.TextDocument) =>
  vscode.languages.match(PYTHON_DOCUMENTS, document) > 0;

/** The Python file in front, or the nearest code cell of the notebook in front. */
export function documentInFront(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (document && isPython(document)) return document;
  const editor = vscode.window.activeNotebookEditor;
  const cells = editor ? [...editor.notebook.getCells(editor.selection), ...editor.notebook.getCells()] : [];
  return cells.map((cell) => cell.document).find(isPython);
}

const documentInSight = () => vscode.window.visibleTextEditors.map(({ document }) => document).find(isPython);

export class Results implements vscode.Disposable {
  private readonly answers = new Map<string, Classification>();
  private readonly lastShown = new Map<string, Shown>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  private front = documentInFront();
  /** It stays the same while the panel or the log has the focus. */
  document = this.front ?? documentInSight();

  constructor(server: Server) {
    const follow = () => {
      const [before, front] = [this.front, (this.front = documentInFront())];
      const kept = this.document?.isClosed ? undefined : this.document;
      this.turnTo((front === before ? undefined : front) ?? kept ?? front ?? documentInSight());
    };
    const forget = ({ uri }: { uri: vscode.Uri }) => {
      this.answers.delete(uri.toString());
      this.lastShown.delete(uri.toString());
      follow();
    };
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      server.onDidCreateClient((client) =>
        client.onNotification(CLASSIFICATION, (answer: Classification) => {
          const key = vscode.Uri.parse(answer.uri).toString();
          if (isInterim(answer, this.answers.get(key))) return;
          this.answers.set(key, answer);
          this.changed.fire();
        }),
      ),
      server.onDidChangeState(() => {
        if (server.state !== "running") [this.answers, this.lastShown].forEach((each) => each.clear());
        this.changed.fire();
      }),
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.window.onDidChangeActiveNotebookEditor(follow),
      vscode.window.onDidChangeVisibleTextEditors(follow),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document }, kind }) => {
        if (kind && document === this.front && document !== this.document) this.turnTo(document);
      }),
      vscode.workspace.onDidOpenTextDocument(follow),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isPython(document)) this.changed.fire();
      }),
      vscode.workspace.onDidCloseTextDocument(forget),
      vscode.workspace.onDidCloseNotebookDocument(forget),
    );
  }

  /** Makes it the file that is worked on, until the student goes to another. */
  turnTo(document?: vscode.TextDocument): void {
    this.document = document;
    this.changed.fire();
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

  /** The last answer that was fresh when asked for, with the lines that it then described. */
  shown(document: vscode.TextDocument): Shown | undefined {
    const [key, answer] = [fileOf(document).toString(), this.fresh(document)];
    if (answer && answer !== this.lastShown.get(key)?.answer) {
      const cells = answer.cells?.map(({ cell }) => cell) ?? [undefined];
      const lines = new Map(
        cells.map((cell) => [cell, documentAt(document, cell)?.getText().split(/\r?\n/)]),
      );
      this.lastShown.set(key, { answer, source: ({ cell, line }) => lines.get(cell)?.[line - 1] ?? "" });
    }
    return this.lastShown.get(key);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
