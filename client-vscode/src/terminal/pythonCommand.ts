/** Whether a command line runs a student's Python program. The output of no other command is read. */

const TOKEN = /&&|\|\||\d?>&\d|[;|&\n]|(?:"[^"]*"|'[^']*'|\\ |[^\s;|&"'])+/g;
const PYTHON = /^(?:pyw?|pythonw?[\d.]*t?|pypy[\d.]*)$/;
const SCRIPT = /\.pyw?$/i;
/** They start the rest of the line. */
const PREFIX = /^(?:(?:env|time|exec|winpty)|(?:uv|poetry|pipenv|pdm|hatch|pixi|conda|mamba) run)$/;
const PREFIX_OPTION_WITH_VALUE = /^(?:-[np]|--(?:name|prefix|python|with|project|group|extra|env-file))$/;
const CHANGES_FOLDER = /^(?:cd|chdir|pushd|set-location)$/;
/** They print nothing of their own, and so may share a line with the program. */
const SILENT = /^(?:clear|cls|export|(?:source|\.|conda) .*activate\b.*|activate(?:\.ps1)?|\$env:.*|\w:)$/;
/** They only feed the program, or pass on what it prints. */
const PIPED = /^(?:echo|printf|yes|seq|cat|type|get-content|tee|head|tail)$/;
/** Run with `-m`, these are tools and not the student's program. */
const TOOLS = new Set(
  `pip pipx uv venv virtualenv ensurepip build twine poetry conda pytest unittest doctest coverage mypy pylint
  flake8 ruff black pdb code asyncio idlelib IPython jupyter notebook http json pydoc site timeit keyring`.split(
    /\s+/,
  ),
);

const unquoted = (word: string) => word.replace(/"([^"]*)"|'([^']*)'|\\( )/g, "$1$2$3");
const nameOf = (word = "") => word.replace(/^.*[\\/]|\.exe$/gi, "").toLowerCase();

/** Returns the pipelines, each as its commands' words. */
function pipelines(line: string): string[][][] {
  const found: string[][][] = [[[]]];
  for (const token of line.match(TOKEN) ?? []) {
    if (token === "|") found.at(-1)?.push([]);
    else if (/^(?:&&|\|\||[;&\n])$/.test(token)) found.push([[]]);
    else found.at(-1)?.at(-1)?.push(unquoted(token));
  }
  return found.filter(([first]) => first?.length);
}

function runsProgram([first, ...rest]: string[]): boolean {
  if (first === undefined) return false;
  const name = nameOf(first);
  if (/^\w+=/.test(first)) return runsProgram(rest);
  if (PREFIX.test(name)) return runsProgram(afterOptions(rest));
  if (PREFIX.test(`${name} ${rest[0] ?? ""}`)) return runsProgram(afterOptions(rest.slice(1)));
  if (name === "causeline") return rest[0] === "run";
  return PYTHON.test(name) ? isGivenProgram(rest) : SCRIPT.test(name);
}

function afterOptions(words: string[]): string[] {
  const [first = ""] = words;
  if (first === "-m") return ["python", ...words];
  return first.startsWith("-")
    ? afterOptions(words.slice(PREFIX_OPTION_WITH_VALUE.test(first) ? 2 : 1))
    : words;
}

/** Takes Python's own arguments. */
function isGivenProgram([first, ...rest]: string[]): boolean {
  if (first === undefined || /^(?:-|--version|--help|-[a-zA-Z]*[ichV])$|^\d?[<>]/.test(first)) return false;
  if (/^-[XW]$/.test(first)) return isGivenProgram(rest.slice(1));
  const option = /^-[bBdEIOPqsSuv]*m(.*)/.exec(first);
  if (!option) return first.startsWith("-") ? isGivenProgram(rest) : true;
  const [module = "", next] = option[1] ? [option[1], ...rest] : rest;
  return module === "causeline" ? next === "run" : module !== "" && !TOOLS.has(module.replace(/\..*/, ""));
}

/** Returns the folders that the line changes to before its program starts, or undefined if it is not to be read. */
export function pythonRun(line: string): { folders: string[] } | undefined {
  const folders: string[] = [];
  let hasProgram = false;
  for (const pipeline of pipelines(line)) {
    const [[first, ...rest] = []] = pipeline;
    const name = nameOf(first);
    const isPlain = pipeline.every((words) => runsProgram(words) || PIPED.test(nameOf(words[0])));
    if (isPlain && pipeline.some(runsProgram)) hasProgram = true;
    else if (CHANGES_FOLDER.test(name)) folders.push(...(hasProgram ? [] : rest.slice(-1)));
    else if (!SILENT.test(name) && !SILENT.test([name, ...rest].join(" "))) return undefined;
  }
  return hasProgram ? { folders } : undefined;
}
