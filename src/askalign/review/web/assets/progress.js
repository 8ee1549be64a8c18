// The expected errors, their course so far, and undo.

import { byId, fill, html, svg } from "dom.js";
import { onScreen, screen, undo } from "session.js";
import { number } from "wording.js";

const [WIDTH, HEIGHT] = [56, 20];
// A smaller change would be shown as 0.0.
const MIN_CHANGE = 0.05;

function sparkline(trail) {
  // In a large job each step is a small share, so the line spans only the range that it covers.
  const [least, most] = [Math.min(...trail), Math.max(...trail)];
  const points = trail.map((errors, step) => [
    (WIDTH * step) / (trail.length - 1),
    (HEIGHT * (most - errors)) / (most - least || 1),
  ]);
  const [x, y] = points.at(-1);
  const label = `From ${number(trail[0], 1)} to ${number(trail.at(-1), 1)} expected errors`;
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("polygon", { points: `0,${HEIGHT} ${points.join(" ")} ${x},${HEIGHT}` }),
    svg("polyline", { points: points.join(" ") }),
    svg("circle", { cx: x, cy: y, r: 2.5 }),
  );
}

export function startProgress() {
  byId("undo").onclick = undo;
  onScreen(() => {
    for (const kind of ["wrong", "missed"]) byId(kind).textContent = number(screen[kind], 1);
    const change = screen.trail.at(-1) - screen.trail[0];
    fill(
      byId("trail"),
      screen.trail.length > 1 &&
        Math.abs(change) >= MIN_CHANGE && [
          sparkline(screen.trail),
          html("small", {}, (change > 0 ? "+" : "−") + number(Math.abs(change), 1)),
        ],
    );
    byId("undo").disabled = !screen.lastStep;
    byId("undo").title = screen.lastStep ? `Undo: ${screen.lastStep} (U)` : "";
  });
}
