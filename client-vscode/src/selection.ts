/** Reads the interpreter that was selected in one of Microsoft's two extensions for Python. */
import type * as vscode from "vscode";

export const PYTHON = "ms-python.python";
export const ENVIRONMENTS = "ms-python.vscode-python-envs";

export interface Selection {
  pythonFor(file?: vscode.Uri): Promise<string | undefined>;
  onDidChange(listener: () => void): vscode.Disposable;
}

interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

interface EnvironmentsApi {
  getEnvironment(
    scope?: vscode.Uri,
  ): Promise<{ execInfo: { run: { executable: string } }; error?: string } | undefined>;
  onDidChangeEnvironment: vscode.Event<unknown>;
}

const fromPython = ({ environments }: PythonApi): Selection => ({
  pythonFor: async (file) =>
    (await environments.resolveEnvironment(environments.getActiveEnvironmentPath(file)))?.executable.uri
      ?.fsPath,
  onDidChange: (listener) => environments.onDidChangeActiveEnvironmentPath(listener),
});

const fromEnvironments = (api: EnvironmentsApi): Selection => ({
  async pythonFor(file) {
    const environment = await api.getEnvironment(file);
    const program = environment?.error ? "" : (environment?.execInfo.run.executable ?? "");
    // For a conda environment that has no Python, it names conda itself.
    return /(^|[\\/])py[^\\/]*$/i.test(program) ? program : undefined;
  },
  onDidChange: (listener) => api.onDidChangeEnvironment(listener),
});

/** `api` is what the extension's activation gave, which is nothing if a setting has switched it off. */
export function selectionOf(extension: string, api: unknown): Selection | undefined {
  if (!api) return undefined;
  return extension === PYTHON ? fromPython(api as PythonApi) : fromEnvironments(api as EnvironmentsApi);
}

/**
 * The extensions in the order to ask them. Both may be active and disagree: the Run button follows Python
 * Environments only under `python.useEnvironmentsExtension`, and only the other knows a notebook's kernel.
 */
export function inOrderOfSay(usesEnvironments: boolean, path = ""): string[] {
  return usesEnvironments && !/\.ipynb$/i.test(path) ? [ENVIRONMENTS, PYTHON] : [PYTHON, ENVIRONMENTS];
}
