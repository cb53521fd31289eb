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
  /** The label, or for an OtherError the exception's own name. */
  name?: string;
  isOutOfDate?: boolean;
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
    /** The sentences that the last hint added. */
    asked?: Sentence[];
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
  /** The key of the student's example that it is. */
  example?: string | null;
}

/** What a test does. */
export interface TestPlan {
  stdin?: string;
  arguments?: string[];
  stdout?: string | null;
  call?: string | null;
  returns?: string | null;
  code?: string | null;
  raises?: string | null;
}

export interface Example extends Omit<TestPlan, "code" | "raises"> {
  key: string;
}

export interface RunSummary {
  status: string;
  message: string;
  /** The message in parts. */
  explanation?: Sentence;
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
  assignment?: { name: string; statement: string | null; tests: (TestPlan & { name: string })[] } | null;
  examples?: Example[];
  ownRun?: { stdin: string; arguments: string[]; hasFailed: boolean } | null;
  /** Null unless an LLM is set up, and the course allows it. */
  llm?: SecondOpinion | null;
}

export interface ConsolePiece {
  kind: "output" | "error" | "typed";
  text: string;
}

/** `output` is null if the program wasn't run. */
export interface InputResult extends Classification {
  output: string | null;
  console: ConsolePiece[];
  isOutputCut: boolean;
  finished: boolean;
}

export interface TerminalRun {
  command: string;
  output: string;
  folder: string | null;
  exitCode: number | null;
}

/** A test's index, a finding's, the own run, or null for the run most worth seeing. */
export type RunChoice = number | { finding: number } | "run" | null;

/** A text to show, or the number of an object. */
export type Value = string | number;

export interface Call {
  name: string;
  /** -1 for a file's own variables. */
  number: number;
  file: number;
  line: number;
  variables: [string, Value][];
}

/** One of the program's objects. */
export interface Thing {
  number: number;
  kind: string;
  items: [string, Value][];
  more: number;
  text: string;
}

export interface Step {
  number: number;
  event: "line" | "return" | "raise" | "end";
  file: number;
  line: number;
  calls: number[];
  hiddenCalls: number;
  objects: number[];
  output: number;
  returned: Value | null;
  raised: string | null;
}

export interface Playback {
  files: { uri: string; name: string; lines: string[] }[];
  total: number;
  start: number;
  isAtCause: boolean;
  ending: "finished" | "crashed" | "out-of-time" | "out-of-memory" | "too-much-output" | "blocked";
  exception: string | null;
  call: string | null;
  isGuessed: boolean;
  /** The student's own run crashed in a way that no replay does. */
  isUnlikeOwnRun?: boolean;
  console: ConsolePiece[];
  isOutputCut: boolean;
  calls: Call[];
  objects: Thing[];
  steps: Step[];
}

export const CLASSIFICATION = "causeline/classification";
export const STOPPED_TYPING = "causeline/stoppedTyping";

export interface Commands {
  "causeline.run": Classification;
  "causeline.runWithLibraries": Classification;
  "causeline.nextHint": Classification;
  "causeline.answerRequests": Classification;
  "causeline.askLlm": Classification;
  "causeline.cancelLlm": Classification;
  "causeline.tryInput": InputResult;
  "causeline.programOfRun": { uri: string; hasCrashed: boolean };
  "causeline.explainRun": Classification;
  "causeline.expect": Classification;
  "causeline.forget": Classification;
  "causeline.stepThrough": Playback;
}
