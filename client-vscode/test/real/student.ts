/** What a student does and sees in the window. Everything waits for a condition, never for a time. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { type Browser, chromium, type Page } from "playwright-core";

const PATIENCE_MS = Number(process.env.PATIENCE_SECONDS ?? 600) * 1000;

export function openBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  const end = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    if (Date.now() > end) throw new Error(`Waited in vain until ${what}.`);
    await setTimeout(250);
  }
}

export class Student {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
  }

  get panel() {
    return this.page.frameLocator("iframe.webview[src*='causeline']").frameLocator("#active-frame");
  }

  get squiggles() {
    return this.page.locator(".editor-instance .squiggly-error");
  }

  get errorMessages() {
    return this.page.locator(".notification-list-item:visible:has(.codicon-error)", {
      hasText: /causeline/i,
    });
  }

  /** The tab in front, if it is this file's. */
  tab(file: string) {
    return this.page.locator(".editor-group-container.active .tab.active", { hasText: file });
  }

  status(text: string | RegExp) {
    return this.page.locator(".statusbar-item", { hasText: text }).first();
  }

  /** One of the panel's. */
  button(name: string) {
    return this.panel.getByRole("button", { name, exact: true });
  }

  /** Types a line once the terminal's last line ends in `prompt`, or else in the shell's. */
  async typeInTerminal(line: string, prompt?: string): Promise<void> {
    const terminal = this.page.locator(".terminal-wrapper.active .xterm").first();
    const lastLine = async () =>
      (await terminal.locator(".xterm-rows").innerText()).trim().split("\n").at(-1) ?? "";
    await until(`the terminal asks for "${line}"`, async () =>
      prompt ? (await lastLine()).endsWith(prompt) : /[$#]$/.test(await lastLine()),
    );
    const keyboard = terminal.locator("textarea");
    await keyboard.pressSequentially(line);
    await until("the terminal shows it", async () => !/[$#?]$/.test(await lastLine()));
    await keyboard.press("Enter");
  }

  /** Waits for the amber note at the end of the line with this code. */
  seesCauseNote(code: string): Promise<void> {
    return until(`"${code}" is noted as the cause`, () =>
      this.page.evaluate(
        (wanted) =>
          [...document.querySelectorAll(".view-line")]
            .filter((line) => line.textContent.replace(/\s/g, " ").includes(wanted))
            .flatMap((line) => [...line.querySelectorAll("span")])
            .some((span) => getComputedStyle(span, "::after").content.includes("← cause")),
        code,
      ),
    );
  }

  /** VS Code's own command saves the layout first, which the browser's reload doesn't wait for. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  /** Asks again and again, since a toast hides by itself, whereas the list of notifications stays. */
  async notification(text: string | RegExp) {
    const row = this.page.locator(".notification-list-item:visible", { hasText: text }).first();
    await until(`a notification says ${String(text)}`, async () => {
      if (await row.isVisible()) return true;
      const isUnread = await this.page.locator("#status\\.notifications .codicon-bell-dot").isVisible();
      const isBusy = await this.page.locator(".notification-list-item:visible").count();
      if (isUnread && !isBusy) await this.page.locator("#status\\.notifications").click();
      return false;
    });
    return row;
  }

  async answer(text: string | RegExp, button: string): Promise<void> {
    await (await this.notification(text)).getByRole("button", { name: button, exact: true }).click();
  }

  async open(file: string): Promise<void> {
    await this.pick("", file);
    await this.tab(file).waitFor();
  }

  /** Waits until one group is left, in which the next file can open. */
  async closeAll(): Promise<void> {
    // Another command's name starts in the same way.
    await this.pick(">", "View: Close All Editors", /^View: Close All Editors(?! in)/);
    const groups = this.page.locator(".editor-group-container");
    await until("one empty group is left", async () => (await groups.count()) === 1);
    await this.page.locator(".editor-group-container.empty:not(.locked)").waitFor();
  }

  /** In the first group, whatever has the focus. */
  async openFirst(file: string): Promise<void> {
    await this.command("View: Focus First Editor Group");
    await this.open(file);
  }

  command(title: string): Promise<void> {
    return this.pick(">", title);
  }

  /** A quick pick closes when anything else takes the focus, so it may need opening again. */
  private async pick(prefix: string, text: string, label: string | RegExp = text): Promise<void> {
    const box = this.page.locator(".quick-input-widget input").first();
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    await until(`"${text}" is picked`, async () => {
      try {
        if (!(await box.isVisible())) await this.page.keyboard.press("F1");
        await box.fill(prefix + text, { timeout: 10_000 });
        // A click that waited for a slow reload would time out, and be made again.
        // eslint-disable-next-line @typescript-eslint/no-deprecated
        await row.click({ timeout: 10_000, noWaitAfter: true });
        return true;
      } catch {
        return false;
      }
    });
  }

  /** A hover is asked for only when the mouse comes to rest. */
  async hoverOverSquiggle(text: string) {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: text });
    await until("the hover shows", async () => {
      const box = await this.squiggles.first().boundingBox();
      await this.page.mouse.move(600, 5);
      if (box) await this.page.mouse.move(box.x + 8, box.y + box.height / 2, { steps: 4 });
      return hover.waitFor({ timeout: 5000 }).then(
        () => true,
        () => false,
      );
    });
    return hover;
  }

  async screenshot(name: string): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, `${name}.png`) });
  }
}
