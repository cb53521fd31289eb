/** The student's own runs and expectations: sends them to the server, and keeps what the panel shows of them. */
import * as vscode from "vscode";

import type { Classification, Example, InputResult, TerminalRun } from "./protocol";
import { isPython } from "./results";
import type { Server } from "./server";

export interface OwnRun {
  stdin: string;
  arguments: string[];
  withLibraries: boolean;
  /** When a terminal gave the input. */
  readAt?: number;
  /** Undefined after a terminal's run, which has shown its own output. */
  result?: InputResult | "running" | "failed";
  /** Some Python file has been edited since. */
  isOld: boolean;
}

export class OwnRuns implements vscode.Disposable {
  private readonly runs = new Map<vscode.TextDocument, OwnRun>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.workspace.onDidCloseTextDocument((document) => this.runs.delete(document)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (isPython(document) && contentChanges.length) this.runs.forEach((run) => (run.isOld = true));
      }),
    );
  }

  of(document: vscode.TextDocument): OwnRun | undefined {
    return this.runs.get(document);
  }

  async takeFromTerminal(
    document: vscode.TextDocument,
    run: TerminalRun,
  ): Promise<Classification | undefined> {
    const answer = await this.server.command("causeline.explainRun", document, run);
    if (answer?.ownRun) {
      // Whoever has run a program has also run its libraries.
      this.runs.set(document, { ...answer.ownRun, withLibraries: true, readAt: Date.now(), isOld: false });
      this.changed.fire();
    }
    return answer;
  }

  /** The last run's command-line arguments and its leave to run libraries carry over. */
  async tryInput(document: vscode.TextDocument, stdin: string, withLibraries = false) {
    const last = this.of(document);
    withLibraries ||= last?.withLibraries ?? false;
    const run: OwnRun = {
      stdin,
      arguments: last?.arguments ?? [],
      withLibraries,
      result: "running",
      isOld: false,
    };
    this.runs.set(document, run);
    this.changed.fire();
    const result = await this.server.command(
      "causeline.tryInput",
      document,
      stdin,
      withLibraries,
      run.arguments,
    );
    run.result = result ?? (run.isOld ? undefined : "failed");
    this.changed.fire();
    return result;
  }

  /** Throws an error whose message is for the student. */
  async expect(
    document: vscode.TextDocument,
    example: Partial<Example>,
  ): Promise<Classification | undefined> {
    const answer = await this.server.request("causeline.expect", document, example);
    const mayGoOn = answer?.run?.status === "needs-library" && this.of(document)?.withLibraries;
    return mayGoOn ? this.server.command("causeline.runWithLibraries", document) : answer;
  }

  async forget(document: vscode.TextDocument): Promise<void> {
    this.runs.delete(document);
    this.changed.fire();
    await this.server.command("causeline.forget", document, "run");
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
