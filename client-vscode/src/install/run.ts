/** Runs a program without a shell, so that no path needs quoting. */
import { spawn } from "node:child_process";

import { cleanEnvironment, type System } from "./system";

export interface Finished {
  ok: boolean;
  output: string;
}

export interface RunOptions {
  signal?: AbortSignal;
  seconds?: number;
  onOutput?: (text: string) => void;
}

export type Run = (program: string, args: string[], options?: RunOptions) => Promise<Finished>;

/** `folder` is the working directory, which must lie outside the workspace. */
export function runner(system: System, folder: string, log: (line: string) => void): Run {
  return (program, args, { signal, seconds, onOutput } = {}) =>
    new Promise((resolve) => {
      log(`> ${[program, ...args].join(" ")}`);
      let output = "";
      const hear = (text: string) => {
        output += text;
        log(text.trimEnd());
        onOutput?.(text);
      };
      const fail = (error: unknown) => {
        hear(String(error));
        resolve({ ok: false, output });
      };
      try {
        const child = spawn(program, args, {
          cwd: folder,
          env: cleanEnvironment(system),
          stdio: ["ignore", "pipe", "pipe"],
          windowsHide: true,
          timeout: seconds && seconds * 1000,
          signal,
        });
        for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", hear);
        child.on("error", fail).on("close", (code) => resolve({ ok: code === 0, output }));
      } catch (error) {
        fail(error);
      }
    });
}
