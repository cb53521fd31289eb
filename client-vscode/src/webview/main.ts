/** Runs inside the panel: shows the markup that it is sent, and reports clicks. */
import { askExpected, expected, fields, showFile, stopExpecting } from "./forms";
import type { Spot, ToPanel } from "./messages";
import { buttonFor, byId, fill, host } from "./page";
import { MOVES, play, showSteps } from "./player";

let file = "";

function reveal(spot: Spot): void {
  if (spot === "top") window.scrollTo(0, 0);
  else if (spot === "input") byId("stdin").focus();
  else if (spot === "hint") document.querySelector(".asked")?.scrollIntoView({ block: "center" });
  else document.getElementById(spot)?.scrollIntoView({ block: "nearest" });
}

/** What the page does by itself. Any other action goes to the extension. */
const OWN_ACTIONS: Record<string, (() => void) | undefined> = {
  ...MOVES,
  stopExpecting,
  toTop: () => reveal("top"),
};

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  switch (data.kind) {
    case "show":
      showSteps(data.steps);
      showFile(data.file, data.fromTerminal);
      fill(byId("answer"), data.answer);
      fill(byId("result"), data.result);
      byId("own").hidden = !data.canTry;
      if (file !== data.file) reveal("top");
      file = data.file;
      return;
    case "play":
      return play(data.playback, data.index);
    case "reveal":
      return reveal(data.spot);
    case "askExpected":
      return askExpected(data.printed);
    case "expected":
      return expected(data.action, data.problem);
    case "press":
      return buttonFor(data.action).click();
  }
});

document.addEventListener("click", ({ target }) => {
  const { action, ...rest } = (target as HTMLElement).closest("button")?.dataset ?? {};
  if (!action) return;
  const own = OWN_ACTIONS[action];
  if (own) own();
  else host.postMessage({ action, ...rest, ...fields() });
});

host.postMessage({ action: "ready" });
