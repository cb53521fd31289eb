/** The panel's tab: where it opens, how it comes back after a reload, and the messages to its page. */
import * as vscode from "vscode";

import { language, words } from "../settings";
import type { FromPanel, ToPanel } from "../webview/messages";
import { PANEL_TYPE } from "./goTo";
import { pageHtml } from "./pageHtml";

export class PanelWindow implements vscode.Disposable {
  private readonly moved = new vscode.EventEmitter<void>();
  readonly onDidChangeFocus = this.moved.event;
  private readonly subscriptions: vscode.Disposable;
  view?: vscode.WebviewPanel;
  /** Messages wait here until the page has loaded. */
  private waiting?: ToPanel[];

  constructor(
    private readonly home: vscode.Uri,
    private readonly hear: (message: FromPanel) => unknown,
  ) {
    const serializer = vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, {
      deserializeWebviewPanel: (view) => Promise.resolve(this.view ? void view.dispose() : this.adopt(view)),
    });
    this.subscriptions = vscode.Disposable.from(
      serializer,
      this.moved,
      vscode.window.tabGroups.onDidChangeTabs(unlockIfEmpty),
      vscode.window.tabGroups.onDidChangeTabGroups(unlockIfEmpty),
    );
  }

  open(preserveFocus: boolean): void {
    if (this.view) return this.view.reveal(undefined, preserveFocus);
    // A group of its own, to the right of all files. VS Code locks it against them, as package.json asks.
    const used = vscode.window.tabGroups.all.filter(({ tabs }) => tabs.length);
    const last = Math.max(1, ...used.map((group) => group.viewColumn));
    const options = { retainContextWhenHidden: true };
    this.adopt(
      vscode.window.createWebviewPanel(
        PANEL_TYPE,
        "Causeline",
        // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- Columns are numbered in turn.
        { viewColumn: last + 1, preserveFocus },
        options,
      ),
    );
  }

  /** Loads the page, if that is yet to be done in the present language. Returns whether it is ready. */
  load(): boolean {
    if (!this.view) return false;
    const { webview } = this.view;
    const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.home, file)).toString();
    const [styles, script] = [["media/panel.css", "media/steps.css"].map(address), address("out/panel.js")];
    const page = pageHtml({ language: language(), origin: webview.cspSource, styles, script }, words());
    if (webview.html !== page) [this.waiting, webview.html] = [[], page];
    return !this.waiting;
  }

  post(message: ToPanel): void {
    if (this.waiting) this.waiting.push(message);
    else void this.view?.webview.postMessage(message);
  }

  dispose(): void {
    // The tab is left open, so that VS Code brings it back.
    this.subscriptions.dispose();
  }

  private adopt(view: vscode.WebviewPanel): void {
    this.view = view;
    view.webview.options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: ["media", "out"].map((folder) => vscode.Uri.joinPath(this.home, folder)),
    };
    view.webview.onDidReceiveMessage((message: FromPanel) => {
      if (message.action !== "ready") return void this.hear(message);
      const { waiting = [] } = this;
      this.waiting = undefined;
      this.hear(message);
      waiting.forEach((each) => this.post(each));
    });
    view.onDidChangeViewState(() => this.moved.fire());
    view.onDidDispose(() => {
      this.view = undefined;
      this.moved.fire();
    });
    this.load();
  }
}

/** If the panel is closed last, its locked group stays, and the next file would open beside an empty pane. */
function unlockIfEmpty(): void {
  const [only, other] = vscode.window.tabGroups.all;
  if (!other && !only?.tabs.length) void vscode.commands.executeCommand("workbench.action.unlockEditorGroup");
}
