/** Several files, and the student's own tests. The panel must be open. */
import { join } from "node:path";

import { write } from "./codeServer";
import type { Course } from "./course";
import type { Student } from "./student";

const TESTS = `import unittest
from till import add_up


class Till(unittest.TestCase):
    def test_nothing(self):
        self.assertEqual(add_up([]), 0)

    def test_two(self):
        self.assertEqual(add_up([3, 4]), 7, "Add <b>all</b> prices.")

    @unittest.skip("later")
    def test_discount(self):
        pass
`;

export async function followCauseIntoAnotherFile(student: Student): Promise<void> {
  const { page, panel } = student;
  await student.openFirst("savings.py");
  const cause = panel.getByRole("button", { name: /^Cause bank\.py, line 2 balance = input/ });
  await cause.waitFor();
  await student.hoverOverSquiggle("The cause: line 2 of bank.py");
  await student.screenshot("other-file");
  await page.mouse.move(600, 5);

  await cause.click();
  await student.tab("bank.py").waitFor();
  await student.status("Ln 2, Col 15").waitFor();
  await panel.getByText("found by checking savings.py").waitFor();
  await student.status("TypeError").waitFor();
  await student.squiggles.first().waitFor();
  await student.screenshot("other-file-opened");

  await page.keyboard.press("Shift+End");
  await page.keyboard.insertText('int(input("Balance? "))');
  await student.squiggles.waitFor({ state: "detached" });
  await student.openFirst("savings.py");
  await student.status("No errors found").waitFor();
  await student.squiggles.waitFor({ state: "detached" });
  await student.command("File: Save All");
}

export async function listOwnTests(student: Student, course: Course): Promise<void> {
  const { panel } = student;
  await student.openFirst("till.py");
  await panel.locator("h1", { hasText: "till.py" }).waitFor();
  write(join(course.folder, "project", "test_till.py"), TESTS);
  await student.status("Logic error · 1/2 tests passed · 1 skipped").waitFor();
  const failed = panel.locator("#tests .failed");
  await failed.getByText("It expects 7, but gets 4.").waitFor();
  await failed.getByText("Add <b>all</b> prices.").waitFor();
  await panel.locator("#tests .passed", { hasText: "test_nothing" }).scrollIntoViewIfNeeded();
  await student.screenshot("own-tests");

  await failed.getByRole("button", { name: /test_two/ }).click();
  await student.tab("test_till.py").waitFor();
  await student.status("Ln 9,").waitFor();
  await panel.locator("h1", { hasText: "test_till.py" }).waitFor();
  await student.squiggles.first().waitFor();
  await student.screenshot("own-tests-opened");
}
