/** What the extension itself says. It follows `causeline.language`, which VS Code's own translations can't. */
import { en } from "./en";
import { zhCn } from "./zhCn";

export type Words = typeof en;
export type Language = "en" | "zh-cn";

export const WORDS: Record<Language, Words> = { en, "zh-cn": zhCn };

export function languageOf(setting: unknown, displayLanguage: string): Language {
  if (setting === "en" || setting === "zh-cn") return setting;
  return displayLanguage.toLowerCase().startsWith("zh") ? "zh-cn" : "en";
}
