// Every pair and unmatched element in one list, with the selected one in detail beside it.

import { recall, remember } from "address.js";
import { gauge, relationTag, statusTag } from "badges.js";
import { elementDetail, pairDetail, unmatchedTag } from "detail.js";
import { classes, clipped, empty, fill, html } from "dom.js";
import { idsOf } from "job.js";
import { makeList } from "list.js";
import { ORDERS, VIEWS, rowsOf, searchFor } from "views.js";
import { counted, number } from "wording.js";

// What the address keeps. An empty value is left out of it, and stands for the default.
const STATE = ["view", "search", "least", "sort", "order", "source", "target"];

function selection(subject) {
  const [source, target] = subject ? idsOf(subject) : ["", ""];
  return { source, target };
}

function cells({ element, pair, ends }) {
  const name = (end, side) =>
    html(
      "span",
      { class: classes({ inline: true, faint: element && end !== element }) },
      end && clipped(end.title),
      side === 1 && !element && relationTag(pair),
    );
  return [
    ends.map(name),
    pair ? gauge(pair) : html("span", {}),
    element ? unmatchedTag(element) : statusTag(pair),
  ];
}

// A page that can change the job adds buttons: `actions(subject)` to the detail, and
// `bulkActions(pairs)` under the list.
export function makeExplorer(root, { actions, bulkActions } = {}) {
  let job,
    rows,
    state,
    shown = [];

  const list = makeList({
    label: "Pairs",
    cells,
    onSelect: (row) => select(row.subject),
    onOpen: () => aside.classList.add("open"),
  });
  const search = html("input", {
    class: "grow",
    type: "search",
    placeholder: "Search names, synonyms and ids",
    "aria-label": "Search everything",
    // A new search looks everywhere; the tabs then narrow it.
    oninput: () =>
      update({ search: search.value, view: state.search ? state.view : "all", ...selection() }),
    onkeydown: (event) => event.key === "ArrowDown" && list.node.focus(),
  });
  const least = html("input", {
    type: "number",
    min: 0,
    max: 100,
    placeholder: "0",
    oninput: () => update({ least: least.value }),
  });
  const tabs = Object.entries(VIEWS).map(([view, [name]]) =>
    html("button", { onclick: () => update({ view, ...selection() }) }, name, html("small", {})),
  );
  const headings = Object.entries(ORDERS).map(([sort, [name]]) =>
    html("button", { onclick: () => sortBy(sort) }, name),
  );
  const foot = html("div", { class: "foot inline wrap" });
  const detail = html("div", { class: "detail" });
  const close = () => aside.classList.remove("open");
  const aside = html(
    "aside",
    { class: "card", "aria-label": "Detail" },
    html("button", { class: "button close", onclick: close }, "← Back to the list"),
    detail,
  );

  const view = () => (Object.hasOwn(VIEWS, state.view) ? state.view : "matched");
  const sort = () => (Object.hasOwn(ORDERS, state.sort) ? state.sort : "status");
  const order = () => (state.order ? -1 : 1);

  function sortBy(column) {
    const descending = column === sort() ? !state.order : column === "probability";
    update({ sort: column, order: descending ? "descending" : "" });
  }

  function select(subject) {
    Object.assign(state, selection(subject));
    remember(state);
    const draw = subject?.ends ? pairDetail : elementDetail;
    fill(
      detail,
      subject
        ? draw(job, subject, { open, actions: actions?.(subject) })
        : empty("Nothing to show."),
    );
    aside.scrollTop = 0;
  }

  function open(subject) {
    update(selection(subject));
    aside.classList.add("open");
  }

  function selectedSubject() {
    const [source, target] = [state.source, state.target].map((id, side) =>
      job.sides[side].byId.get(id),
    );
    return source && target
      ? source.pairs.find((pair) => pair.ends[1] === target)
      : (source ?? target);
  }

  function update(changes) {
    Object.assign(state, changes);
    const [fits, floor] = [searchFor(state.search), Number(state.least) / 100 || 0];
    const found = rows.filter((row) => (row.pair?.probability ?? 0) >= floor && fits(row));
    const byView = Object.fromEntries(
      Object.entries(VIEWS).map(([name, [, test]]) => [
        name,
        found.filter((row) => test(row, job)),
      ]),
    );
    Object.entries(byView).forEach(([name, own], at) => {
      tabs[at].setAttribute("aria-pressed", name === view());
      tabs[at].lastChild.textContent = number(own.length);
    });
    Object.keys(ORDERS).forEach(
      (name, at) => (headings[at].dataset.order = name === sort() ? order() : 0),
    );

    const [compare, direction] = [ORDERS[sort()][1], order()];
    shown = byView[view()].sort((a, b) => direction * compare(a, b));
    const subject = selectedSubject() ?? shown[0]?.subject;
    fill(
      foot,
      html("small", { class: "grow", "aria-live": "polite" }, counted(shown.length, "row")),
      bulkActions?.(shown.filter((row) => !row.element).map((row) => row.pair)),
    );
    list.show(
      shown,
      shown.find((row) => row.subject === subject),
    );
    select(subject);
  }

  function restore() {
    const kept = recall();
    state = Object.fromEntries(STATE.map((key) => [key, kept[key] ?? state?.[key] ?? ""]));
    [search.value, least.value] = [state.search, state.least];
    update({});
  }

  root.classList.add("explorer");
  root.append(
    html(
      "div",
      { class: "card flush" },
      html(
        "div",
        { class: "tools" },
        html("div", { class: "inline" }, search, html("label", {}, "At least ", least, " %")),
        html("div", { class: "tabs" }, tabs),
      ),
      html("div", { class: "row head" }, headings),
      list.node,
      foot,
    ),
    aside,
  );
  root.addEventListener("keydown", (event) => event.key === "Escape" && close());
  // After Back, a browser refills the boxes by itself, and perhaps with older text.
  for (const type of ["pageshow", "hashchange"]) addEventListener(type, () => job && restore());

  return {
    open,
    show(newJob) {
      const before = job && selectedSubject();
      const next = shown[shown.findIndex((row) => row.subject === before) + 1];
      [job, rows] = [newJob, rowsOf(newJob)];
      // Whoever has just decided the selected pair goes on to the next.
      if (next && before?.ends && !before.final && selectedSubject()?.final)
        remember(selection(next.subject));
      restore();
    },
  };
}
