/** A step's calls with their variables. Each object is drawn once, and its other holders name it. */
import type { Call, Playback, Step, Thing, Value } from "../protocol";
import { code, filled, joined, type Markup, type Part, quiet, safe } from "../views/markup";
import type { Words } from "../words";
import { type Holder, holdersOf, isSequence } from "./holders";
import { callsOf, isSameCall, type Moment } from "./moment";

const COLOURS = 6;
const MOST_NAMED = 3;
/** Objects that lie deeper, as in a linked list, go on in a row of their own. */
const DEEPEST = 3;
/** The server sends this many of the outermost calls before those that it leaves out. */
const OUTER_CALLS = 2;

const thingsOf = ({ objects }: Playback, step?: Step) =>
  new Map(step?.objects.flatMap((at) => objects[at] ?? []).map((thing) => [thing.number, thing]));

class Picture {
  private readonly calls: Call[];
  private readonly things: Map<number, Thing>;
  private readonly earlierThings: Map<number, Thing>;
  private readonly holders: Map<number, Holder[]>;

  constructor(
    private readonly playback: Playback,
    private readonly moment: Moment,
    private readonly words: Words,
  ) {
    const { step, before } = moment;
    // The running call comes first, so that it is in sight however deep the calls go.
    this.calls = callsOf(playback, step)
      .filter((call, at, all) => call.line || call.variables.length || all.length === 1)
      .reverse();
    const [running] = this.calls;
    if (running && step.event === "return" && step.returned !== null) {
      this.calls[0] = { ...running, variables: [...running.variables, [words.steps.result, step.returned]] };
    }
    [this.things, this.earlierThings] = [thingsOf(playback, step), thingsOf(playback, before)];
    this.holders = holdersOf(this.calls, this.things);
  }

  draw(): Part {
    const { hiddenCalls } = this.moment.step;
    const firstOuter = this.calls.filter(({ line }) => line).at(-OUTER_CALLS);
    return this.calls.map((call) => [
      hiddenCalls > 0 && call === firstOuter && quiet(this.words.steps.hiddenCalls(hiddenCalls)),
      this.frame(call),
    ]);
  }

  private title({ name, number, file }: Call): string {
    if (number >= 0) return `${name}()`;
    return file === 0 && this.playback.files.length === 1 ? this.words.steps.main : name;
  }

  private frame(call: Call): Markup {
    const { before } = this.moment;
    const earlier = before && callsOf(this.playback, before).find((each) => isSameCall(each, call));
    // A file's variables come back into the picture without having changed.
    const old = earlier?.variables ?? (before && call.line ? [] : undefined);
    const isRunning = call === this.calls[0];
    const rows = call.variables.map(([name, value], slot) => {
      const change = this.change(old, name, value);
      const was =
        typeof change === "string" &&
        safe` <span class="was">${filled(this.words.steps.was, code(change))}</span>`;
      return safe`<tr class="${change !== false && "changed"}"><th>${name}</th><td>${this.value(value, call, slot)}${was}</td></tr>`;
    });
    const deep = [...this.holders].flatMap(([number, [first]]) => {
      const thing = this.things.get(number);
      if (!thing || first?.call !== call || !isTooDeep(first)) return [];
      return safe`<tr><td colspan="2"><span class="text">${first.path}</span><br>${this.thing(thing, first)}</td></tr>`;
    });
    const state = !isRunning && call.line > 0 && this.words.steps.waits(call.line);
    return safe`<section class="frame ${isRunning && "running"}"><h3>${this.title(call)} <span class="quiet">${state}</span></h3>
      ${rows.length ? safe`<table>${rows}${deep}</table>` : quiet(this.words.steps.noVariables)}</section>`;
  }

  /** Returns the text that a value has replaced, or else whether it has changed at all. */
  private change(old: [string, Value][] | undefined, label: string, value: Value): string | boolean {
    if (!old) return false;
    const was = old.find(([name, item]) => name === label && (label !== "" || item === value))?.[1];
    if (was !== value) return typeof was === "string" ? was : true;
    return typeof value === "number" && this.things.get(value) !== this.earlierThings.get(value);
  }

  private value(value: Value, parent: Call | Thing, slot: number): Part {
    if (typeof value === "string") return safe`<span class="text">${value}</span>`;
    const [thing, holders = []] = [this.things.get(value), this.holders.get(value)];
    const [first] = holders;
    const here = holders.find((each) => each.parent === parent && each.slot === slot);
    if (!thing || !first || !here) return "…";
    if (here !== first) return this.badge(thing, here, [first]);
    return isTooDeep(here)
      ? safe`<span class="quiet">${this.words.steps.below(thing.kind)}</span>`
      : this.thing(thing, here);
  }

  private badge(thing: Thing, here: Holder, others: Holder[]): Markup {
    const { steps } = this.words;
    const named = others.slice(0, MOST_NAMED);
    const names = [...new Set(named.map(({ call }) => call))].map((call) => {
      const paths = joined(
        named.flatMap((each) => (each.call === call ? code(each.path) : [])),
        steps.comma,
      );
      return call === here.call ? paths : filled(steps.nameIn, paths, this.title(call));
    });
    const all = [joined(names, steps.comma), others.length > MOST_NAMED && "…"];
    return safe`<span class="badge ${this.colour(thing)}">${filled(steps.same(thing.kind), all)}</span>`;
  }

  private colour({ number }: Thing): string {
    const shared = [...this.holders].filter(([, holders]) => holders.length > 1).map(([each]) => each);
    const at = shared.sort((one, other) => one - other).indexOf(number);
    return at < 0 ? "" : `shared colour-${at % COLOURS}`;
  }

  private thing(thing: Thing, here: Holder): Markup {
    const others = this.holders.get(thing.number)?.slice(1) ?? [];
    const old = this.earlierThings.get(thing.number)?.items;
    const isInARow = isSequence(thing) && thing.items.every(([, item]) => typeof item === "string");
    const items = thing.items.map(
      ([label, item], slot) =>
        safe`<div class="item ${this.change(old, label, item) !== false && "changed"}"><span class="label">${label}</span><div>${this.value(item, thing, slot)}</div></div>`,
    );
    const isEmpty = !items.length && /^(?:list|tuple|set|dict|deque)$/.test(thing.kind);
    // The badge of a shared object names its kind too.
    const type = isEmpty ? this.words.steps.empty(thing.kind) : !others.length && thing.kind;
    return safe`<div class="thing ${this.colour(thing)}">
      ${type && safe`<span class="type">${type}</span>`}
      ${others.length > 0 && this.badge(thing, here, others)}
      <div class="${isInARow ? "row" : "column"}">${items}</div>
      ${thing.more > 0 && safe`<span class="type">${this.words.steps.more(thing.more)}</span>`}
      ${thing.text && safe`<pre>${thing.text}</pre>`}</div>`;
  }
}

const isTooDeep = ({ depth }: Holder) => depth > 0 && depth % DEEPEST === 0;

export const memoryHtml = (playback: Playback, moment: Moment, words: Words): Part =>
  new Picture(playback, moment, words).draw();
