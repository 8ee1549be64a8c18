// A scrolling list that holds only the rows in view, and whose selection follows the arrow keys.

import { empty, fill, html } from "dom.js";

// Enough to fill a list that takes its height from its rows.
const MIN_ROWS_DRAWN = 12;

// `cells` gives an item's contents. `onSelect` follows every move, and `onOpen` a click or Enter.
export function makeList({ label, cells, onSelect, onOpen }) {
  const content = html("div", {});
  const node = html(
    "div",
    { class: "list", role: "listbox", tabindex: 0, "aria-label": label },
    content,
  );
  const rowHeight = () => parseFloat(getComputedStyle(node).getPropertyValue("--row"));
  const activeId = `selected-${label.toLowerCase()}`;
  let items = [];
  let selected;

  function row(item, at) {
    const onclick = () => {
      select(item);
      onSelect?.(item);
      onOpen(item);
    };
    const current = item === selected;
    const place = { "aria-posinset": at + 1, "aria-setsize": items.length };
    return html(
      "div",
      {
        class: "row",
        role: "option",
        id: current && activeId,
        "aria-selected": current,
        ...place,
        onclick,
      },
      cells(item),
    );
  }

  function draw() {
    const height = rowHeight();
    const first = Math.min(Math.floor(node.scrollTop / height), Math.max(items.length - 1, 0));
    const shown = items.slice(
      first,
      first + Math.max(MIN_ROWS_DRAWN, node.clientHeight / height + 2),
    );
    content.style.height = shown.length ? `${items.length * height}px` : "";
    content.style.paddingTop = `${first * height}px`;
    fill(
      content,
      shown.length ? shown.map((item, at) => row(item, first + at)) : empty("Nothing here."),
    );
  }

  function select(item) {
    selected = item;
    draw(); // The list must have its full height before it can scroll.
    const top = items.indexOf(item) * rowHeight();
    if (top >= 0) {
      node.scrollTop = Math.min(
        top,
        Math.max(node.scrollTop, top + rowHeight() - node.clientHeight),
      );
      draw();
    }
  }

  node.onkeydown = (event) => {
    if (event.key === "Enter" && selected) return onOpen(selected);
    const page = Math.floor(node.clientHeight / rowHeight());
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    if (!steps[event.key] || !items.length) return;
    event.preventDefault();
    select(
      items[Math.max(0, Math.min(items.length - 1, items.indexOf(selected) + steps[event.key]))],
    );
    node.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    onSelect?.(selected);
  };
  node.setAttribute("aria-activedescendant", activeId);
  node.onscroll = draw;
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(node);

  return {
    node,
    select,
    show(newItems, item) {
      items = newItems;
      if (!items.includes(item)) node.scrollTop = 0;
      select(item);
    },
  };
}
