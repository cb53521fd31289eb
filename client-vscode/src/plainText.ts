/** Keeps a student's text, such as a file name, from being read as markup by any part of VS Code. */

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

export const forHtml = (text: string) => text.replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? sign);

/** A notification turns `[text](command:...)` into a link, and has no escape for it. */
export const forNotification = (text: string) => text.replaceAll("](", "]\u200b(");

/** The status bar and quick picks turn `$(name)` into an icon. */
export const forLabel = (text: string) => text.replaceAll("$(", "$\u200b(");
