/** Which Python runs the student's programs. */
import * as vscode from "vscode";

import { probe, usualPythons } from "./install/pythons";
import type { Run } from "./install/run";
import { type System, typedPath } from "./install/system";
import { ownSetting } from "./settings";

/** The part of the Python extension's API that is used here. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

const PATIENCE_MS = 5000;

export class Interpreter implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[] = [];
  private api?: Promise<PythonApi | undefined>;
  private usual?: Promise<string | undefined>;

  constructor(
    private readonly system: System,
    private readonly run: Run,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.subscriptions.push(vscode.extensions.onDidChange(() => this.changed.fire()));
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
    const extension = vscode.extensions.getExtension<PythonApi>("ms-python.python");
    if (!extension) return undefined;
    const asking = (this.api ??= this.connect(extension))
      .then((api) => api?.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath(file)))
      .then((environment) => environment?.executable.uri?.fsPath)
      .catch((error: unknown) => {
        this.log.warn("The Python extension named no interpreter.", error);
        return undefined;
      });
    // That extension can take minutes to start. Checking begins without it, and follows when it answers.
    const late = Symbol();
    const timeUp = new Promise<typeof late>((resolve) => setTimeout(resolve, PATIENCE_MS, late));
    const answer = await Promise.race([asking, timeUp]);
    if (answer !== late) return answer;
    void asking.then(() => this.changed.fire());
    return undefined;
  }

  private async connect(extension: vscode.Extension<PythonApi>): Promise<PythonApi> {
    const api = await extension.activate();
    this.subscriptions.push(api.environments.onDidChangeActiveEnvironmentPath(() => this.changed.fire()));
    return api;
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
