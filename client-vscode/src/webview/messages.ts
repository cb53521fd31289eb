/** What the extension and the panel's page tell each other. */
import type { Playback } from "../protocol";

/** A part of the page to bring into view. */
export type Spot = "top" | "hint" | "tests" | "input" | "result";

export type ToPanel =
  | {
      kind: "show";
      file: string;
      answer: string;
      result: string;
      canTry: boolean;
      /** What was typed in a terminal, and when. */
      fromTerminal?: { stdin: string; readAt: number };
      /** Undefined unless a run is being stepped through. */
      steps?: { isOld: boolean };
    }
  | { kind: "play"; playback: Playback; index: number }
  | { kind: "reveal"; spot: Spot }
  | { kind: "askExpected"; printed: string }
  | { kind: "expected"; action: string; problem: string }
  /** Acts as a click on that button. */
  | { kind: "press"; action: string };

/** The text of each box. */
export interface Fields {
  stdin: string;
  stdout: string;
  call: string;
  returns: string;
}

export interface FromPanel extends Partial<Fields> {
  action: string;
  about?: string;
  uri?: string;
  cell?: string;
  line?: string;
  column?: string;
}
