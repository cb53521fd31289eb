/** The explanation panel, beside the file that it follows. */
import { posix } from "node:path";

import * as vscode from "vscode";

import { columnOf, documentAt } from "../notebooks";
import type { Classification, InputResult, Place } from "../protocol";
import type { Results } from "../results";
import type { Server } from "../server";
import { circumstances, language, words } from "../settings";
import { goTo } from "./goTo";
import { answerHtml, inputResultHtml, messageHtml, pageHtml, type Shown, stoppedHtml } from "./panelHtml";
import type { FromPanel, ToPanel } from "./panelScript";
import { obstacle } from "./summary";

const COMMANDS = [
  "restart",
  "showNextHint",
  "runChecks",
  "askAi",
  "cancelAi",
  "offer.trust",
  "offer.settings",
  "offer.run",
];

export class Panel implements vscode.Disposable {
  private readonly moved = new vscode.EventEmitter<void>();
  readonly onDidChangeFocus = this.moved.event;
  private view?: vscode.WebviewPanel;
  private isLoaded = false;
  private wantsInputFocus = false;
  private answer = { document: undefined as vscode.TextDocument | undefined, markup: "" };
  private tried?: { document: vscode.TextDocument; version: number; markup: string };

  constructor(
    private readonly home: vscode.Uri,
    private readonly server: Server,
    private readonly results: Results,
  ) {}

  get isInFront(): boolean {
    return this.view?.active ?? false;
  }

  /** `focus` is where the keyboard goes; "editor" leaves it where it is. */
  open(focus: "editor" | "panel" | "input"): void {
    this.wantsInputFocus = focus === "input";
    if (this.view) this.view.reveal(undefined, focus === "editor");
    else this.view = this.create(focus === "editor");
    this.refresh();
  }

  refresh(): void {
    if (!this.view) return;
    const page = this.page(this.view.webview);
    if (this.view.webview.html !== page) [this.isLoaded, this.view.webview.html] = [false, page];
    if (!this.isLoaded) return;
    const { document } = this.results;
    const isTriedFresh = this.tried?.document === document && this.tried?.version === document?.version;
    const canTry = Boolean(document && this.server.client && !circumstances(document).isNotebook);
    const message: ToPanel = {
      answer: this.answerMarkup(document),
      result: (isTriedFresh ? this.tried?.markup : undefined) ?? "",
      canTry,
      file: document?.uri.toString() ?? "",
      focusInput: this.wantsInputFocus,
    };
    this.wantsInputFocus = false;
    void this.view.webview.postMessage(message);
  }

  dispose(): void {
    this.view?.dispose();
    this.moved.dispose();
  }

  private create(preserveFocus: boolean): vscode.WebviewPanel {
    // Beside the file, which is not always beside whatever has the focus.
    const column = columnOf(this.results.document);
    const where = { viewColumn: column ? column + 1 : vscode.ViewColumn.Beside, preserveFocus };
    const view = vscode.window.createWebviewPanel("causeline", "Causeline", where, {
      enableScripts: true,
      enableForms: false,
      retainContextWhenHidden: true,
      localResourceRoots: ["media", "out"].map((folder) => vscode.Uri.joinPath(this.home, folder)),
    });
    view.webview.onDidReceiveMessage((message: FromPanel) => this.hear(message));
    view.onDidChangeViewState(() => this.moved.fire());
    view.onDidDispose(() => {
      this.view = undefined;
      this.moved.fire();
    });
    return view;
  }

  private page(webview: vscode.Webview): string {
    const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.home, file)).toString();
    const [style, script] = [address("media/panel.css"), address("out/panel.js")];
    return pageHtml({ language: language(), origin: webview.cspSource, style, script }, words());
  }

  private answerMarkup(document?: vscode.TextDocument): string {
    if (!document) return messageHtml(words().openPythonFile);
    if (this.server.isIdle) return stoppedHtml(words().states[this.server.state], words());
    if (!this.server.client) return messageHtml(words().states[this.server.state]);
    const answer = this.results.fresh(document);
    if (answer) {
      const name = posix.basename(document.uri.path);
      this.answer = { document, markup: answerHtml(name, shown(document, answer), words()) };
    }
    return this.answer.document === document ? this.answer.markup : messageHtml(words().checking);
  }

  private async hear({ action, uri, cell, line, column, stdin }: FromPanel): Promise<void> {
    const { document } = this.results;
    if (action === "ready") {
      this.isLoaded = true;
      this.refresh();
    } else if (COMMANDS.includes(action)) {
      await vscode.commands.executeCommand(`causeline.${action}`);
    } else if (document && action === "goTo") {
      await goTo(document, { uri, cell, line, column });
    } else if (document && (action === "tryInput" || action === "tryWithLibraries")) {
      await this.tryInput(document, stdin, action === "tryWithLibraries");
    }
  }

  private async tryInput(
    document: vscode.TextDocument,
    stdin: string,
    withLibraries: boolean,
  ): Promise<void> {
    const tried = { document, version: document.version, markup: messageHtml(words().checking) };
    this.tried = tried;
    this.refresh();
    const result = await this.server.command("causeline.tryInput", document, stdin, withLibraries);
    tried.markup = result
      ? inputResultHtml(shown<InputResult>(document, result), words())
      : messageHtml(words().couldNotCheck);
    this.refresh();
  }
}

function shown<Answer extends Classification>(document: vscode.TextDocument, answer: Answer): Shown<Answer> {
  const source = ({ cell, line }: Place) =>
    documentAt(document, cell)?.getText().split(/\r?\n/)[line - 1] ?? "";
  return { answer, source, obstacle: obstacle(answer.run, circumstances(document), words()) };
}
