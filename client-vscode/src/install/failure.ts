/** Why the server can't be had. Each kind has one message, with its own next step. */
export type FailureKind =
  | "noPython"
  | "tooOld"
  | "noVenv"
  | "noNetwork"
  | "noWheels"
  | "wheelsFolderMissing"
  | "wheelsFolderIncomplete"
  | "madeForAnother"
  | "diskFull"
  | "installFailed"
  | "serverMissing"
  | "crashed";

/** `subject` is the version or the path concerned. */
export class Failure extends Error {
  constructor(
    readonly kind: FailureKind,
    readonly subject = "",
  ) {
    super(`${kind} ${subject}`);
  }

  get dependsOnPython(): boolean {
    return ["noVenv", "noWheels", "wheelsFolderIncomplete", "madeForAnother", "installFailed"].includes(
      this.kind,
    );
  }
}

const NO_NETWORK =
  /connection broken|ConnectionError|ProxyError|SSLError|Could not fetch URL|timed out|HTTP error \d|incomplete-download/i;

/** Reads the output of `venv` or `pip`. */
export function failureIn(output: string, version: string, wheels: string): Failure {
  if (/No space left|not enough space|Errno 28|WinError 112|quota exceeded/i.test(output)) {
    return new Failure("diskFull");
  }
  if (/ensurepip is not|No module named '?(venv|ensurepip)/.test(output))
    return new Failure("noVenv", version);
  // Without a network, pip ends by saying that it found no distribution, so this comes before that.
  if (!wheels && NO_NETWORK.test(output)) return new Failure("noNetwork");
  if (/No matching distribution|ResolutionImpossible/.test(output)) {
    return wheels ? new Failure("wheelsFolderIncomplete", wheels) : new Failure("noWheels", version);
  }
  return new Failure("installFailed");
}
