/** The explanation panel: what it shows of the file that it follows, and what its buttons do. */
import { posix } from "node:path";

import * as vscode from "vscode";

import type { OwnRuns } from "../ownRuns";
import type { Example, RunChoice } from "../protocol";
import type { Results } from "../results";
import type { Server } from "../server";
import { circumstances, words } from "../settings";
import type { FromPanel, Spot } from "../webview/messages";
import { printed } from "./console";
import { goTo } from "./goTo";
import { ownRunHtml } from "./ownRunHtml";
import { answerHtml, messageHtml, stoppedHtml } from "./panelHtml";
import { PanelWindow } from "./panelWindow";
import { Stepper } from "./stepper";
import { obstacle } from "./summary";

const COMMANDS = [
  ...["restart", "showNextHint", "runChecks", "stepThroughProgram", "askAi", "cancelAi"],
  ...["offer.trust", "offer.settings", "offer.run"],
];

export class Panel implements vscode.Disposable {
  private readonly window: PanelWindow;
  private readonly stepper: Stepper;
  readonly onDidChangeFocus: vscode.Event<void>;
  /** The stepper's session that the page has. */
  private playing?: number;

  constructor(
    home: vscode.Uri,
    private readonly server: Server,
    private readonly results: Results,
    private readonly ownRuns: OwnRuns,
  ) {
    this.window = new PanelWindow(home, (message) => this.hear(message));
    this.stepper = new Stepper(server);
    this.onDidChangeFocus = this.window.onDidChangeFocus;
  }

  get isInFront(): boolean {
    return this.window.view?.active ?? false;
  }

  get isVisible(): boolean {
    return this.window.view?.visible ?? false;
  }

  /** `focus` is where the keyboard goes; "editor" leaves it where it is. */
  open(focus: "editor" | "panel", spot?: Spot): void {
    this.stepper.stop();
    this.window.open(focus === "editor");
    this.refresh();
    if (spot) this.reveal(spot);
  }

  reveal(spot: Spot): void {
    this.window.post({ kind: "reveal", spot });
  }

  /** Shows that file's findings, whichever file is in front. */
  explain(document: vscode.TextDocument): void {
    this.results.turnTo(document);
    this.open("editor", "top");
  }

  askExpected(): void {
    this.open("panel");
    this.window.post({ kind: "press", action: "startExpecting" });
  }

  async stepThrough(document: vscode.TextDocument, choice: RunChoice): Promise<void> {
    // The panel has said that a program with libraries runs only when asked, and this is asking.
    const withLibraries = this.results.latest(document)?.run?.status === "needs-library";
    this.window.open(false);
    if (await this.stepper.start(document, choice, withLibraries)) this.refresh();
  }

  refresh(): void {
    const [{ document }, { stepper }] = [this.results, this];
    const isLeft = !this.window.view || (document && !stepper.has(document));
    if (stepper.session && isLeft) stepper.stop();
    stepper.refresh();
    if (!this.window.load()) return;
    const { session } = stepper;
    if (session && session.id !== this.playing) {
      this.window.post({ kind: "play", playback: session.playback, index: session.index });
    }
    this.playing = session?.id;
    const run = document && this.ownRuns.of(document);
    this.window.post({
      kind: "show",
      file: document?.uri.toString() ?? "",
      answer: this.answerMarkup(document),
      result: run ? ownRunHtml(run, circumstances(document), words()) : "",
      canTry: Boolean(document && this.server.client && !circumstances(document).isNotebook),
      fromTerminal: run?.readAt ? { stdin: run.stdin, readAt: run.readAt } : undefined,
      steps: session && { isOld: stepper.isOld },
    });
  }

  dispose(): void {
    this.window.dispose();
    this.stepper.dispose();
  }

  private answerMarkup(document?: vscode.TextDocument): string {
    if (!document) return messageHtml(words().openPythonFile);
    if (this.server.isIdle) return stoppedHtml(words().states[this.server.state], words());
    if (!this.server.client) return messageHtml(words().states[this.server.state]);
    const shown = this.results.shown(document);
    if (!shown) return messageHtml(words().checking);
    const why = obstacle(shown.answer.run, circumstances(document), words());
    return answerHtml(posix.basename(document.uri.path), { ...shown, obstacle: why }, words());
  }

  private async hear(message: FromPanel): Promise<unknown> {
    const [{ action, about = "" }, { document }, { session }] = [message, this.results, this.stepper];
    if (COMMANDS.includes(action)) return vscode.commands.executeCommand(`causeline.${action}`);
    switch (action) {
      case "ready":
        this.playing = undefined;
        return this.refresh();
      case "moveTo":
        return this.stepper.moveTo(Number(about));
      case "closeSteps":
        this.stepper.stop();
        return this.refresh();
      case "stepAgain":
        return session && this.stepThrough(session.document, session.choice);
      default:
        return document && this.actOn(document, message);
    }
  }

  private async actOn(document: vscode.TextDocument, message: FromPanel): Promise<unknown> {
    const { action, about = "", uri, cell, line, column, stdout, call = "", returns = "" } = message;
    // Each row of the box is a line of input, even an empty last one.
    const [stdin, run] = [`${message.stdin ?? ""}\n`, this.ownRuns.of(document)];
    switch (action) {
      case "goTo":
        return goTo(document, {
          uri,
          cell: Number(cell) || undefined,
          line: Number(line),
          column: Number(column),
        });
      case "tryInput":
      case "tryWithLibraries":
        return this.tryInput(document, stdin, action === "tryWithLibraries");
      case "stepFinding":
        return this.stepThrough(document, { finding: Number(about) });
      case "stepTest":
        return this.stepThrough(document, Number(about));
      case "stepInput":
        return (await this.tryInput(document, stdin)) && this.stepThrough(document, "run");
      case "startExpecting": {
        const result = await this.tryInput(document, stdin);
        return result && this.window.post({ kind: "askExpected", printed: printed(result.console) });
      }
      case "expectOutput": {
        const hasRead =
          typeof run?.result === "object" && run.result.console.some(({ kind }) => kind === "typed");
        const example = { stdin: message.stdin || hasRead ? stdin : "", arguments: run?.arguments, stdout };
        return this.expect(document, action, example);
      }
      case "expectResult":
        return this.expect(document, action, { call: call.trim() || null, returns: returns.trim() || null });
      case "removeTest":
        return this.server.command("causeline.forget", document, about);
      case "forgetRun":
        return this.ownRuns.forget(document);
      default:
        return undefined;
    }
  }

  /** Returns the result, if the program was run. */
  private async tryInput(document: vscode.TextDocument, stdin: string, withLibraries = false) {
    const result = await this.ownRuns.tryInput(document, stdin, withLibraries);
    if (document !== this.results.document) return undefined;
    this.reveal("result");
    return result?.output === null ? undefined : result;
  }

  private async expect(document: vscode.TextDocument, action: string, example: Partial<Example>) {
    try {
      const answer = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: words().states.running },
        () => this.ownRuns.expect(document, example),
      );
      this.window.post({ kind: "expected", action, problem: "" });
      this.reveal(answer?.findings.length ? "top" : "tests");
    } catch (error) {
      this.window.post({ kind: "expected", action, problem: (error as Error).message });
    }
  }
}
