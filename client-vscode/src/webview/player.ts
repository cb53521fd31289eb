/** Moves through a recorded run. It draws each step itself, and only tells the extension where it is. */
import type { Playback } from "../protocol";
import { memoryHtml } from "../steps/memoryHtml";
import { momentAt, startIndex } from "../steps/moment";
import { aboutHtml, momentHtml, outputHtml } from "../steps/momentHtml";
import { spell } from "../views/markup";
import { languageOf, WORDS } from "../words";
import { buttonFor, byId, fill, host } from "./page";

const words = WORDS[languageOf(document.documentElement.lang, "")];
const slider = byId("slider") as HTMLInputElement;
const KEYS: Record<string, string | undefined> = {
  ArrowLeft: "back",
  ArrowRight: "forward",
  Home: "first",
  End: "last",
  Escape: "closeSteps",
};
const BEYOND_THE_END = 1e6;
let playback: Playback | undefined;
let index = 0;
let explanationScroll = 0;

function draw(): void {
  const moment = playback && momentAt(playback, index);
  if (!playback || !moment) return;
  slider.value = String(index);
  byId("count").textContent = slider.ariaValueText = words.steps.count(moment.step.number, playback.total);
  fill(byId("moment"), spell(momentHtml(playback, moment, words)));
  fill(byId("memory"), spell(memoryHtml(playback, moment, words)));
  fill(byId("output"), spell(outputHtml(playback, moment, words)));
  byId("memory").querySelector(".changed")?.scrollIntoView({ block: "nearest" });
  byId("output").querySelector("pre")?.scrollTo(0, BEYOND_THE_END);
  // A button that was really disabled would lose the keyboard's focus.
  for (const name of ["first", "back"]) buttonFor(name).ariaDisabled = String(index === 0);
  for (const name of ["forward", "last"]) buttonFor(name).ariaDisabled = String(slider.value === slider.max);
}

function moveTo(wanted: number): void {
  index = Math.max(0, Math.min(wanted, Number(slider.max)));
  draw();
  host.postMessage({ action: "moveTo", about: String(index) });
}

export const MOVES: Record<string, () => void> = {
  first: () => moveTo(0),
  back: () => moveTo(index - 1),
  forward: () => moveTo(index + 1),
  last: () => moveTo(Infinity),
  toCause: () => moveTo(playback ? startIndex(playback) : 0),
};

export function play(recorded: Playback, at: number): void {
  [playback, index] = [recorded, at];
  if (byId("player").hidden) explanationScroll = window.scrollY;
  [byId("player").hidden, byId("explanation").hidden] = [false, true];
  slider.max = String(recorded.steps.length - 1);
  buttonFor("toCause").hidden = !recorded.isAtCause;
  draw();
  byId("player").focus();
}

export function showSteps(steps?: { isOld: boolean }): void {
  if (!playback) return;
  if (steps) return fill(byId("about"), spell(aboutHtml(playback, steps.isOld, words)));
  playback = undefined;
  [byId("player").hidden, byId("explanation").hidden] = [true, false];
  window.scrollTo(0, explanationScroll);
}

slider.addEventListener("input", () => moveTo(slider.valueAsNumber));
document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key];
  if (!playback || !action || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  buttonFor(action).click();
});
