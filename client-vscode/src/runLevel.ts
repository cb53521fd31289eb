const LEVELS = ["never", "safe", "always"] as const;
export type RunLevel = (typeof LEVELS)[number];

/** A workspace may lower the user's level, and never raise it. A misspelt level runs nothing. */
export function runLevel(user: unknown, ...workspace: unknown[]): RunLevel {
  const chosen = [user ?? "safe", ...workspace.filter((level) => level !== undefined)];
  return LEVELS[Math.min(...chosen.map((level) => LEVELS.findIndex((known) => known === level)))] ?? "never";
}
