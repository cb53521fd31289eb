import assert from "node:assert/strict";
import { test } from "node:test";

import type { Classification, Drawing, Figure } from "../../src/protocol";
import { drawingSvg } from "../../src/views/drawing";
import { answerHtml } from "../../src/views/panelHtml";
import { WORDS } from "../../src/words";

const figure = (changes: Partial<Figure>): Figure => ({
  ...{
    kind: "line",
    points: [0, 0, 400, 200],
    stroke: "#ff0000",
    fill: null,
    size: 2,
    text: "",
    align: "left",
  },
  ...changes,
});
const drawingOf = (...figures: Figure[]): Drawing => ({ background: "#000000", figures, isCut: false });

void test("a drawing is turned upright, and fits its view on its own background", () => {
  const svg = drawingSvg(drawingOf(figure({})), "Drawn");
  assert.match(svg, /<polyline points="0,0 400,-200" fill="none" stroke="#ff0000" stroke-width="2"\/>/);
  assert.match(svg, /viewBox="-17 -217 434 234"/);
  assert.match(svg, /<rect [^>]*fill="#000000"/);
});

void test("nothing in a drawing becomes markup", () => {
  const hostile = '"><script>alert(1)</script>';
  const everywhere = { stroke: hostile, fill: "url(x)", size: hostile, align: hostile, points: [hostile, 1] };
  const figures = ["text", hostile].map((kind) => figure({ ...everywhere, kind, text: hostile } as never));
  const svg = drawingSvg({ ...drawingOf(...figures), background: hostile }, hostile);
  assert.doesNotMatch(svg, /<script|url\(|NaN/);
  assert.match(svg, /<text [^>]*>[^<>]*alert\(1\)[^<>]*<\/text>/);
});

void test("the panel shows a drawing only if there is one, and says when it is cut", () => {
  const html = (drawing: Drawing | null) => {
    const run = { status: "ran", message: "", subject: null, testsPassed: 0, testsTotal: 0, drawing };
    const answer: Classification = {
      uri: "",
      version: 1,
      label: "NoError",
      findings: [],
      run,
      hasNextHint: false,
    };
    return answerHtml("star.py", { answer, source: () => "" }, WORDS.en);
  };
  assert.doesNotMatch(html(null), /<svg/);
  assert.match(html({ ...drawingOf(figure({})), isCut: true }), /drew so far[^]*<svg[^]*is left out/);
});
