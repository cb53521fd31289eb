/** Reads the settings. The server can't tell who chose a value, so the workspace is held back here. */
import * as vscode from "vscode";

import { thisSystem, typedPath } from "./install/system";
import { type RunLevel, runLevel, workspaceLimit } from "./runLevel";
import type { Circumstances } from "./views/summary";
import { type Language, languageOf, WORDS, type Words } from "./words";

const section = () => vscode.workspace.getConfiguration("causeline");

/** A setting that names a program, a folder or a host. Only the user's own value counts. */
export function ownSetting(name: "python" | "server" | "wheels" | "model" | "llmUrl" | "llmModel"): string {
  const value = section().inspect(name)?.globalValue;
  return typeof value === "string" ? value.trim() : "";
}

export function level(): RunLevel {
  const run = section().inspect("run");
  return vscode.workspace.isTrusted ? runLevel(run?.globalValue, run?.workspaceValue) : "never";
}

export const language = (): Language => languageOf(section().get("language"), vscode.env.language);
export const words = (): Words => WORDS[language()];
export const readsTerminal = () => section().get("readTerminal") !== false;
export const marksCause = () => section().get("markCause") !== false;

/** What the user hasn't set is null, "" or "auto", and so left to their settings file, course and lab. */
export function serverSettings(python: string | undefined) {
  const run = section().inspect("run");
  const seconds = section().inspect("trialSeconds");
  return {
    run: run?.globalValue === undefined ? null : runLevel(run.globalValue),
    workspaceRun: workspaceLimit(run?.workspaceValue),
    python: (ownSetting("python") && python) ?? null,
    defaultPython: python ?? null,
    model: typedPath(ownSetting("model"), thisSystem()),
    language: section().get("language"),
    depth: section().get("depth"),
    trialSeconds: seconds?.workspaceValue ?? seconds?.globalValue ?? null,
    llmUrl: ownSetting("llmUrl"),
    llmModel: ownSetting("llmModel"),
    llmDailyLimit: section().inspect("llmDailyLimit")?.globalValue ?? null,
  };
}

export const circumstances = (document: vscode.TextDocument): Circumstances => ({
  isTrusted: vscode.workspace.isTrusted,
  level: level(),
  isNotebook: document.uri.scheme === "vscode-notebook-cell",
});
