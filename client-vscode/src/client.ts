/** One run of the server, as a language client. */
import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeTextDocumentNotification,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  MessageType,
  ShowMessageNotification,
  ShowMessageRequest,
} from "vscode-languageclient/node";

import type { Launch } from "./install/launch";
import { cleanEnvironment, thisSystem } from "./install/system";
import { forNotification } from "./plainText";

/** Other schemes, such as the old side of a Git comparison, are not the student's work in progress. */
export const PYTHON_DOCUMENTS = ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({
  language: "python",
  scheme,
}));

/** By name, since VS Code knows no TOML language of its own. */
const COURSE_FILES = { scheme: "file", pattern: "**/causeline.toml" };

const LONGEST_NOTIFICATION = 1000;

/** The library would add technical notifications of its own to the one that we show. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { messagesInHover: true };
  }
}

/** VS Code puts a diagnostic and all its links above the hover, which tells the same story better. */
function shortened(diagnostic: vscode.Diagnostic): vscode.Diagnostic {
  diagnostic.message = diagnostic.message.split("\n", 1).join();
  diagnostic.relatedInformation = diagnostic.relatedInformation?.slice(0, 1);
  // A student has never met an OtherError.
  diagnostic.code = (diagnostic as { data?: { name?: string } }).data?.name ?? diagnostic.code;
  return diagnostic;
}

interface Plan {
  launch: Launch;
  /** The working directory. In the workspace, a student's `random.py` could be imported. */
  folder: string;
  settings: object;
  /** Secrets go this way, since the protocol's messages can be traced into the log. */
  secrets: NodeJS.ProcessEnv;
  log: vscode.LogOutputChannel;
  onClosed: () => void;
}

export function createClient({ launch, folder, settings, secrets, log, onClosed }: Plan): LanguageClient {
  const options = { cwd: folder, env: { ...cleanEnvironment(thisSystem()), ...secrets }, windowsHide: true };
  const client: LanguageClient = new QuietClient(
    "causeline",
    "Causeline",
    { command: launch.program, args: launch.args, options },
    {
      documentSelector: [...PYTHON_DOCUMENTS, COURSE_FILES],
      diagnosticCollectionName: "causeline",
      outputChannel: log,
      initializationOptions: { ...settings, trusted: vscode.workspace.isTrusted },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onClosed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        // The library waits for a gap between keys, and the server would take a fast typist's silence for a stop.
        didChange: ({ document }) =>
          client.sendNotification(
            DidChangeTextDocumentNotification.type,
            client.code2ProtocolConverter.asChangeTextDocumentParams(document),
          ),
        handleDiagnostics: (uri, diagnostics, next) => next(uri, diagnostics.map(shortened)),
        // A server that asked for its settings would be given the workspace's, unfiltered.
        workspace: { configuration: ({ items }) => items.map(() => null) },
      },
    },
  );
  client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
    const text = forNotification(message);
    if (type === MessageType.Error) void vscode.window.showErrorMessage(text);
    else if (type === MessageType.Warning) void vscode.window.showWarningMessage(text);
    else void vscode.window.showInformationMessage(text);
  });
  client.onRequest(ShowMessageRequest.type, async ({ message, actions = [] }) => {
    // A question quotes a course's own words. None may become a link, and none may be cut off.
    const text = forNotification(message);
    const modal = text.length > LONGEST_NOTIFICATION;
    return (await vscode.window.showInformationMessage(text, { modal }, ...actions)) ?? null;
  });
  return client;
}
