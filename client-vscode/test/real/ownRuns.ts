/** The student's own runs: a crash in the terminal, "I expected…", stepping, and a reload. */
import assert from "node:assert/strict";

import { type Student, until } from "./student";

/** The panel must be closed. */
export async function explainTerminalCrash(student: Student): Promise<void> {
  const { panel } = student;
  await student.open("fare.py");
  await student.status("No errors found").waitFor();
  await student.command("Run Python File");
  await student.typeInTerminal("child", "Ticket?");
  await student.typeInTerminal("37", "How many?");

  await student.status("ZeroDivisionError").waitFor();
  await student.seesCauseNote("paying = count - 37");
  await student.answer("fare.py stopped with ZeroDivisionError", "Explain");
  await panel.getByRole("button", { name: /^Cause Line 4/ }).waitFor();
  await panel.locator("article code", { hasText: /child.*37/ }).waitFor();
  assert.equal(await panel.locator("#stdin").inputValue(), "child\n37");
  await student.screenshot("terminal-crash");
}

/** With the panel in sight, this takes no click. */
export async function explainModulesCrash(student: Student): Promise<void> {
  const { panel } = student;
  await student.typeInTerminal("cd runs");
  await student.typeInTerminal("python3 -m stock tea milk");
  await student.tab("stock.py").waitFor();
  await panel.locator("article h2", { hasText: "'milk'" }).waitFor();
  await panel.locator("#result code", { hasText: "tea milk" }).waitFor();
  await student.button("Dismiss this run").first().click();
  await student.squiggles.waitFor({ state: "detached" });
}

/** The terminal must be in the folder `runs`. */
export async function sayWhatWasExpected(student: Student): Promise<void> {
  const { panel } = student;
  await student.openFirst("walk.py");
  await panel.locator("h1", { hasText: "walk.py" }).waitFor();
  await student.typeInTerminal("python3 walk.py");
  await student.typeInTerminal("4", "Days?");
  await student.status("I expected…").click();
  await panel.locator("#result pre", { hasText: /Days\? 4\W+Total: 6/ }).waitFor();
  await panel.locator("#stdout").waitFor();
  assert.equal(await panel.locator("#stdout").inputValue(), "Total: 6");
  await panel.locator("#stdout").fill("Total: 10");
  await student.screenshot("expected");
  await student.button("Keep as my test").first().click();

  await student.status("Logic error · 0/1 tests passed").waitFor();
  await panel
    .getByRole("button", { name: /Line 9 walked = / })
    .first()
    .waitFor();
  await student.seesCauseNote("walked = list");
  await student.command("Terminal: Kill All Terminals");
  await student.screenshot("expected-cause");
}

export async function stepBackToTheCause(student: Student): Promise<void> {
  const { page, panel } = student;
  const player = panel.locator("#player");
  const [count, atCause] = [player.locator("#count"), player.getByText("is the cause")];
  const next = (line: number) =>
    player.locator(".next-line .where", { hasText: new RegExp(`Line ${line}$`) });
  await panel.locator("article").getByRole("button", { name: "Step through" }).click();
  await atCause.waitFor();
  await next(9).waitFor();

  await student.button("Last").click();
  await player.locator("#output", { hasText: /Days\? 4\W+Total: 6/ }).waitFor();
  await player.locator("#slider").fill("8");
  await next(3).waitFor();
  await player.locator(".frame.running", { hasText: "add_up()" }).waitFor();
  await player.locator("tr.changed", { hasText: /total\s*1 was 0/ }).waitFor();
  await player.locator(".badge", { hasText: "same list as" }).first().waitFor();
  await student.screenshot("steps-middle");

  for (let step = 9; step > 3; step--) {
    await player.press("ArrowLeft");
    await count.getByText(`Step ${step - 1} of`).waitFor();
  }
  await atCause.waitFor();
  await until("the editor highlights the cause's line", () =>
    page.evaluate(() => {
      const line = [...document.querySelectorAll(".view-line")].find((each) =>
        /^walked/.test(each.textContent),
      );
      return [...document.querySelectorAll(".view-overlays .cdr")].some(
        (mark) =>
          mark.getBoundingClientRect().top === line?.getBoundingClientRect().top &&
          getComputedStyle(mark).borderTopWidth === "1px",
      );
    }),
  );
  await student.button("Forward ›").click();
  await player.locator("tr.changed", { hasText: "walked" }).waitFor();
  await player.press("Escape");
  await panel.locator("article").waitFor();
}

export async function reload(student: Student): Promise<void> {
  const { page, panel } = student;
  await student.reload();
  await panel.locator("h1", { hasText: "walk.py" }).waitFor();
  await panel.locator("#tests .failed", { hasText: "Total: 10" }).waitFor();

  // A file opens where the keyboard is, unless that group is locked.
  await panel.locator("h1").click();
  await page.locator(".editor-group-container.active.locked").waitFor();
  await student.open("stock.py");
  await panel.locator("h1", { hasText: "stock.py" }).waitFor();
  assert.equal(await page.locator(".editor-group-container").count(), 2);
  await student.open("walk.py");
}

export async function mendAndRemoveTheTest(student: Student): Promise<void> {
  const { page, panel } = student;
  await panel
    .getByRole("button", { name: /Line 9 walked = / })
    .first()
    .click();
  await student.status("Ln 9,").waitFor();
  for (const key of ["End", "ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await page.keyboard.insertText(" + 1");
  await student.status("No errors found · 1/1 tests passed").waitFor();
  await student.command("File: Save All");
  await panel.locator("#tests .passed").getByRole("button", { name: "Remove" }).click();
  await panel.locator("#tests").waitFor({ state: "detached" });
}
