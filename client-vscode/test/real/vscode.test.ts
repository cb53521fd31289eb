/** A student's first day with the packaged extension, in real VS Code. Each step builds on those before. */
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { CodeServer, printLog, write } from "./codeServer";
import { Course } from "./course";
import * as ownRuns from "./ownRuns";
import { followCauseIntoAnotherFile, listOwnTests } from "./projects";
import { askForSecondOpinion, standIn } from "./secondOpinion";
import { openBrowser, Student, until } from "./student";

test("the packaged extension in real VS Code", async (t) => {
  assert.ok(
    process.env.EDITORS,
    "Set EDITORS to a conda environment that has code-server, as .ci/extension does.",
  );
  const root = mkdtempSync(join(tmpdir(), "李 明 "));
  const cleanUps: (() => unknown)[] = [() => rmSync(root, { recursive: true, force: true, maxRetries: 5 })];
  t.after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  process.env.CAUSELINE_SETTINGS = join(root, "settings.toml");
  process.env.CAUSELINE_TRUST_STORE = join(root, "answers");
  const course = new Course(root);
  const vscode = new CodeServer(process.env.EDITORS, join(root, "profile"));
  const environment = join(vscode.storage, "env");
  const stamp = join(environment, "installed-wheel");
  vscode.install(resolve("causeline.vsix"));
  for (const vsix of course.packPythonExtensions(join(environment, "bin", "python"))) vscode.install(vsix);
  vscode.configure({ "causeline.wheels": join(root, "no wheels"), "causeline.depth": "explain" });
  const { address, stop } = await vscode.start();
  cleanUps.push(stop);
  const browser = await openBrowser();
  cleanUps.push(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const student = new Student(page);
  const { panel } = student;

  let hasFailed = false;
  const step = (name: string, work: () => Promise<void>) =>
    t.test(name, { skip: hasFailed }, () =>
      work().catch(async (error: unknown) => {
        hasFailed = true;
        await student.screenshot("failure");
        printLog(join(root, "profile", "logs"));
        throw error;
      }),
    );

  await step("nothing is installed without consent", async () => {
    await page.goto(`${address}/?folder=${encodeURIComponent(course.folder)}`);
    await page.getByRole("treeitem", { name: "next_year.py" }).click();
    await student.notification("Set it up now?");
    await student.screenshot("consent");
    await student.answer("Set it up now?", "Not now");
    await student.status("Causeline isn't set up").waitFor();
    assert.ok(!existsSync(environment));
  });

  await step("a failed install gets one message, and the next try installs", async () => {
    await student.status("Causeline isn't set up").click();
    await student.answer("Set it up now?", "Set up");
    await student.notification("can't find the folder");
    assert.equal(await student.errorMessages.count(), 1);
    await student.screenshot("failed-install");
    vscode.configure({ "causeline.wheels": "" });
    await student.answer("It downloads", "Set up");
    await student.notification("Setting up Causeline");
    await student.squiggles.first().waitFor();
    await student.status("TypeError").waitFor();
    assert.ok(existsSync(stamp));
  });

  await step("nothing is executed in an untrusted workspace", async () => {
    await student.command("Notifications: Clear All Notifications");
    await student.command("View: Toggle Primary Side Bar Visibility");
    await student.open("lookup.py");
    await student.status("No errors found").waitFor();
    await student.status("Not run: Restricted Mode").waitFor();
    await student.command("Causeline: Run the Checks");
    await student.status("Causeline: checked").waitFor();
    await panel.getByLabel("Try an input of your own").fill("1");
    await panel.getByRole("button", { name: "Run with this input" }).click();
    await panel.locator("#result").getByText("in Restricted Mode").waitFor();
    await student.screenshot("untrusted");
    assert.equal(await student.squiggles.count(), 0);
    assert.deepEqual(course.started, []);
  });

  await step("once trusted it runs, with the selected Python and never the workspace's", async () => {
    await student.status("Not run: Restricted Mode").click();
    await page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await page.locator("#status\\.workspaceTrust").waitFor({ state: "detached" });
    await student.closeAll();
    await student.openFirst("lookup.py");
    await student.status("KeyError").waitFor();
    assert.deepEqual(course.started, ["selected"]);
  });

  await step("a student's text stays text in the panel", async () => {
    await student.status("KeyError").click();
    await panel.locator(".source", { hasText: "<img src=x>" }).first().waitFor();
    assert.equal(await panel.locator("img").count(), 0);
  });

  await step("the hover explains, and the cause is marked and linked", async () => {
    await student.closeAll();
    await student.open("shopping.py");
    await student.status("TypeError").waitFor();
    const hover = await student.hoverOverSquiggle("Line 8 stored");
    assert.match(await hover.innerText(), /price.? is text/);
    await student.screenshot("hover");
    await hover
      .getByText(/shopping\.py\(8,/)
      .first()
      .click();
    await student.status("Ln 8,").waitFor();
    await student.seesCauseNote("basket = input()");
    await page.keyboard.press("Control+Home");
    await student.status("Ln 1,").waitFor();
    await student.command("Causeline: Go to the Cause");
    await student.status("Ln 8,").waitFor();
  });

  await step("the panel's steps lead to their lines, by mouse and by keyboard", async () => {
    await student.command("Causeline: Explain the Error");
    await panel.locator(".chain").getByText("Line 8 stored").waitFor();
    await panel.getByRole("button", { name: /^Cause Line 8/ }).focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await student.status("Ln 9,").waitFor();
    await panel.getByRole("button", { name: /Line 4/ }).click();
    await student.status("Ln 4,").waitFor();
    await page.mouse.move(300, 500);
    await student.screenshot("panel-light");
    vscode.configure({ "workbench.colorTheme": "Dark Modern" });
    await panel.locator("body.vscode-dark").waitFor();
    await student.screenshot("panel-dark");
  });

  await step("the next hint says what to change, and the fix clears the squiggle", async () => {
    await student.openFirst("next_year.py");
    await panel.locator("h1", { hasText: "next_year.py" }).waitFor();
    await panel.locator(".chain").getByText("Line 1 stored").waitFor();
    await panel.getByRole("button", { name: "Show the next hint" }).click();
    await panel.locator(".asked", { hasText: "int(" }).waitFor();
    await student.squiggles.first().waitFor();
    await panel.getByRole("button", { name: /^Cause Line 1/ }).click();
    await student.status("Ln 1, Col 7").waitFor();
    await page.keyboard.press("Shift+End");
    await page.keyboard.insertText('int(input("Age? "))');
    await student.status("No errors found").waitFor();
    await student.squiggles.waitFor({ state: "detached" });
    await student.command("File: Save All");
  });

  await step("an input of the student's own shows the output, or the crash", async () => {
    await student.command("Causeline: Try an Input of Your Own");
    await panel.locator("#stdin:focus").fill("41");
    await panel.getByRole("button", { name: "Run with this input" }).click();
    await panel.locator("#result pre", { hasText: "Next year: 42" }).waitFor();
    await panel.locator("#stdin").fill("ten");
    await panel.getByRole("button", { name: "Run with this input" }).click();
    await panel.locator("#result", { hasText: "It stopped with ValueError" }).waitFor();
    await student.status("ValueError").waitFor();
    await student.squiggles.first().waitFor();
    await student.screenshot("own-input");
  });

  await step("a course's tests are counted, and the failing one is shown", async () => {
    await student.openFirst("double.py");
    await student.status("Logic error · 1/2 tests passed").waitFor();
    await panel.locator("code", { hasText: "double(3)" }).first().waitFor();
    await student.screenshot("tests");
  });

  await step("a cause in another file is shown, marked and mended there", () =>
    followCauseIntoAnotherFile(student),
  );

  await step("the student's own tests are found on disk, listed and opened", () =>
    listOwnTests(student, course),
  );

  await step("a crash in the terminal leads to its cause in one click", async () => {
    // The panel is closed last, which leaves its own group behind.
    await student.command("View: Focus First Editor Group");
    await student.command("View: Close All Editors in Group");
    await student.page.locator(".editor-group-container.active.locked").waitFor();
    await student.closeAll();
    await ownRuns.explainTerminalCrash(student);
  });

  await step("so does that of a module with arguments, in none", () => ownRuns.explainModulesCrash(student));

  await step("an expected output becomes a test, with a cause line", async () => {
    // The search for the cause must not depend on how busy this computer is.
    vscode.configure({ "causeline.trialSeconds": 120 });
    await ownRuns.sayWhatWasExpected(student);
  });

  await step("stepping opens at the cause, and leads back to it", () => ownRuns.stepBackToTheCause(student));

  await step("the panel and the test survive a reload, and no file covers the panel", () =>
    ownRuns.reload(student),
  );

  await step("the test passes after the fix, and can be removed", async () => {
    await ownRuns.mendAndRemoveTheTest(student);
    vscode.configure({ "causeline.trialSeconds": undefined });
  });

  await step("the choice in Python Environments is followed where that extension is in charge", async () => {
    // It raises IndexError under the first Python, and TypeError under the second.
    await student.openFirst("which.py");
    await student.status("IndexError").waitFor();
    await student.command("Select the Other Environment");
    vscode.configure({ "python.useEnvironmentsExtension": true });
    await student.status("TypeError").waitFor();
    await student.command("Select the Other Environment");
    await student.status("IndexError").waitFor();
    vscode.configure({ "python.useEnvironmentsExtension": false });
  });

  await step("a library runs only on request, and a change of interpreter is followed", async () => {
    await student.command("Select the Other Interpreter");
    await student.openFirst("table.py");
    await student.status("Not run: uses numpy").waitFor();
    // The workspace asks for `always`, at which this command would run it.
    await student.status("Causeline: checked").waitFor({ state: "detached" });
    await student.command("Causeline: Run the Checks");
    await student.status("Causeline: checked").waitFor();
    await student.screenshot("library");
    await student.status("Not run: uses numpy").click();
    await student.status("IndexError").waitFor();
  });

  await step("only the student can allow a course's request, and an exam says what it is", async () => {
    const file = join(course.folder, "causeline.toml");
    const usual = readFileSync(file, "utf8");
    // The workspace's settings say `always` too, and that is no answer.
    write(file, `run = "always"\n${usual}`);
    await student.notification("Your course wants");
    await student.status("Not run: uses numpy").waitFor();
    await student.screenshot("request");
    await student.answer("Your course wants", "Allow");
    await until("the answer is kept", () => existsSync(join(root, "answers", "requests")));
    await student.command("Causeline: Run the Checks");
    await student.status("IndexError").waitFor();
    await student.command("Causeline: Review What the Course Asks For");
    await student.answer("Your course wants", "Don't allow");
    await student.status("Not run: uses numpy").waitFor();

    write(file, `exam = true\n${usual}`);
    await student.status("Exam mode: syntax only").waitFor();
    await student.status("No syntax errors").waitFor();
    await student.screenshot("exam");
    write(file, usual);
    await student.status("Not run: uses numpy").waitFor();
  });

  await step("a setting applies without a restart", async () => {
    await student.openFirst("shopping.py");
    vscode.configure({ "causeline.language": "zh-cn" });
    await panel.getByRole("button", { name: /^起因 第 8 行/ }).waitFor();
    await panel.locator("article h2", { hasText: /\p{Script=Han}/u }).waitFor();
    await student.screenshot("chinese");
    vscode.configure({ "causeline.language": "auto" });
    await panel.getByRole("button", { name: /^Cause Line 8/ }).waitFor();
  });

  await step("an LLM is asked only after consent, with its key, and its text stays text", async () => {
    const llm = await standIn();
    cleanUps.push(llm.stop);
    await askForSecondOpinion(student, vscode, llm);
  });

  await step("another wheel is installed without a question", async () => {
    const digest = readFileSync(stamp, "utf8");
    write(stamp, "the digest of an older wheel");
    await student.command("Causeline: Restart");
    await until("the server is updated", () => readFileSync(stamp, "utf8") === digest);
    await student.status("TypeError").waitFor();
  });

  await step("a server that can't start gets one message, and one that dies is started again", async () => {
    const broken = join(root, "broken server");
    write(broken, "#!/bin/sh\nexit 3\n", 0o755);
    vscode.configure({ "causeline.server": broken });
    await student.notification("has stopped working");
    await student.status("Causeline isn't running").waitFor();
    assert.equal(await student.errorMessages.count(), 1);
    await student.screenshot("crash");
    const note = join(root, "process");
    const processId = () => Number(readFileSync(note, "utf8"));
    write(broken, `#!/bin/sh\necho $$ > "${note}"\nexec "${environment}/bin/causeline" "$@"\n`, 0o755);
    await student.answer("has stopped working", "Try again");
    await student.status("TypeError").waitFor();
    const first = processId();
    process.kill(first, "SIGKILL");
    await until("it is started again", () => ![0, first].includes(processId()));
    await student.status("TypeError").waitFor();
    assert.equal(await student.errorMessages.count(), 0);
  });

  await step("a notebook runs on request, and its panel leads to a cell", async () => {
    await student.closeAll();
    await student.open("notes.ipynb");
    await student.status("Not run yet").waitFor();
    await page.locator(".notebookOverlay").getByRole("button", { name: "Run the Checks" }).first().click();
    await page.locator(".notebookOverlay .squiggly-error").first().waitFor();
    await student.status("KeyError").waitFor();
    await panel.getByRole("button", { name: /Cell 3, line 1 print\(prices/ }).click();
    await student.status(/Cell 3 of 3/).waitFor();
    await student.screenshot("notebook");
  });

  await step("the walkthrough opens an example, and no planted program was ever started", async () => {
    await student.closeAll();
    await student.command("Welcome: Open Walkthrough...");
    await page.locator(".quick-input-list").getByText("Get Started with Causeline").click();
    await page.getByRole("button", { name: "Open an example" }).click();
    await student.squiggles.first().waitFor();
    await student.status("TypeError").waitFor();
    await student.screenshot("walkthrough");
    assert.deepEqual(course.started, ["selected"]);
  });
});
