/** The first start: asks for consent, and shows the progress of the install. */
import * as vscode from "vscode";

import type { ServerState } from "../protocol";
import { ownSetting, words } from "../settings";
import type { Environment, Order } from "./environment";
import { Failure } from "./failure";
import { type Launch, launchOfSetting, launchWith } from "./launch";
import { candidates, findPythons, fitForServer, versionOf } from "./pythons";
import type { Run } from "./run";
import { type System, typedPath } from "./system";

export class Setup {
  constructor(
    private readonly environment: Environment,
    private readonly system: System,
    private readonly run: Run,
    private readonly studentsPython: () => Promise<string | undefined>,
  ) {}

  /** Undefined if the student declines or cancels, or `signal` ends the attempt. Throws a Failure. */
  async launch(signal: AbortSignal, enter: (state: ServerState) => void): Promise<Launch | undefined> {
    if (ownSetting("server")) return launchOfSetting(ownSetting("server"), this.system);
    const state = await this.environment.state();
    let isReady = state === "ready";
    if (state === "outdated") {
      enter("installing");
      isReady = await this.showProgress(words().updating, signal, (order) => this.environment.update(order));
    } else if (state === "missing") {
      const pythons = await this.pythons();
      enter("absent");
      const isOffline = Boolean(ownSetting("wheels") || this.environment.ownWheels);
      if (!(await consents(signal, isOffline))) return undefined;
      enter("installing");
      isReady = await this.showProgress(words().installing, signal, (order) =>
        this.environment.install(pythons, order),
      );
    }
    return isReady ? launchWith(this.environment.python) : undefined;
  }

  private async pythons() {
    const own = await this.studentsPython();
    const found = await findPythons([...candidates(this.system), ...(own ? [own] : [])], this.run);
    const fit = fitForServer(found);
    if (fit.length) return fit;
    const [newest] = found.sort((a, b) => b.major - a.major || b.minor - a.minor);
    throw newest ? new Failure("tooOld", versionOf(newest)) : new Failure("noPython");
  }

  private async showProgress(title: string, outer: AbortSignal, work: (order: Order) => Promise<void>) {
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, async (progress, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      const signal = AbortSignal.any([outer, cancel.signal]);
      const onPackage = (name: string) =>
        progress.report({ message: name ? words().downloading(name) : words().unpacking });
      const onWithoutModel = () => void vscode.window.showInformationMessage(words().withoutModel);
      try {
        await work({
          wheels: typedPath(ownSetting("wheels"), this.system),
          signal,
          onPackage,
          onWithoutModel,
        });
        return true;
      } catch (error) {
        if (signal.aborted) return false;
        throw error;
      }
    });
  }
}

/** A notification can be left unanswered for ever, so a newer attempt must not wait for it. */
async function consents(signal: AbortSignal, isOffline: boolean): Promise<boolean> {
  if (signal.aborted) return false;
  const { consent, consentOffline, install, notNow } = words();
  const question = isOffline ? consentOffline : consent;
  const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
  return (
    (await Promise.race([vscode.window.showInformationMessage(question, install, notNow), ended])) === install
  );
}
