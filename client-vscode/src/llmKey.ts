/** The LLM's key. It is kept in secret storage together with its host, and the server sends it to no other. */
import * as vscode from "vscode";

import { forNotification } from "./plainText";
import { ownSetting, words } from "./settings";

const NAME = "llmKey";

export async function keyVariables(secrets: vscode.SecretStorage): Promise<NodeJS.ProcessEnv> {
  try {
    const saved = await secrets.get(NAME);
    if (!saved) return {};
    const { host, key } = JSON.parse(saved) as { host: string; key: string };
    return { CAUSELINE_LLM_KEY: key, CAUSELINE_LLM_KEY_HOST: host };
  } catch {
    // A locked keyring must not keep the local checks from starting.
    return {};
  }
}

/** `inUse` is the address for the file in front, which a course or a lab may have named. The prompt shows it. */
export async function askForKey(secrets: vscode.SecretStorage, inUse?: string): Promise<void> {
  const url = inUse ?? (ownSetting("llmUrl") || (process.env.CAUSELINE_LLM_URL ?? ""));
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    void vscode.window.showInformationMessage(words().ai.addressFirst);
    return;
  }
  const host = new URL(url).origin;
  const prompt = forNotification(words().ai.key(host));
  const key = (await vscode.window.showInputBox({ prompt, password: true, ignoreFocusOut: true }))?.trim();
  if (key) await secrets.store(NAME, JSON.stringify({ host, key }));
  else if (key === "") await secrets.delete(NAME);
}
