// Expected errors against what was spent.

import { empty, html, svg } from "dom.js";
import { number } from "wording.js";

const AXES = { pairs: "Pairs asked about", tokens: "Tokens spent", usd: "Money spent" };

// About five round numbers, from zero to at least `most`.
function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * [1, 2, 5, 10].find((size) => most / (size * power) <= 5.001);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, at) => at * step);
}

const short = (value) => value.toLocaleString("en", { maximumFractionDigits: 4 });
const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

export function curve({ points, unit, budget }) {
  if (points.length < 2) return empty("No questions were asked.");
  const [first, last] = [points[0], points.at(-1)];
  const amount = (value) => (unit === "usd" ? "$" : "") + short(value);
  const spent = (value) => amount(value) + (unit === "usd" ? "" : ` ${unit}`);
  // A budget far beyond what was spent would squeeze the curve into a corner.
  const showBudget = budget > 0 && budget <= 4 * last[0];
  const across = ticks(Math.max(last[0], showBudget ? budget : 0, unit === "usd" ? 0.001 : 5));
  const up = ticks(points.reduce((most, [, errors]) => Math.max(most, errors), 0.1));
  const x = (value) => 50 + (520 * value) / across.at(-1);
  const y = (value) => 190 - (165 * value) / up.at(-1);
  const path = points.map(([cost, errors]) => `${x(cost)},${y(errors)}`).join(" ");
  return [
    svg(
      "svg",
      { viewBox: "0 0 600 240", role: "img", "aria-label": "Expected errors against spending" },
      up.map((tick) => [
        svg("line", { x1: 50, x2: 570, y1: y(tick), y2: y(tick) }),
        label(42, y(tick) + 4, "end", short(tick)),
      ]),
      across.map((tick) => label(x(tick), 210, "middle", amount(tick))),
      label(310, 234, "middle", AXES[unit]),
      showBudget && [
        svg("line", { class: "budget", x1: x(budget), x2: x(budget), y1: 20, y2: 190 }),
        label(x(budget), 14, "middle", "Budget"),
      ],
      svg("polygon", { points: `${x(first[0])},190 ${path} ${x(last[0])},190` }),
      svg("polyline", { points: path }),
      points.map(([cost, errors]) =>
        svg(
          "circle",
          { cx: x(cost), cy: y(errors), r: 3 },
          svg("title", {}, `${spent(cost)}: ${number(errors, 1)} expected errors`),
        ),
      ),
    ),
    html(
      "small",
      {},
      `After ${spent(last[0])}, expected errors went from ${number(first[1], 1)} to ${number(last[1], 1)}.`,
    ),
  ];
}
