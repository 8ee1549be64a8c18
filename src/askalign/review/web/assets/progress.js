// The expected errors, their course so far, and undo.

import { byId, fill, svg } from "dom.js";
import { onScreen, screen, undo } from "session.js";
import { number } from "wording.js";

const [WIDTH, HEIGHT] = [84, 26];
// The line has room for this many steps before it is squeezed.
const MIN_STEPS = 8;

function sparkline(trail) {
  const most = Math.max(...trail) || 1;
  const points = trail.map((errors, step) =>
    [(WIDTH * step) / Math.max(trail.length - 1, MIN_STEPS), HEIGHT * (1 - errors / most)]);
  const [x, y] = points.at(-1);
  const label = `From ${number(trail[0], 1)} to ${number(trail.at(-1), 1)} expected errors`;
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("line", { x1: 0, x2: WIDTH, y1: HEIGHT, y2: HEIGHT }),
    svg("polygon", { points: `0,${HEIGHT} ${points.join(" ")} ${x},${HEIGHT}` }),
    svg("polyline", { points: points.join(" ") }),
    svg("circle", { cx: x, cy: y, r: 2.5 }));
}

export function startProgress() {
  byId("undo").onclick = undo;
  onScreen(() => {
    for (const kind of ["wrong", "missed"]) byId(kind).textContent = number(screen[kind], 1);
    fill(byId("trail"), screen.trail.length > 1 && sparkline(screen.trail));
    byId("undo").disabled = !screen.lastStep;
    byId("undo").title = screen.lastStep ? `Undo: ${screen.lastStep} (U)` : "";
  });
}
