/** Hands the server each run of a Python program in a terminal. Nothing of it is logged or stored. */
import { homedir } from "node:os";
import { basename, resolve } from "node:path";

import * as vscode from "vscode";

import type { OwnRuns } from "../ownRuns";
import { forNotification } from "../plainText";
import type { TerminalRun } from "../protocol";
import type { Server } from "../server";
import { readsTerminal, words } from "../settings";
import { showBesidePanel } from "../views/goTo";
import type { Panel } from "../views/panel";
import { headAndTail } from "./headAndTail";
import { pythonRun } from "./pythonCommand";

interface Reading {
  output: Promise<string>;
  folder: string | null;
  startedAt: number;
}

export class TerminalWatcher implements vscode.Disposable {
  private readonly readings = new WeakMap<vscode.TerminalShellExecution, Reading>();
  /** The last run that ended before the server was ready. */
  private waiting?: () => Promise<void>;
  private editedAt = 0;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly ownRuns: OwnRuns,
    private readonly panel: Panel,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.onDidStartTerminalShellExecution((event) => this.start(event)),
      vscode.window.onDidEndTerminalShellExecution((event) => this.end(event)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        const isInFront = document === vscode.window.activeTextEditor?.document;
        if (isInFront && contentChanges.length) this.editedAt = Date.now();
      }),
      server.onDidChangeState(() => this.catchUp()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private start({ execution, shellIntegration }: vscode.TerminalShellExecutionStartEvent): void {
    const run = readsTerminal() && pythonRun(execution.commandLine.value);
    if (!run) return;
    const start = (execution.cwd ?? shellIntegration.cwd)?.fsPath;
    const folders = run.folders.map((each) => each.replace(/^~(?=$|[\\/])/, homedir));
    const folder = start ? vscode.Uri.file(resolve(start, ...folders)).toString() : null;
    this.readings.set(execution, { output: headAndTail(execution.read()), folder, startedAt: Date.now() });
  }

  private async end({ execution, exitCode }: vscode.TerminalShellExecutionEndEvent): Promise<void> {
    const reading = this.readings.get(execution);
    if (!reading) return;
    this.readings.delete(execution);
    const [command, output] = [execution.commandLine.value, await reading.output];
    const run = { command, output, folder: reading.folder, exitCode: exitCode ?? null };
    this.waiting = () => this.explain(run, reading.startedAt);
    await this.catchUp();
  }

  private async catchUp(): Promise<void> {
    const { waiting } = this;
    if (!this.server.client) return;
    this.waiting = undefined;
    if (readsTerminal()) await waiting?.();
  }

  private async explain(run: TerminalRun, startedAt: number): Promise<void> {
    const program = await this.server.command("causeline.programOfRun", run);
    if (!program) return;
    const open = () => vscode.workspace.openTextDocument(vscode.Uri.parse(program.uri));
    let document = await open();
    // Another file must not slide under the hands of a student who has gone on typing.
    if (program.hasCrashed && this.editedAt < startedAt) await showBesidePanel(document);
    const answer = await this.ownRuns.takeFromTerminal(document, run);
    const crash = answer?.findings.find(({ exception }) => exception) ?? answer?.findings[0];
    if (!program.hasCrashed || !answer?.ownRun?.hasFailed || !crash) return;
    if (!this.panel.isVisible) {
      const text = words().terminal.crashed(basename(document.fileName), crash.name ?? crash.label);
      if (!(await vscode.window.showInformationMessage(forNotification(text), words().terminal.explain)))
        return;
      // The server forgets a run when its file is closed.
      if (document.isClosed) await this.ownRuns.takeFromTerminal((document = await open()), run);
      await showBesidePanel(document);
    }
    this.panel.explain(document);
  }
}
