// Two columns of names with lines between them: for tables, their columns, and hierarchies.

import { breakable, classes, html, svg } from "dom.js";
import { STATUSES, number } from "wording.js";

// The heights of a .node of one line and of two, and the gap under it.
const [ONE_LINE, TWO_LINES, GAP] = [24, 34, 4];
// More than anyone would scroll through. Lists and searches reach the rest.
const MAX_NODES = 300;

function capped(nodes) {
  const kept = nodes.filter((node, at) => at < MAX_NODES || node.current);
  const more = nodes.length - kept.length;
  return more ? [...kept, { label: `${number(more)} more`, loose: true }] : kept;
}

// `columns` has each side's nodes: {key, label, note, depth, loose, current, status, open}.
// A node with no label is a gap. `tall` gives each label two lines.
// Each link is {keys, status, width, label, current}; one with an end that is not shown is left out.
export function bridge({ headings, columns: whole, links, tall = false }) {
  const columns = whole.map(capped);
  const nodeHeight = tall ? TWO_LINES : ONE_LINE;
  const pitch = nodeHeight + GAP;
  const places = columns.map((nodes) => new Map(nodes.map((node, at) => [node.key, at])));
  const lines = links
    .filter(({ keys }) => keys.every((key, side) => places[side].has(key)))
    .map((link) => {
      const [from, to] = link.keys.map(
        (key, side) => places[side].get(key) * pitch + nodeHeight / 2,
      );
      const path = svg(
        "path",
        {
          d: `M0 ${from} C50 ${from} 50 ${to} 100 ${to}`,
          class: link.current && "current",
          "stroke-width": link.width ?? (link.current ? 3 : 1.5),
          "data-status": link.status,
        },
        svg("title", {}, link.label),
      );
      return { ...link, path };
    });
  const light = (side, key) =>
    lines.forEach((line) => line.path.classList.toggle("lit", line.keys[side] === key));

  const [left, right] = columns.map((nodes, side) =>
    html(
      "div",
      {},
      nodes.map((node) =>
        html(
          "button",
          {
            class: classes({
              node: true,
              gap: node.label === undefined,
              nested: node.depth,
              loose: node.loose,
              current: node.current,
            }),
            style: `--depth: ${node.depth ?? 0}`,
            "data-status": node.status,
            disabled: !node.open,
            onclick: node.open,
            onpointerenter: () => light(side, node.key),
            onpointerleave: () => light(side, NaN),
          },
          html(
            "span",
            { class: "clip", title: node.label },
            tall ? breakable(node.label ?? "") : node.label,
          ),
          node.note && html("small", {}, node.note),
        ),
      ),
    ),
  );
  const height = pitch * Math.max(1, ...columns.map((nodes) => nodes.length));
  return html(
    "div",
    { class: classes({ bridge: true, tall }), style: `--height: ${nodeHeight}px` },
    html("small", { class: "clip" }, headings[0]),
    html("span", {}),
    html("small", { class: "clip" }, headings[1]),
    left,
    svg(
      "svg",
      { viewBox: `0 0 100 ${height}`, height, preserveAspectRatio: "none" },
      lines.map((line) => line.path),
    ),
    right,
  );
}

export const legend = () =>
  html(
    "div",
    { class: "inline wrap legend" },
    ["confirmed", "match", "doubtful"].map((status) =>
      html("small", { "data-status": status }, STATUSES[status]),
    ),
  );
