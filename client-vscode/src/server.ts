/** Keeps one server running: starts it, sends it the settings, and starts it again after a crash. */
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  type LanguageClient,
} from "vscode-languageclient/node";

import { createClient } from "./client";
import { Failure } from "./install/failure";
import type { Launch } from "./install/launch";
import type { Setup } from "./install/setup";
import { type Commands, type ServerState, STOPPED_TYPING, type TerminalRun } from "./protocol";
import { showFailure } from "./views/failureMessage";

/** A second crash within this time is reported instead of being mended in silence. */
const CALM_MS = 3 * 60_000;

type Subject = vscode.TextDocument | TerminalRun;

export class Server {
  state: ServerState = "starting";
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.changed.event;
  private readonly created = new vscode.EventEmitter<LanguageClient>();
  /** Fired before the client starts, so that no notification is missed. */
  readonly onDidCreateClient = this.created.event;

  private current?: LanguageClient;
  private attempt = new AbortController();
  private queue = Promise.resolve();
  private sent = "";
  private crashedAt = -Infinity;

  constructor(
    private readonly setup: Setup,
    private readonly folder: string,
    private readonly settings: () => Promise<object>,
    private readonly secrets: () => Promise<NodeJS.ProcessEnv>,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get client(): LanguageClient | undefined {
    return this.state === "running" ? this.current : undefined;
  }

  /** Whether nothing will happen until the student asks. */
  get isIdle(): boolean {
    return this.state === "absent" || this.state === "failed";
  }

  restart(): Promise<void> {
    void this.stop();
    const { signal } = (this.attempt = new AbortController());
    return this.inTurn(async () => {
      try {
        if (signal.aborted) return;
        this.enter("starting");
        const launch = await this.setup.launch(signal, (state) => this.enter(state));
        if (launch) await this.start(launch, signal);
        else this.enter("absent");
      } catch (error) {
        this.fail(error);
      }
    });
  }

  /** Trust is stated once, at the start. An install that is under way will find the new value by itself. */
  followTrust(): void {
    if (this.current) void this.restart();
  }

  stop(): Promise<void> {
    this.attempt.abort();
    return this.inTurn(async () => {
      const client = this.current;
      this.current = undefined;
      this.enter("starting");
      await client
        ?.dispose()
        .catch((error: unknown) => this.log.warn("The server did not stop well.", error));
    });
  }

  sendSettings(): Promise<void> {
    return this.inTurn(async () => {
      const settings = await this.settings();
      if (!this.client || JSON.stringify(settings) === this.sent) return;
      this.sent = JSON.stringify(settings);
      await this.client.sendNotification(DidChangeConfigurationNotification.type, {
        settings: { causeline: settings },
      });
    });
  }

  /** Undefined if there is no answer. The log then has the reason. */
  command<Name extends keyof Commands>(name: Name, about: Subject, ...rest: unknown[]) {
    return this.request(name, about, ...rest).catch((error: unknown) => {
      this.log.error(`${name}: ${String(error)}`);
      return undefined;
    });
  }

  /** Like `command`, but throws the server's error. */
  async request<Name extends keyof Commands>(name: Name, about: Subject, ...rest: unknown[]) {
    const params = { command: name, arguments: ["uri" in about ? about.uri.toString() : about, ...rest] };
    const answer: unknown = await this.client?.sendRequest(ExecuteCommandRequest.type, params);
    return (answer ?? undefined) as Commands[Name] | undefined;
  }

  stoppedTyping({ uri }: vscode.TextDocument): void {
    this.client
      ?.sendNotification(STOPPED_TYPING, { textDocument: { uri: uri.toString() } })
      .catch((error: unknown) => this.log.error(String(error)));
  }

  private async start(launch: Launch, signal: AbortSignal): Promise<void> {
    const settings = await this.settings();
    this.sent = JSON.stringify(settings);
    const secrets = await this.secrets();
    const onClosed = () => {
      if (this.client === client && !signal.aborted) this.recover();
    };
    const client = createClient({ launch, folder: this.folder, settings, secrets, log: this.log, onClosed });
    this.current = client;
    this.created.fire(client);
    // A program that never answers must not hold up the next attempt.
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
    if (signal.aborted) return;
    await Promise.race([client.start(), ended]).catch(() => {
      throw new Failure("crashed");
    });
    if (client.isRunning()) this.enter("running");
    else client.serverProcess?.kill();
  }

  private recover(): void {
    const isRepeat = Date.now() - this.crashedAt < CALM_MS;
    this.crashedAt = Date.now();
    if (isRepeat) this.fail(new Failure("crashed"));
    else void this.restart();
  }

  private fail(error: unknown): void {
    this.log.error(String(error));
    this.enter("failed");
    void showFailure(error instanceof Failure ? error : new Failure("installFailed"));
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return (this.queue = this.queue.then(work).catch((error: unknown) => this.log.error(String(error))));
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.changed.fire();
  }
}
