import type { FailureKind } from "../install/failure";

const failures: Record<FailureKind, (subject: string) => string> = {
  noPython: () => "Causeline can't find Python on this computer. Install Python 3.13, then try again.",
  tooOld: (version) =>
    `Causeline needs Python 3.11 or newer, but found only ${version}. Install Python 3.13 beside it, then try again.`,
  noVenv: (version) =>
    `Causeline can't be set up, because a part of Python is missing. Install the system package python${version}-venv, then try again.`,
  noNetwork: () =>
    "Causeline couldn't download what it needs. Check your internet connection, then try again. In a lab without internet, ask your teacher for the folder of wheels.",
  noWheels: (version) =>
    `Causeline's libraries aren't available for Python ${version} on this computer. Install the 64-bit Python 3.13 beside it, then try again.`,
  wheelsFolderMissing: (folder) =>
    `Causeline can't find the folder ${folder}. Correct or empty the setting causeline.wheels.`,
  wheelsFolderIncomplete: (folder) =>
    `The folder ${folder} lacks a library that Causeline needs. Show your teacher the log, or empty the setting causeline.wheels to download it.`,
  diskFull: () => "The disk is too full to set up Causeline. Free about 300 MB, then try again.",
  installFailed: () =>
    "Causeline couldn't be set up. Try again, and if it still fails, show your teacher the log.",
  serverMissing: (program) =>
    `Causeline can't find ${program}. Put the full path in the setting causeline.server, or empty it.`,
  crashed: () =>
    "Causeline has stopped working, through no fault of your program. Try again, and reinstall it if this keeps happening.",
};

export const en = {
  consent:
    "Causeline explains the errors in your Python programs. Set it up now? It downloads about 60 MB into a folder of its own, and leaves your Python as it is.",
  consentOffline:
    "Causeline explains the errors in your Python programs. Set it up now? It installs into a folder of its own, and leaves your Python as it is.",
  install: "Set up",
  notNow: "Not now",
  installing: "Setting up Causeline",
  updating: "Updating Causeline",
  downloading: (name: string) => `fetching ${name}…`,
  unpacking: "almost done…",
  failures,
  buttons: {
    getPython: "Get Python",
    tryAgain: "Try again",
    reinstall: "Reinstall",
    openSettings: "Open settings",
    showLog: "Show log",
  },

  states: {
    starting: "Causeline: starting",
    installing: "Causeline: setting up",
    absent: "Causeline isn't set up",
    failed: "Causeline isn't running",
    running: "Causeline: checking",
  },
  start: "Start Causeline",
  clickToStart: "Click to start Causeline.",
  clickToExplain: "Click for the explanation.",
  noError: "No errors found",
  noErrorSoFar: "No errors found so far",
  noSyntaxError: "No syntax errors",
  label: (label: string) => ({ LogicError: "Logic error", OtherError: "Error" })[label] ?? label,
  likely: (label: string) => `${label} (likely)`,
  possible: (label: string) => `${label} (possible)`,
  tests: (passed: number, total: number) => `${passed}/${total} tests passed`,
  testsSkipped: (count: number) => `${count} skipped`,
  testsTitle: "Tests",
  testNumber: (number: string) => `Test ${number}`,
  passedTests: (count: number) => `${count} tests passed`,
  verdicts: { passed: "Passed", failed: "Failed", skipped: "Skipped", "not-run": "Not run" },
  notRun: {
    untrusted: "Not run: Restricted Mode",
    off: "Not run: switched off",
    exam: "Exam mode: syntax only",
    restricted: "Not run: not allowed here",
    notebook: "Not run yet",
    uses: (library: string) => `Not run: uses ${library}`,
    missing: (library: string) => `Not run: ${library} isn't installed`,
    window: "Not run: opens a window",
    partly: "Only partly run",
    stopped: "Not run to the end",
    unwritten: (name: string) => `${name} isn't written yet`,
    other: "Not run",
  },
  untrusted:
    "This folder is in Restricted Mode, so Causeline reads your code but doesn't run it. It finds more errors once you trust the folder.",
  switchedOff:
    "Running programs is switched off by the setting causeline.run, so some errors can't be found.",
  usesLibrary: (library: string) =>
    `This program uses ${library}, so Causeline runs it only when you ask. Running it can find more errors.`,
  notebookWaits: "Causeline runs a notebook only when you ask.",
  offers: { trust: "Trust this folder…", settings: "Open settings", run: "Run it once" },
  checked: "Causeline: checked",

  openPythonFile: "Open a Python file, and Causeline will check it.",
  notReady: "Causeline isn't ready yet. The bar at the bottom of the window shows how far it is.",
  couldNotCheck: 'Causeline could not check this file. The command "Causeline: Show the Log" tells why.',
  noCause: "Causeline has found no error in this file, so there is no cause to go to.",
  noMoreHints: "There are no more hints for this file.",

  causeMark: (where: string) => `← causes the error ${where}`,
  guessMark: (where: string) => `← may cause the error ${where}`,
  onLine: (line: number) => `on line ${line}`,
  inCell: (cell: number) => `in cell ${cell}`,
  line: (line: number, cell?: number) => (cell ? `Cell ${cell}, line ${line}` : `Line ${line}`),
  inFile: (name: string) => `in ${name}`,
  lineInFile: (name: string, line: number, cell?: number) =>
    `${name}, ${cell ? `cell ${cell}, ` : ""}line ${line}`,
  foundFrom: (name: string) => `found by checking ${name}`,
  fileIsGone: "That file can't be opened. It may have been moved or deleted.",
  roles: {
    cause: "Cause",
    guess: "Possible cause",
    leads: "Starts here",
    step: "Then",
    effect: "Goes wrong here",
    both: "Look here",
  },
  meaning: "What this kind of error means",
  pythonSays: "Python's own message",
  instructorHint: "Your instructor's hint",
  nextHint: "Show the next hint",
  runChecks: "Run the checks",
  checking: "Checking…",
  noErrorDetail: "That doesn't prove the program right, so try it with some inputs.",
  ai: {
    title: "Second opinion from an AI",
    ask: "Ask the AI",
    asking: "Waiting for the AI…",
    cancel: "Cancel",
    key: (host: string) =>
      `Your key for ${host}. It is sent nowhere else. Leave this empty to delete the saved key.`,
    addressFirst:
      "First put the AI's address in the setting causeline.llmUrl. A key is saved for one address.",
  },
  ownInput: "Try an input of your own",
  ownInputHelp: "Write one line for each input() in your program.",
  runOwnInput: "Run with this input",
  printed: "Your program printed",
  printedNothing: "Your program printed nothing.",
  drawing: {
    whole: "What your program drew",
    soFar: "What your program drew so far",
    cut: "The rest of the drawing is left out.",
  },
  outputCut: "The rest of the output is left out.",
  finished: "It ran to the end without an error.",
  mendSyntaxFirst: "Python can't read the program yet, so it wasn't run. Fix the error above first.",
};
