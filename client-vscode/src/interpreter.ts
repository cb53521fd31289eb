/** Which Python runs the student's programs. */
import * as vscode from "vscode";

import { probe, usualPythons } from "./install/pythons";
import type { Run } from "./install/run";
import { type System, typedPath } from "./install/system";
import { inOrderOfSay, type Selection, selectionOf } from "./selection";
import { ownSetting } from "./settings";

const PATIENCE_MS = 5000;

export class Interpreter implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[] = [];
  private readonly selections = new Map<string, Promise<Selection | undefined>>();
  private usual?: Promise<string | undefined>;

  constructor(
    private readonly system: System,
    private readonly run: Run,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.subscriptions.push(
      vscode.extensions.onDidChange(() => this.changed.fire()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("python.useEnvironmentsExtension")) this.changed.fire();
      }),
    );
  }

  /** Undefined leaves it to the server. In an untrusted workspace, no interpreter is even looked for. */
  async current(file?: vscode.Uri): Promise<string | undefined> {
    if (!vscode.workspace.isTrusted) return undefined;
    if (ownSetting("python")) return typedPath(ownSetting("python"), this.system);
    return (await this.selected(file)) ?? (this.usual ??= this.findUsual());
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.subscriptions).dispose();
  }

  private async selected(file?: vscode.Uri): Promise<string | undefined> {
    const asking = this.ask(file);
    // Those extensions can take minutes to start. Checking begins without them, and follows their answer.
    const late = Symbol();
    const timeUp = new Promise<typeof late>((resolve) => setTimeout(resolve, PATIENCE_MS, late));
    const answer = await Promise.race([asking, timeUp]);
    if (answer !== late) return answer;
    void asking.then(() => this.changed.fire());
    return undefined;
  }

  private async ask(file?: vscode.Uri): Promise<string | undefined> {
    const usesEnvironments = vscode.workspace.getConfiguration("python").get("useEnvironmentsExtension");
    for (const id of inOrderOfSay(usesEnvironments === true, file?.path)) {
      const extension = vscode.extensions.getExtension(id);
      if (!extension) continue;
      if (!this.selections.has(id)) this.selections.set(id, this.connect(id, extension));
      try {
        const python = await (await this.selections.get(id))?.pythonFor(file);
        if (python) return python;
      } catch (error) {
        this.log.warn(`The extension ${id} named no interpreter.`, error);
      }
    }
    return undefined;
  }

  private async connect(id: string, extension: vscode.Extension<unknown>): Promise<Selection | undefined> {
    const selection = selectionOf(id, await extension.activate());
    if (selection) this.subscriptions.push(selection.onDidChange(() => this.changed.fire()));
    return selection;
  }

  /** The server's private Python lacks the student's libraries, so the terminal's is the better guess. */
  private async findUsual(): Promise<string | undefined> {
    for (const program of usualPythons(this.system)) {
      const python = await probe(program, this.run);
      if (python?.major === 3 && python.minor >= 9) return python.executable;
    }
    return undefined;
  }
}
