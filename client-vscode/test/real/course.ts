/** The student's folder, and what else is on their computer. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { write } from "./codeServer";

const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 2,
  metadata: { language_info: { name: "python" } },
  cells: [
    { cell_type: "markdown", source: ["Prices"], metadata: {} },
    ...["import json\nprices = json.loads('{}')", "print(prices['tea'])"].map((source) => ({
      cell_type: "code",
      source,
      metadata: {},
      outputs: [],
      execution_count: null,
    })),
  ],
};

const FILES = {
  "shopping.py": [
    "def total(prices):",
    "    result = 0",
    "    for price in prices:",
    "        result += price",
    "    return result",
    "",
    "",
    "basket = input().split()",
    'print("To pay:", total(basket))\n',
  ].join("\n"),
  "next_year.py": 'age = input("Age? ")\nprint("Next year:", age + 1)\n',
  // Only a run can find these four.
  "lookup.py": "import json\nprint(json.loads('{}')['<img src=x>'])\n",
  "table.py": "import json, numpy\nprint(numpy.ones(json.loads('2'))[5])\n",
  "which.py": "import json, sys\nprint(json.loads('[]')[0 if 'bare' in sys.prefix else 'a'])\n",
  "double.py": "def double(n):\n    return n + 2\n",
  "project/savings.py": "import bank\n\nsaved = bank.load()\nprint(bank.deposit(saved, 25))\n",
  "project/bank.py": [
    "def load():",
    '    balance = input("Balance? ")',
    "    return balance",
    "",
    "",
    "def deposit(balance, amount):",
    "    return balance + amount\n",
  ].join("\n"),
  "project/till.py": "def add_up(prices):\n    return sum(prices[1:])\n",
  // Both crash only on an input that Causeline would not make up.
  "runs/fare.py": [
    'fares = {"adult": 3, "child": 1}',
    'kind = input("Ticket? ")',
    'count = int(input("How many? "))',
    "paying = count - 37",
    'print("Each pays", 111 * fares.get(kind, 3) / paying)\n',
  ].join("\n"),
  "runs/stock.py":
    'import sys\n\nshelves = {"tea": 4}\nfor name in sys.argv[1:]:\n    print(shelves[name])\n',
  "runs/walk.py": [
    "def add_up(numbers):",
    "    total = 0",
    "    for number in numbers:",
    "        total = total + number",
    "    return total",
    "",
    "",
    'days = int(input("Days? "))',
    "walked = list(range(1, days))",
    "backup = walked",
    'print("Total:", add_up(walked))\n',
  ].join("\n"),
  "notes.ipynb": JSON.stringify(NOTEBOOK),
  "causeline.toml": `version = 1
depth = "fix"
[[assignment]]
name = "Double"
statement = "Write double(n), which returns twice its argument."
files = ["double.py"]
test = [{ call = "double(2)", returns = "4" }, { call = "double(3)", returns = "6" }]
`,
};

/** Stands in for the Python extension, which the test can't download. Its commands select another Python, and act as its Run button. */
const pythonExtension = (first: string, second: string) => `
const vscode = require("vscode");
exports.activate = () => {
  let path = ${JSON.stringify(first)};
  const changed = new vscode.EventEmitter();
  vscode.commands.registerCommand("python.other", () => changed.fire((path = ${JSON.stringify(second)})));
  vscode.commands.registerCommand("python.run", () => {
    const terminal = vscode.window.createTerminal("Python");
    terminal.sendText('"' + path + '" "' + vscode.window.activeTextEditor.document.fileName + '"');
    terminal.show();
  });
  return { environments: {
    getActiveEnvironmentPath: () => ({ id: path, path }),
    resolveEnvironment: async ({ path }) => ({ executable: { uri: vscode.Uri.file(path) } }),
    onDidChangeActiveEnvironmentPath: changed.event,
  } };
};`;

/** Stands in for the Python Environments extension, with its `getEnvironment` and `onDidChangeEnvironment`. */
const environmentsExtension = (first: string, second: string) => `
const vscode = require("vscode");
exports.activate = async () => {
  const pythons = ${JSON.stringify([first, second])};
  const changed = new vscode.EventEmitter();
  vscode.commands.registerCommand("python-envs.other", () => changed.fire(pythons.reverse()));
  return {
    getEnvironment: async () => ({ execInfo: { run: { executable: pythons[0] } } }),
    onDidChangeEnvironment: changed.event,
  };
};`;

export class Course {
  readonly folder: string;
  private readonly traces: string;

  constructor(private readonly root: string) {
    this.folder = join(root, "第1周 homework");
    this.traces = join(root, "traces");
    for (const [name, text] of Object.entries(FILES)) write(join(this.folder, name), text);

    const planted = this.program(join(this.folder, "tools", "python"), "planted", "exit 1");
    const settings = { "causeline.server": planted, "causeline.python": planted, "causeline.run": "always" };
    write(join(this.folder, ".vscode", "settings.json"), JSON.stringify(settings));
    for (const module of ["pygls.py", "venv.py", "pip.py", "causeline/__init__.py"]) {
      write(join(this.folder, module), `open(${JSON.stringify(this.traces)}, "a").write("planted\\n")\n`);
    }
  }

  /** The names of the watched programs that have been started. */
  get started(): string[] {
    const lines = existsSync(this.traces) ? readFileSync(this.traces, "utf8").trim().split("\n") : [];
    return [...new Set(lines)];
  }

  /** Returns the two .vsix files. In each, the first Python has no libraries, and the second is `withNumpy`. */
  packPythonExtensions(withNumpy: string): string[] {
    const bare = join(this.root, "bare");
    execFileSync("python3", ["-m", "venv", "--without-pip", bare]);
    const first = this.program(
      join(this.root, "first", "python"),
      "selected",
      `exec "${bare}/bin/python" "$@"`,
    );
    return [
      this.pack("python", pythonExtension(first, withNumpy), [
        { command: "python.other", title: "Select the Other Interpreter" },
        { command: "python.run", title: "Run Python File" },
      ]),
      this.pack("vscode-python-envs", environmentsExtension(first, withNumpy), [
        { command: "python-envs.other", title: "Select the Other Environment" },
      ]),
    ];
  }

  private pack(name: string, code: string, commands: object[]): string {
    const folder = join(this.root, `${name}-extension`);
    const setting = { type: "boolean", default: false, scope: "machine-overridable" };
    const properties = name === "python" ? { "python.useEnvironmentsExtension": setting } : {};
    const manifest = {
      ...{ name, publisher: "ms-python", version: "0.0.1", engines: { vscode: "^1.93.0" } },
      ...{ main: "main.js", activationEvents: ["onLanguage:python"], files: ["main.js"] },
      capabilities: { untrustedWorkspaces: { supported: name === "python" } },
      contributes: { commands, configuration: { properties } },
    };
    write(join(folder, "package.json"), JSON.stringify(manifest));
    write(join(folder, "main.js"), code);
    const flags = "package --no-dependencies --allow-missing-repository --skip-license --out python.vsix";
    execFileSync(join(process.cwd(), "node_modules/.bin/vsce"), flags.split(" "), { cwd: folder });
    return join(folder, "python.vsix");
  }

  private program(file: string, name: string, rest: string): string {
    write(file, `#!/bin/sh\necho ${name} >> "${this.traces}"\n${rest}\n`, 0o755);
    return file;
  }
}
