/** Puts the parts together. */
import { mkdir } from "node:fs/promises";

import * as vscode from "vscode";

import { registerCommands } from "./commands";
import { Environment } from "./install/environment";
import { runner } from "./install/run";
import { Setup } from "./install/setup";
import { thisSystem } from "./install/system";
import { Interpreter } from "./interpreter";
import { keyVariables } from "./llmKey";
import { fileOf } from "./notebooks";
import { OwnRuns } from "./ownRuns";
import { documentInFront, Results } from "./results";
import { Server } from "./server";
import { serverSettings } from "./settings";
import { TerminalWatcher } from "./terminal/watcher";
import { followTyping } from "./typing";
import { CauseMarks } from "./views/causeMarks";
import { Panel } from "./views/panel";
import { StatusBar } from "./views/statusBar";

let stop: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Causeline", { log: true });
  const storage = context.globalStorageUri.fsPath;
  await mkdir(storage, { recursive: true });

  const system = thisSystem();
  const run = runner(system, storage, (line) => log.info(line));
  const interpreter = new Interpreter(system, run, log);
  const python = (): Promise<string | undefined> =>
    interpreter.current(results.document && fileOf(results.document));
  const environment = new Environment(storage, context.asAbsolutePath("bundled"), system, run);
  const setup = new Setup(environment, system, run, python);
  const settings = async () => serverSettings(await python());
  const server = new Server(setup, storage, settings, () => keyVariables(context.secrets), log);
  stop = () => server.stop();

  // First, so that it has heard of an edit when the panel is drawn again.
  const ownRuns = new OwnRuns(server);
  const results = new Results(server);
  const panel = new Panel(context.extensionUri, server, results, ownRuns);
  const views = [panel, new StatusBar(server, results, () => panel.isInFront), new CauseMarks(results)];
  const refresh = () => views.forEach((view) => view.refresh());
  const example = vscode.Uri.joinPath(context.extensionUri, "bundled", "example.py");

  context.subscriptions.push(
    log,
    interpreter,
    results,
    ownRuns,
    ...views,
    new TerminalWatcher(server, ownRuns, panel),
    followTyping(server),
    ...registerCommands({ server, results, panel, environment, log, example, secrets: context.secrets }),
    context.secrets.onDidChange(() => server.restart()),
    results.onDidChange(refresh),
    ownRuns.onDidChange(refresh),
    panel.onDidChangeFocus(refresh),
    interpreter.onDidChange(() => server.sendSettings()),
    // Each folder of a workspace may have an interpreter of its own.
    vscode.window.onDidChangeActiveTextEditor(() => documentInFront() && server.sendSettings()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.followTrust()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("causeline")) return;
      const mayMendInstall = change.affectsConfiguration("causeline.wheels") && server.state === "failed";
      void (change.affectsConfiguration("causeline.server") || mayMendInstall
        ? server.restart()
        : server.sendSettings());
      refresh();
    }),
  );
  void server.restart();
}

export const deactivate = () => stop?.();
