const LEVELS = ["never", "safe", "always"] as const;
export type RunLevel = (typeof LEVELS)[number];

/** The server applies this last, so it can't raise a level from a settings file or a lab's policy either. */
export const workspaceLimit = (workspace: unknown): RunLevel | null =>
  workspace === undefined ? null : runLevel("always", workspace);

/** A workspace may lower the user's level, and never raise it. A misspelt level runs nothing. */
export function runLevel(user: unknown, ...workspace: unknown[]): RunLevel {
  const chosen = [user ?? "safe", ...workspace.filter((level) => level !== undefined)];
  return LEVELS[Math.min(...chosen.map((level) => LEVELS.findIndex((known) => known === level)))] ?? "never";
}
