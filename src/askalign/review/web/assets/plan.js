// The plan: how each target column is filled, what is still open, and which rows would be rejected.

import { recall, remember } from "address.js";
import { tag } from "badges.js";
import { cell, columnDetail, stepDetail, valueMap } from "conversion.js";
import { byId, classes, clipped, empty, fill, html } from "dom.js";
import { makeList } from "list.js";
import { complain } from "notice.js";
import { call } from "server.js";
import { counted, number } from "wording.js";

const isOpen = ({ step, column }) =>
  column
    ? Boolean(column.fill && (!column.fill.expression || column.map?.open))
    : Boolean(step.question);

// A target may have hundreds of columns that nothing fills, so those have a tab of their own.
const VIEWS = {
  Filled: ({ column }) => !column || column.fill || column.required,
  Open: isOpen,
  Rejecting: (row) => row.rejected > 0,
  "Not filled": ({ column }) => column && !column.fill,
};

// A row is a target column or, where there is something to say of it, a whole step.
function rowsOf(plan) {
  return plan.steps.flatMap((step) => {
    const heading = plan.steps.length > 1 || step.source || step.question || step.where;
    const refusals = plan.refusals.filter((refusal) => refusal.step === step.name);
    const isColumn = (place) => step.columns.some((column) => column.name === place);
    return [...(heading ? [null] : []), ...step.columns].map((column) => ({
      step,
      column,
      key: JSON.stringify([step.name, column?.name]),
      title:
        column && plan.steps.length > 1 ? `${step.name}.${column.name}` : (column ?? step).name,
      rejected: refusals
        .filter(({ place }) => (column ? place === column.name : !isColumn(place)))
        .reduce((sum, refusal) => sum + refusal.rows, 0),
    }));
  });
}

function statusOf(row) {
  const { column, rejected } = row;
  if (isOpen(row))
    return tag(column?.map?.open ? `${number(column.map.open)} open` : "Open", "doubtful");
  if (rejected) return tag(`${number(rejected)} rejected`, "rejected");
  if (!column) return html("span", {});
  if (column.fill) return tag("Ready", "confirmed");
  return column.required
    ? tag("Required", "required")
    : tag(column.automatic ? "Automatic" : "Empty");
}

function cells(row) {
  const { step, column } = row;
  const accepted = column?.examples?.filter((one) => !one.cause) ?? [];
  const example = accepted.find((one) => one.before !== one.after) ?? accepted[0];
  const how = column
    ? (column.fill?.expression ?? "") + (column.map ? ", mapped" : "")
    : step.source && `from ${step.source}`;
  return [
    html("span", { class: classes({ clip: true, table: !column }), title: row.title }, row.title),
    how
      ? html("code", { class: "inline" }, clipped(how))
      : html("span", { class: "inline faint" }, clipped(column?.fill?.question ?? "")),
    html(
      "span",
      { class: "clip faint" },
      example && [
        example.before && example.before !== example.after && [example.before, " → "],
        cell(example.after),
      ],
    ),
    statusOf(row),
  ];
}

function countsSentence({ counts, allRows, open }) {
  const [read, written, rejected] = ["read", "written", "rejected"].map((fate) =>
    counts.reduce((sum, count) => sum + count[fate], 0),
  );
  if (!read) return counts.length ? "The source has no rows to try the plan on." : "";
  return (
    `${allRows ? "Of all" : "Of"} ${counted(read, allRows ? "row" : "sampled row")}, ` +
    `${number(written)} would be written and ${rejected ? number(rejected) : "none"} rejected${open ? ", so far" : ""}.`
  );
}

function refusalButton({ step, place, cause, rows, examples }, open) {
  const named = examples
    .map(([row, value]) => `row ${row}${value == null ? "" : ` “${value}”`}`)
    .join(", ");
  return html(
    "button",
    { onclick: () => open(JSON.stringify([step, place])) },
    html("b", {}, counted(rows, "row")),
    `: ${place} ${cause}. `,
    html("small", {}, named, rows > examples.length && ", …"),
  );
}

// Returns the function that brings the plan up to date.
export function makePlan() {
  const aside = byId("conversion").parentNode;
  const close = () => aside.classList.remove("open");
  let rows = [],
    view = "Filled",
    selected;

  const list = makeList({
    label: "Columns",
    cells,
    onSelect: select,
    onOpen: () => aside.classList.add("open"),
  });
  const tabs = Object.keys(VIEWS).map((name) =>
    html("button", { onclick: () => showRows(null, name) }, name, html("small", {})),
  );

  function select(row) {
    // One value is saved while the next is being typed, so a map that is in use is not redrawn.
    const inUse =
      row?.key === selected?.key && document.activeElement.matches("#value-map :is(input, select)");
    if (!inUse) fill(byId("value-map"), row?.column?.map && valueMap(row));
    selected = row;
    remember({ column: row?.key });
    const draw = row?.column ? columnDetail : stepDetail;
    fill(byId("column"), row ? draw(row, statusOf(row)) : empty("Nothing to show."));
  }

  // With no row of that key, the first that is open is selected.
  function showRows(key, newView = view) {
    view = newView;
    Object.entries(VIEWS).forEach(([name, test], at) => {
      tabs[at].ariaPressed = name === view;
      tabs[at].lastChild.textContent = number(rows.filter(test).length);
    });
    const shown = rows.filter(VIEWS[view]);
    const row = shown.find((one) => one.key === key) ?? shown.find(isOpen) ?? shown[0];
    list.show(shown, row);
    select(row);
  }

  function show(plan) {
    rows = rowsOf(plan);
    const state = plan.open ? `${counted(plan.open, "open item")} to settle` : "Nothing is open";
    byId("plan-state").textContent = plan.steps.length
      ? state
      : "Match a column, and the plan will follow";
    byId("plan-counts").textContent = countsSentence(plan);
    byId("plan-error").textContent = plan.error;
    byId("all-rows").hidden =
      plan.allRows || !plan.canRunAll || !plan.counts.some((count) => count.read);
    fill(
      byId("refusals"),
      plan.refusals.map((refusal) => refusalButton(refusal, (key) => showRows(key, "Filled"))),
    );
    showRows(selected?.key ?? recall().column);
  }

  async function update(allRows) {
    byId("plan").ariaBusy = byId("all-rows").disabled = true;
    await call("plan", { allRows }).then(show, complain);
    byId("plan").ariaBusy = byId("all-rows").disabled = false;
  }

  byId("plan-head").after(list.node);
  fill(byId("plan-views"), tabs);
  byId("all-rows").onclick = () => update(true);
  aside.querySelector(".close").onclick = close;
  byId("plan").addEventListener("keydown", (event) => event.key === "Escape" && close());
  return () => update(false);
}
