/** Real VS Code: code-server on the loopback address, with a profile of its own. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const QUIET_EDITOR = {
  "workbench.startupEditor": "none",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "workbench.colorTheme": "Light Modern",
  "workbench.reduceMotion": "on",
  "security.workspace.trust.startupPrompt": "never",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.scrollBeyondLastLine": false,
  "editor.fontSize": 13,
  "extensions.ignoreRecommendations": true,
  "extensions.autoCheckUpdates": false,
  "remote.autoForwardPorts": false,
  // Without a GPU the terminal's text is in the page, where the test can read it.
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.defaultProfile.linux": "bash",
  "terminal.integrated.enablePersistentSessions": false,
  "terminal.integrated.initialHint": false,
  "terminal.integrated.stickyScroll.enabled": false,
  // On a slow line VS Code shows keys before the shell has them.
  "terminal.integrated.localEchoEnabled": "off",
};

export function write(file: string, text: string, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, text, { mode });
  renameSync(`${file}.new`, file);
}

export function printLog(root: string): void {
  const files = readdirSync(root, { recursive: true, encoding: "utf8" });
  for (const file of files.filter((name) => name.endsWith("Causeline.log"))) {
    console.log(readFileSync(join(root, file), "utf8").slice(-6000));
  }
}

export class CodeServer {
  /** The extension's own folder. */
  readonly storage: string;
  private readonly settings: Record<string, unknown> = {};
  private readonly node: string;
  private readonly args: string[];
  private readonly env: NodeJS.ProcessEnv;

  /** `prefix` is the conda environment. Its `code-server` script would split paths at spaces. */
  constructor(
    prefix: string,
    private readonly profile: string,
  ) {
    this.storage = join(profile, "User", "globalStorage", "causeline.causeline");
    this.node = join(prefix, "bin", "node");
    this.args = [
      join(prefix, "share/code-server/out/node/entry.js"),
      ...["--config", join(profile, "config.yaml"), "--user-data-dir", profile],
      ...["--extensions-dir", join(profile, "extensions")],
    ];
    this.env = {
      ...process.env,
      EXTENSIONS_GALLERY: "{}",
      XDG_DATA_HOME: join(profile, "data"),
      CAUSELINE_LLM_STORE: join(profile, "llm"),
    };
    write(join(profile, "User", "settings.json"), JSON.stringify(QUIET_EDITOR));
    this.configure({});
  }

  install(vsix: string): void {
    execFileSync(this.node, [...this.args, "--install-extension", vsix], { env: this.env });
  }

  /** The user's own settings. In a browser, those that name a path are kept in this file. */
  configure(changes: Record<string, unknown>): void {
    write(
      join(this.profile, "Machine", "settings.json"),
      JSON.stringify(Object.assign(this.settings, changes)),
    );
  }

  async start(): Promise<{ address: string; stop: () => Promise<unknown> }> {
    const flags =
      "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";
    const child = spawn(this.node, [...this.args, ...flags.split(" ")], { env: this.env, detached: true });
    const exited = once(child, "exit");
    let output = "";
    const address = await new Promise<string>((resolve, reject) => {
      const hear = (text: string) => {
        const found = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec((output += text))?.[1];
        if (found) resolve(found);
      };
      for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", hear);
      exited.then(() => reject(new Error(`code-server stopped:\n${output}`)), reject);
    });
    const stop = () => {
      // The whole group, which holds the extension host and the language server.
      if (child.pid) process.kill(-child.pid, "SIGKILL");
      return exited;
    };
    return { address, stop };
  }
}
