/** A turtle's drawing as SVG. Only numbers, checked colours and escaped text get into it. */
import { forHtml } from "../plainText";
import type { Drawing, Figure } from "../protocol";

const MARGIN = 16;
/** So that a short line isn't blown up to fill the panel. */
const LEAST_SIZE = { width: 300, height: 150 };
const PIXELS_A_POINT = 4 / 3;
const ANCHORS = new Map([
  ["center", "middle"],
  ["right", "end"],
]);

const colour = (code: string | null, otherwise = "none") =>
  /^#[0-9a-f]{6}$/.test(code ?? "") ? String(code) : otherwise;
const number = (value: unknown) => (Number.isFinite(value) ? Math.round(Number(value) * 10) / 10 : 0);

/** On the screen, y grows downwards. */
function corners({ points }: Figure): [number, number][] {
  return points.flatMap((x, at) => (at % 2 ? [] : [[number(x), 0 - number(points[at + 1])]]));
}

const linesOf = ({ text }: Figure) => text.split("\n");

function element(figure: Figure): string {
  const [size, places] = [number(figure.size), corners(figure)];
  if (figure.kind !== "text") {
    const paint = `fill="${colour(figure.fill)}" stroke="${colour(figure.stroke)}" stroke-width="${size}"`;
    return `<${figure.kind === "polygon" ? "polygon" : "polyline"} points="${places.join(" ")}" ${paint}/>`;
  }
  const [[x, y] = [0, 0]] = places;
  const height = number(size * PIXELS_A_POINT);
  const look = `font-size="${height}" text-anchor="${ANCHORS.get(figure.align) ?? "start"}" fill="${colour(figure.fill)}"`;
  const place = (fromLast: number) => `x="${x}" y="${number(y - height * (0.25 + 1.2 * fromLast))}"`;
  return linesOf(figure)
    .map((line, at, lines) => `<text ${place(lines.length - 1 - at)} ${look}>${forHtml(line)}</text>`)
    .join("");
}

/** Points that enclose a figure, with the width of its stroke or a guess at that of its text. */
function extent(figure: Figure): [number, number][] {
  const size = number(figure.size);
  return corners(figure).flatMap(([x, y]): [number, number][] => {
    if (figure.kind !== "text") return [-size / 2, size / 2].map((reach) => [x + reach, y + reach]);
    const width = 0.8 * size * Math.max(...linesOf(figure).map((line) => line.length));
    const left = x - width * (figure.align === "center" ? 0.5 : figure.align === "right" ? 1 : 0);
    return [
      [left, y - 1.6 * size * linesOf(figure).length],
      [left + width, y],
    ];
  });
}

/** The start and the length of a view of the values. */
function span(values: number[], least: number): [number, number] {
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  const length = Math.max(high - low + 2 * MARGIN, least);
  return [number((low + high - length) / 2), number(length)];
}

/** It has the program's own background, so it looks the same in every theme. */
export function drawingSvg({ figures, background }: Drawing, label: string): string {
  const points = figures.flatMap(extent);
  const along = (axis: 0 | 1) => points.map((point) => point[axis]);
  const [[x, width], [y, height]] = [span(along(0), LEAST_SIZE.width), span(along(1), LEAST_SIZE.height)];
  // The panel may be wider or taller than the view, and is filled all the same.
  const reach = Math.max(width, height) * 20;
  const paper = `x="${x - reach}" y="${y - reach}" width="${3 * reach}" height="${3 * reach}"`;
  return `<svg class="drawing" role="img" aria-label="${forHtml(label)}" viewBox="${x} ${y} ${width} ${height}">
    <rect ${paper} fill="${colour(background, "#ffffff")}"/>${figures.map(element).join("")}</svg>`;
}
