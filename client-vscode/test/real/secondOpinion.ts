/** Asking an LLM from the panel, with a stand-in for it on the loopback address. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import type { CodeServer } from "./codeServer";
import { type Student, until } from "./student";

const CLAIM = {
  label: "TypeError",
  cause_line: 8,
  effect_line: 4,
  explanation: "Each _price_ is still text.",
};

export async function standIn() {
  const keys: (string | undefined)[] = [];
  const server = createServer((request, response) => {
    keys.push(request.headers.authorization);
    const message = { content: JSON.stringify({ errors: [CLAIM] }) };
    request.resume().on("end", () => response.end(JSON.stringify({ choices: [{ message }] })));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, keys, stop: () => server.close() };
}

/** The panel must be showing shopping.py. */
export async function askForSecondOpinion(
  student: Student,
  vscode: CodeServer,
  { host, keys }: Awaited<ReturnType<typeof standIn>>,
): Promise<void> {
  const { page, panel } = student;
  const ask = panel.getByRole("button", { name: "Ask the AI" });
  assert.equal(await ask.count(), 0);
  vscode.configure({ "causeline.llmUrl": `${host}/v1`, "causeline.llmModel": "stand-in" });
  await panel.getByText("Questions left today: 20 of 20.").waitFor();

  await student.command("Causeline: Set the AI's Key");
  await page.locator(".quick-input-widget input[type=password]").fill("key-of-the-test");
  // The server is started again, with the key.
  await Promise.all([ask.waitFor({ state: "detached" }), page.keyboard.press("Enter")]);

  await ask.click();
  await student.notification(`Send your program to ${host}`);
  assert.equal(keys.length, 0);
  await student.answer(`Send your program to ${host}`, "Send");
  await until("the stand-in is asked", () => keys.length > 0);
  await panel.locator("#ai h3", { hasText: "AI-written: perhaps TypeError on line 4" }).waitFor();
  await panel.getByText(CLAIM.explanation).waitFor();
  await panel.getByText("Questions left today: 19 of 20.").waitFor();
  await student.screenshot("second-opinion");
  assert.deepEqual(keys, ["Bearer key-of-the-test"]);
  vscode.configure({ "causeline.llmUrl": "" });
  await panel.locator("#ai").waitFor({ state: "detached" });
}
