/** The recorded run that the panel steps through, and its lines' highlights in the editor. */
import * as vscode from "vscode";

import type { Playback, RunChoice } from "../protocol";
import type { Server } from "../server";
import { words } from "../settings";
import { type Line, momentAt, startIndex } from "../steps/moment";
import { showBesidePanel } from "./goTo";

interface Session {
  id: number;
  document: vscode.TextDocument;
  choice: RunChoice;
  playback: Playback;
  index: number;
}

const highlight = (colour: string, border?: string) =>
  vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor(colour),
    ...(border && { borderColor: new vscode.ThemeColor(border), borderStyle: "solid", borderWidth: "1px 0" }),
  });

export class Stepper implements vscode.Disposable {
  session?: Session;
  private lastId = 0;
  private moves = Promise.resolve();
  private readonly next = highlight("causeline.stepBackground", "textLink.foreground");
  private readonly came = highlight("causeline.lastStepBackground");

  constructor(private readonly server: Server) {}

  /** Returns whether there are steps to show. */
  async start(document: vscode.TextDocument, choice: RunChoice, withLibraries: boolean): Promise<boolean> {
    const id = ++this.lastId;
    const playback = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: words().steps.recording },
      () => this.server.command("causeline.stepThrough", document, choice, withLibraries),
    );
    if (id !== this.lastId) return false;
    if (!playback) {
      void vscode.window.showInformationMessage(words().steps.impossible);
      return false;
    }
    this.session = { id, document, choice, playback, index: 0 };
    this.moveTo(startIndex(playback));
    return true;
  }

  stop(): void {
    this.lastId++;
    this.session = undefined;
    this.refresh();
  }

  has(document: vscode.TextDocument): boolean {
    return this.fileIndex(document) >= 0;
  }

  /** Whether one of the run's files has been edited since. */
  get isOld(): boolean {
    return vscode.workspace.textDocuments.some((each) => this.has(each) && !this.isAsRun(each));
  }

  moveTo(index: number): void {
    const { session } = this;
    if (!session) return;
    session.index = index;
    // Opening a file takes longer than a step, so those that were passed meanwhile are skipped.
    this.moves = this.moves
      .then(() => (this.session === session && session.index === index ? this.reveal(session) : undefined))
      .catch(() => undefined) // A file that has gone is still shown in the panel.
      .then(() => this.refresh());
  }

  refresh(): void {
    const moment = this.session && momentAt(this.session.playback, this.session.index);
    for (const editor of vscode.window.visibleTextEditors) {
      const file = this.isAsRun(editor.document) ? this.fileIndex(editor.document) : -1;
      const ranges = (at?: Line) => (at?.file === file && at.line > 0 ? [rangeOf(at)] : []);
      editor.setDecorations(this.next, ranges(moment?.step));
      editor.setDecorations(this.came, ranges(moment?.came));
    }
  }

  dispose(): void {
    this.next.dispose();
    this.came.dispose();
  }

  private async reveal({ playback, index }: Session): Promise<void> {
    const step = playback.steps[index];
    const file = step && playback.files[step.file];
    if (!file || step.line < 1) return;
    const editor = await showBesidePanel(await vscode.workspace.openTextDocument(vscode.Uri.parse(file.uri)));
    editor.revealRange(rangeOf(step), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private fileIndex({ uri }: vscode.TextDocument): number {
    const files = this.session?.playback.files ?? [];
    return files.findIndex((each) => vscode.Uri.parse(each.uri).toString() === uri.toString());
  }

  private isAsRun(document: vscode.TextDocument): boolean {
    const file = this.session?.playback.files[this.fileIndex(document)];
    return (
      !!file && file.lines.join("\n").trimEnd() === document.getText().replaceAll("\r\n", "\n").trimEnd()
    );
  }
}

const rangeOf = ({ line }: Line) => new vscode.Range(line - 1, 0, line - 1, 0);
