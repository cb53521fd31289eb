/** One message for each failure, with buttons for the next step. */
import * as vscode from "vscode";

import type { Failure, FailureKind } from "../install/failure";
import { forNotification } from "../plainText";
import { words } from "../settings";

const command = vscode.commands.executeCommand;

const STEPS = {
  getPython: () => vscode.env.openExternal(vscode.Uri.parse("https://www.python.org/downloads/")),
  tryAgain: () => command("causeline.restart"),
  reinstall: () => command("causeline.reinstall"),
  openSettings: () => command("workbench.action.openSettings", "@ext:causeline.causeline"),
  showLog: () => command("causeline.showLog"),
};

const OFFERS: Record<FailureKind, (keyof typeof STEPS)[]> = {
  noPython: ["getPython", "tryAgain"],
  tooOld: ["getPython", "tryAgain"],
  noVenv: ["tryAgain", "showLog"],
  noNetwork: ["tryAgain", "showLog"],
  noWheels: ["getPython", "tryAgain", "showLog"],
  wheelsFolderMissing: ["openSettings", "tryAgain"],
  wheelsFolderIncomplete: ["openSettings", "showLog"],
  madeForAnother: ["tryAgain", "showLog"],
  diskFull: ["tryAgain"],
  installFailed: ["tryAgain", "showLog"],
  serverMissing: ["openSettings"],
  crashed: ["tryAgain", "reinstall", "showLog"],
};

export async function showFailure({ kind, subject }: Failure): Promise<void> {
  const buttons = OFFERS[kind].map((step) => ({ title: words().buttons[step], step }));
  const text = forNotification(words().failures[kind](subject));
  const chosen = await vscode.window.showErrorMessage(text, ...buttons);
  if (chosen) await STEPS[chosen.step]();
}
