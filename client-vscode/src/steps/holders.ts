/** Which variables and items hold each object. Two holders of one object share it. */
import type { Call, Thing, Value } from "../protocol";

export interface Holder {
  /** The code that reaches the object, such as `grid[0]`. */
  path: string;
  call: Call;
  /** The call or object that has it, and under which of its names or items. */
  parent: Call | Thing;
  slot: number;
  depth: number;
}

export const isSequence = ({ items }: Thing) =>
  items.every(([label], at) => label === "" || label === String(at));

function pathTo(path: string, thing: Thing, label: string): string {
  const isAttribute = /^[\p{L}_][\p{L}\d_]*$/u.test(label) && !/dict$|^Counter$/i.test(thing.kind);
  return isAttribute ? `${path}.${label}` : `${path}[${label || "…"}]`;
}

/** Returns each object's holders by its number. The first has the shortest path, and is where it is drawn. */
export function holdersOf(calls: Call[], things: Map<number, Thing>): Map<number, Holder[]> {
  const holders = new Map<number, Holder[]>();
  const queue = calls.flatMap((call) =>
    call.variables.map(([path, value], slot): [Value, Holder] => [
      value,
      { path, call, parent: call, slot, depth: 0 },
    ]),
  );
  for (const [value, holder] of queue) {
    const thing = typeof value === "number" && things.get(value);
    if (!thing) continue;
    const known = holders.get(thing.number) ?? [];
    holders.set(thing.number, [...known, holder]);
    if (known.length) continue;
    thing.items.forEach(([label, item], slot) => {
      const path = pathTo(holder.path, thing, label);
      queue.push([item, { path, call: holder.call, parent: thing, slot, depth: holder.depth + 1 }]);
    });
  }
  return holders;
}
