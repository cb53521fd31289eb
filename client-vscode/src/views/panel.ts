/** The explanation panel, beside the file that it follows. */
import { posix } from "node:path";

import * as vscode from "vscode";

import type { Classification, InputResult } from "../protocol";
import type { Results } from "../results";
import type { Server } from "../server";
import { circumstances, language, words } from "../settings";
import { goTo } from "./goTo";
import { answerHtml, inputResultHtml, messageHtml, pageHtml, type Shown } from "./panelHtml";
import type { FromPanel, ToPanel } from "./panelScript";
import { obstacle } from "./summary";

const COMMANDS = ["showNextHint", "runChecks", "offer.trust", "offer.settings", "offer.run"];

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

  open({ focusInput = false } = {}): void {
    this.wantsInputFocus = focusInput;
    if (this.view) this.view.reveal();
    else this.view = this.create();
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
      focusInput: this.wantsInputFocus,
    };
    this.wantsInputFocus = false;
    void this.view.webview.postMessage(message);
  }

  dispose(): void {
    this.view?.dispose();
    this.moved.dispose();
  }

  private create(): vscode.WebviewPanel {
    const view = vscode.window.createWebviewPanel("causeline", "Causeline", vscode.ViewColumn.Beside, {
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
    if (!this.server.client) return messageHtml(words().states[this.server.state]);
    const answer = this.results.fresh(document);
    if (answer) {
      const name = posix.basename(document.uri.path);
      this.answer = { document, markup: answerHtml(name, shown(document, answer), words()) };
    }
    return this.answer.document === document ? this.answer.markup : messageHtml(words().checking);
  }

  private async hear({ action, line, column, stdin }: FromPanel): Promise<void> {
    const { document } = this.results;
    if (action === "ready") {
      this.isLoaded = true;
      this.refresh();
    } else if (COMMANDS.includes(action)) {
      await vscode.commands.executeCommand(`causeline.${action}`);
    } else if (document && action === "goTo") {
      await goTo(document, { line, column });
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
  const lines = document.getText().split(/\r?\n/);
  return { answer, lines, obstacle: obstacle(answer.run, circumstances(document), words()) };
}
