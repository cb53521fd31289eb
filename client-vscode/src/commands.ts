/** What the command palette, the status bar and the panel's buttons do. */
import * as vscode from "vscode";

import type { Environment } from "./install/environment";
import { askForKey } from "./llmKey";
import { documentAt } from "./notebooks";
import type { Results } from "./results";
import type { Server } from "./server";
import { circumstances, words } from "./settings";
import { realPlace } from "./views/chain";
import { goTo } from "./views/goTo";
import type { Panel } from "./views/panel";
import { allFindings } from "./views/summary";

interface Parts {
  server: Server;
  results: Results;
  panel: Panel;
  environment: Environment;
  log: vscode.LogOutputChannel;
  example: vscode.Uri;
  secrets: vscode.SecretStorage;
}

const tell = (text: string) => void vscode.window.showInformationMessage(text);

export function registerCommands({ server, results, panel, environment, log, example, secrets }: Parts) {
  const onFile = (work: (document: vscode.TextDocument) => unknown) => () => {
    if (!results.document) return tell(words().openPythonFile);
    if (server.client) return work(results.document);
    if (server.isIdle) return server.restart();
    return tell(words().notReady);
  };
  const send = (command: "causeline.run" | "causeline.runWithLibraries" | "causeline.nextHint") =>
    onFile(async (document) => {
      panel.open("editor");
      const before = JSON.stringify(results.latest(document)?.findings);
      const progress = { location: vscode.ProgressLocation.Window, title: words().states.running };
      const answer = await vscode.window.withProgress(progress, () => server.command(command, document));
      if (!answer) return document.isClosed ? undefined : tell(words().couldNotCheck);
      const isOldNews = command === "causeline.nextHint" && JSON.stringify(answer.findings) === before;
      if (command === "causeline.nextHint") panel.reveal("hint");
      if (isOldNews && !answer.hasNextHint) tell(words().noMoreHints);
      else vscode.window.setStatusBarMessage(words().checked, 6000);
    });

  const onPlainFile = (work: (document: vscode.TextDocument) => unknown) =>
    onFile((document) =>
      circumstances(document).isNotebook ? tell(words().notForNotebooks) : work(document),
    );

  const commands: Record<string, () => unknown> = {
    explain: () => panel.open("panel"),
    runChecks: onFile((document) =>
      // A notebook runs only when asked, so this is already the request that its libraries wait for.
      send(circumstances(document).isNotebook ? "causeline.runWithLibraries" : "causeline.run")(),
    ),
    tryOwnInput: onPlainFile(() => panel.open("panel", "input")),
    sayExpected: onPlainFile(() => panel.askExpected()),
    stepThroughProgram: onPlainFile((document) => panel.stepThrough(document, null)),
    showNextHint: onFile((document) =>
      results.latest(document)?.hasNextHint ? send("causeline.nextHint")() : tell(words().noMoreHints),
    ),
    goToCause: onFile((document) => {
      const findings = allFindings(results.latest(document));
      const line = (vscode.window.activeTextEditor?.selection.active.line ?? -1) + 1;
      const finding =
        findings.find(
          ({ effect }) =>
            documentAt(document, effect.cell) === document && effect.line <= line && line <= effect.end_line,
        ) ?? findings[0];
      return finding ? goTo(document, realPlace(finding.cause)) : tell(words().noCause);
    }),
    askAi: onFile((document) => {
      panel.open("editor");
      return server.command("causeline.askLlm", document);
    }),
    cancelAi: onFile((document) => server.command("causeline.cancelLlm", document)),
    setAiKey: () => askForKey(secrets, results.document && results.latest(results.document)?.llm?.url),
    reviewRequests: onFile((document) => server.command("causeline.answerRequests", document)),
    restart: () => server.restart(),
    reinstall: async () => {
      await server.stop();
      await environment.forget();
      await server.restart();
    },
    showLog: () => log.show(),
    openExample: async () => {
      const content = Buffer.from(await vscode.workspace.fs.readFile(example)).toString();
      const document = await vscode.workspace.openTextDocument({ language: "python", content });
      await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
    },
    "offer.run": send("causeline.runWithLibraries"),
    "offer.trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
    "offer.settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "causeline.run"),
  };
  return Object.entries(commands).map(([name, work]) =>
    vscode.commands.registerCommand(`causeline.${name}`, work),
  );
}
