// Both hierarchies around a pair of terms, with the links between their relatives.

import { bridge } from "bridge.js";
import { pairOf } from "job.js";
import { chance, number, title } from "wording.js";

const MAX_ANCESTORS = 5;
const MAX_CHILDREN = 8;

// The nearest ancestors, farthest first, each with its distance. A hierarchy may have cycles.
function ancestors(element) {
  const distances = new Map([[element, 0]]);
  for (const [one, distance] of distances) {
    for (const parent of one.parents)
      if (!distances.has(parent)) distances.set(parent, distance + 1);
  }
  return [...distances].slice(1, MAX_ANCESTORS + 1).reverse();
}

function tree(element, other, open) {
  if (!element) return [];
  const above = ancestors(element);
  const depth = above[0]?.[1] ?? 0;
  const node = (one, level) => ({
    key: one,
    label: one.title,
    depth: level,
    current: one === element,
    loose: !one.pairs.some((pair) => pair.linked),
    open: open && one.role === "single" && (() => open(one)),
  });
  // Children that are linked to the other term's children say most, so they come first.
  const agrees = (child) =>
    child.pairs.some((pair) => pair.linked && pair.ends[1 - child.side].parents.includes(other));
  const children = element.children.toSorted((a, b) => agrees(b) - agrees(a));
  const more = children.length - MAX_CHILDREN;
  return [
    ...above.map(([one, distance]) => node(one, depth - distance)),
    node(element, depth),
    ...children.slice(0, MAX_CHILDREN).map((child) => node(child, depth + 1)),
    ...(more > 0 ? [{ label: `${number(more)} more`, depth: depth + 1, loose: true }] : []),
  ];
}

// Gaps above the shorter line of ancestors bring the two terms level.
function levelled(columns) {
  const places = columns.map((nodes) => nodes.findIndex((node) => node.current));
  return columns.map((nodes, side) => [
    ...Array(Math.max(...places) - places[side]).fill({}),
    ...nodes,
  ]);
}

// Either end may be missing. Gives nothing if neither term has a relative.
export function hierarchies(job, ends, open) {
  const columns = ends.map((end, side) => tree(end, ends[1 - side], open));
  if (columns.every((nodes) => nodes.length <= 1)) return null;
  const current = ends.every(Boolean) && pairOf(...ends);
  const links = columns[0]
    .flatMap((node) => node.key?.pairs ?? [])
    .filter((pair) => pair.linked || pair === current)
    .map((pair) => ({
      keys: pair.ends,
      status: pair.status,
      current: pair === current,
      label: `${title(pair.ends)}: ${chance(pair)}`,
    }));
  return bridge({
    headings: job.sides.map((side) => side.name),
    columns: levelled(columns),
    links,
    tall: true,
  });
}
