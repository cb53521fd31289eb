/** What the server adds to LSP. docs/language-server.md describes each field. */

export type ServerState = "starting" | "installing" | "absent" | "failed" | "running";

/** Lines and columns count from 1, and columns count code points. */
export interface Place {
  /** In a notebook, whose lines count from the top of each cell. */
  cell?: number;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  /** The real place, if that is in another file. This one then only leads there. */
  inside?: OtherPlace;
}

export interface OtherPlace extends Place {
  /** Of the file, or of a notebook's cell. */
  uri: string;
  name: string;
  /** The text of the place's first line. */
  code: string;
}

export type Sentence = { text: string; isCode: boolean }[];

export interface Finding {
  label: string;
  certainty: "proven" | "likely" | "possible";
  cause: Place;
  effect: Place;
  calls: Place[];
  steps: { place: Place }[];
  exception: string | null;
  /** Plain text, which may have several lines. */
  instructor_hint?: string | null;
  /** The file whose check found it, if that is another. */
  origin?: { uri: string; name: string };
  explanation: {
    headline: Sentence;
    steps: Sentence[];
    story: Sentence[];
    nextStep: Sentence | null;
    meaning: Sentence;
    isCauseAGuess: boolean;
  };
}

/** `points` are an x and a y in turn, with y upwards. `size` is a stroke's width, or a text's size in points. */
export interface Figure {
  kind: "line" | "polygon" | "text";
  points: number[];
  stroke: string | null;
  fill: string | null;
  size: number;
  text: string;
  align: "left" | "center" | "right";
}

export interface Drawing {
  background: string;
  figures: Figure[];
  isCut: boolean;
}

export interface TestResult {
  name: string;
  verdict: "passed" | "failed" | "skipped" | "not-run";
  place: Place | null;
  explanation: Sentence[];
}

export interface RunSummary {
  status: string;
  message: string;
  subject: string | null;
  /** Null if any tests are the student's own. */
  assignment?: string | null;
  testsPassed: number;
  testsTotal: number;
  /** Whether every test, or without tests every line, was run. An older server leaves it out. */
  complete?: boolean;
  /** What a turtle program had drawn when its run ended. */
  drawing?: Drawing | null;
  tests?: TestResult[];
}

/** All of its text is the server's, and an error's explanation is an LLM's. */
export interface SecondOpinion {
  state: "idle" | "asking" | "answered" | "failed";
  url?: string;
  remarks: string[];
  errors: { title: string; cause: Place; effect: Place; explanation: Sentence }[];
}

export interface Classification {
  uri: string;
  version: number;
  cells?: { cell: number; uri: string; version: number }[];
  label: string;
  findings: Finding[];
  foundElsewhere?: Finding[];
  run: RunSummary | null;
  hasNextHint: boolean;
  /** Null unless an LLM is set up, and the course allows it. */
  llm?: SecondOpinion | null;
}

/** `output` is null if the program wasn't run. */
export interface InputResult extends Classification {
  output: string | null;
  isOutputCut: boolean;
  finished: boolean;
}

export const CLASSIFICATION = "causeline/classification";

export interface Commands {
  "causeline.run": Classification;
  "causeline.runWithLibraries": Classification;
  "causeline.nextHint": Classification;
  "causeline.answerRequests": Classification;
  "causeline.askLlm": Classification;
  "causeline.cancelLlm": Classification;
  "causeline.tryInput": InputResult;
}
