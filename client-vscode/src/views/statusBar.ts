/** The file's label and tests; and, only when they apply, why it wasn't run and the offer after a run. */
import * as vscode from "vscode";

import { forLabel } from "../plainText";
import type { Classification, ServerState } from "../protocol";
import { documentInFront, type Results } from "../results";
import type { Server } from "../server";
import { circumstances, words } from "../settings";
import { gap, icon, obstacle, verdict } from "./summary";

const ICONS: Record<ServerState, string> = {
  starting: "loading~spin",
  installing: "loading~spin",
  running: "loading~spin",
  absent: "cloud-download",
  failed: "warning",
};

export class StatusBar implements vscode.Disposable {
  // On the left, by the count of problems. The Python extension and Pylance keep to the right.
  private readonly label = vscode.window.createStatusBarItem("label", vscode.StatusBarAlignment.Left, 2);
  private readonly run = vscode.window.createStatusBarItem("run", vscode.StatusBarAlignment.Left, 1);
  private readonly expect = vscode.window.createStatusBarItem("expect", vscode.StatusBarAlignment.Left, 0.5);

  constructor(
    private readonly server: Server,
    private readonly results: Results,
    private readonly isPanelInFront: () => boolean,
  ) {
    this.label.name = this.run.name = this.expect.name = "Causeline";
  }

  refresh(): void {
    const document = documentInFront() || this.isPanelInFront() ? this.results.document : undefined;
    const answer = document && this.results.latest(document);
    if (answer) this.showAnswer(answer);
    else if (document) this.showState();
    else this.label.hide();

    const { open, offer } = words().expect;
    if (answer?.ownRun && !answer.ownRun.hasFailed)
      show(this.expect, "comment", open, offer, "causeline.sayExpected");
    else this.expect.hide();

    const why = answer && (obstacle(answer.run, circumstances(document), words()) ?? gap(answer, words()));
    if (!why) return this.run.hide();
    const command = why.offer ? `causeline.offer.${why.offer}` : "causeline.explain";
    const text = why.offer === "run" ? `${why.short} · ${words().offers.run}` : why.short;
    show(this.run, why.offer === "run" ? "play" : "info", text, why.long, command);
  }

  dispose(): void {
    this.label.dispose();
    this.run.dispose();
    this.expect.dispose();
  }

  private showAnswer(answer: Classification): void {
    show(
      this.label,
      icon(answer),
      verdict(answer, words()),
      `Causeline. ${words().clickToExplain}`,
      "causeline.explain",
    );
  }

  private showState(): void {
    const { state } = this.server;
    const [tooltip, command] = this.server.isIdle
      ? [words().clickToStart, "causeline.restart"]
      : [words().buttons.showLog, "causeline.showLog"];
    show(this.label, ICONS[state], words().states[state], tooltip, command);
  }
}

function show(
  item: vscode.StatusBarItem,
  symbol: string,
  text: string,
  tooltip: string,
  command: string,
): void {
  item.text = `$(${symbol}) ${forLabel(text)}`;
  item.tooltip = forLabel(tooltip);
  item.command = command;
  item.accessibilityInformation = { label: `${text}. ${tooltip}`, role: "button" };
  item.show();
}
