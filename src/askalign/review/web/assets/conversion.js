// One column of the plan, or one step: what it does to sample rows, and changing it.

import { fill, html, part } from "dom.js";
import { complain, showOutcome } from "notice.js";
import { call } from "server.js";
import { ask, change } from "session.js";
import { openTab } from "tabs.js";
import { counted } from "wording.js";

// How long typing must pause before the expression is tried.
const PAUSE_MS = 400;
const EXAMPLES_OF_A_CHOICE = 3;

const edit = (fields) => change("edit", { edit: fields });
const button = (label, onclick, kind = "button") => html("button", { class: kind, onclick }, label);
const note = (...text) => html("p", { class: "note" }, text);
const table = (kind, headings, rows) =>
  html(
    "table",
    { class: kind },
    html(
      "tr",
      {},
      headings.map((heading) => html("th", {}, heading)),
    ),
    rows.map((cells) =>
      html(
        "tr",
        {},
        cells.map((content) => html("td", {}, content)),
      ),
    ),
  );

export const cell = (value) => value ?? html("span", { class: "blank" }, "empty");

function examplesTable(examples) {
  return (
    examples?.length > 0 &&
    table(
      "examples",
      ["Row", "Before", "After"],
      examples.map(({ row, before, after, cause }) => [
        html("small", {}, row),
        cell(before),
        [cell(after), cause && html("small", { class: "refused" }, `Rejected: ${cause}`)],
      ]),
    )
  );
}

function choice(place, [name, sql], inUse) {
  const examples = html("div", {});
  call("try", { ...place, sql }).then(
    (found) => fill(examples, examplesTable(found.slice(0, EXAMPLES_OF_A_CHOICE))),
    (error) => fill(examples, note(error.message)),
  );
  return html(
    "div",
    { class: "choice" },
    html(
      "div",
      { class: "inline" },
      html("b", { class: "grow" }, name),
      inUse
        ? html("small", {}, "In use")
        : button("Use this", () => edit({ ...place, sql: name }).catch(complain), "button primary"),
    ),
    html("code", {}, sql),
    examples,
  );
}

function expressionEditor(place, column) {
  const [examples, outcome] = [
    html("div", {}, !column.map && examplesTable(column.examples)),
    html("p", { class: "outcome" }),
  ];
  const save = (fields) => showOutcome(outcome, () => edit({ ...place, ...fields }).then(() => ""));
  const tryOut = () =>
    showOutcome(outcome, async () => {
      fill(
        examples,
        field.value.trim() && examplesTable(await call("try", { ...place, sql: field.value })),
      );
    });
  let timer;
  const field = html(
    "textarea",
    {
      id: "expression",
      spellcheck: "false",
      "aria-label": "Expression",
      placeholder: "A source column, a 'constant', or an SQL expression",
      oninput() {
        saveButton.disabled = false;
        clearTimeout(timer);
        timer = setTimeout(tryOut, PAUSE_MS);
      },
    },
    column.fill?.expression,
  );
  const saveButton = html(
    "button",
    { class: "button primary", disabled: true, onclick: () => save({ sql: field.value }) },
    "Save",
  );
  return [
    part(
      "Filled by",
      field,
      html(
        "div",
        { class: "inline wrap" },
        saveButton,
        button("Pick a source column", () =>
          ask({ side: 1, id: column.id }).then(() => openTab("questions")),
        ),
        column.mappable &&
          column.examples.length > 0 &&
          button("Map its values", () => save({ map: true })),
        column.fill?.changed && button("Discard the change", () => save({ sql: null })),
      ),
      outcome,
    ),
    html("div", { class: "actions" }, examples),
  ];
}

// Enter goes on to the next value, and leaving a field saves it.
function toNextField(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  const next = event.target.closest("tr").nextSibling?.querySelector("input");
  if (next) next.focus();
  else event.target.blur();
}

function partnerField(place, { value, partner, open }, permitted) {
  const save = (to, field) =>
    edit({ ...place, value, partner: to }).then(
      () => field?.classList.remove("undecided"),
      complain,
    );
  const attributes = { class: open && "undecided", "aria-label": `What ${value} becomes` };
  if (!permitted.length) {
    const onchange = (event) => save(event.target.value || null, event.target);
    return html(
      "span",
      { class: "inline" },
      html("input", {
        ...attributes,
        value: open ? "" : partner,
        placeholder: open ? "undecided" : "empty",
        onchange,
        onkeydown: toNextField,
      }),
      open && button("empty", () => save(null), "link"),
    );
  }
  const options = [...new Set([...permitted, open ? null : partner, null])];
  return html(
    "select",
    { ...attributes, onchange: (event) => save(options[event.target.value], event.target) },
    open && html("option", { selected: true, disabled: true }, "Choose…"),
    options.map((option, at) =>
      html("option", { value: at, selected: !open && option === partner }, option ?? "(empty)"),
    ),
  );
}

export function valueMap({ step, column }) {
  const [place, { entries, permitted, hidden, open }] = [
    { step: step.name, column: column.name },
    column.map,
  ];
  if (hidden) {
    return part(
      "Value map",
      note(
        "These values are hidden.",
        open > 0 &&
          ` ${counted(open, "of them is", "of them are")} undecided: see the plan's file.`,
      ),
    );
  }
  return part(
    "Value map",
    table(
      "values",
      ["Value", "Becomes"],
      entries
        .toSorted((a, b) => b.open - a.open)
        .map((entry) => [
          [entry.value, entry.note && html("small", {}, entry.note)],
          partnerField(place, entry, permitted),
        ]),
    ),
  );
}

export function columnDetail({ step, column, title }, status) {
  const place = { step: step.name, column: column.name };
  const {
    expression,
    question,
    choices = {},
    note: remark,
    lookup,
    proposedBy,
  } = column.fill ?? {};
  return [
    html("h3", {}, title),
    html(
      "div",
      { class: "inline wrap" },
      status,
      html("small", {}, [column.type, column.required && "required"].filter(Boolean).join(", ")),
    ),
    question && html("p", { class: expression ? "note" : "open-item" }, question),
    remark && !column.map && note(remark),
    lookup && note(`Each result is looked up in ${lookup}.`),
    proposedBy && note(`Proposed by ${proposedBy}.`),
    Object.entries(choices).map((entry) => choice(place, entry, entry[1] === expression)),
    expressionEditor(place, column),
  ];
}

export function stepDetail({ step }, status) {
  const settle = (keep) => () => edit({ step: step.name, keep }).catch(complain);
  const line = (text) => html("p", {}, html("code", {}, text));
  return [
    html("h3", {}, step.name),
    status,
    step.question && [
      html("p", { class: "open-item" }, step.question),
      html(
        "div",
        { class: "inline actions" },
        button("It is right", settle(true), "button primary"),
        button("Do not fill this table", settle(false)),
      ),
    ],
    step.source &&
      part(
        step.distinct ? "One row for each different result from" : "One row for each row of",
        line(step.source),
      ),
    step.joins.length > 0 && part("Joined with", step.joins.map(line)),
    step.where && part("Only where", line(step.where)),
    note("Joins and filters are changed in the plan's file."),
  ];
}
