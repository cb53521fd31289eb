import type { System } from "../../src/install/system";

export const HOME = "C:\\Users\\李 小明";

export const windows = (files: string[], path = ""): System => ({
  platform: "win32",
  env: { Path: path, LOCALAPPDATA: `${HOME}\\AppData\\Local`, ProgramFiles: "C:\\Program Files" },
  home: HOME,
  exists: (file) => files.includes(file),
});

export const mac = (files: string[], path = ""): System => ({
  platform: "darwin",
  env: { PATH: path },
  home: "/Users/li",
  exists: (file) => files.includes(file),
});
