// The small signs of how a pair stands.

import { html } from "dom.js";
import { STATUSES, chance, percent } from "wording.js";

export const tag = (text, status) => html("span", { class: "tag", "data-status": status }, text);

export const statusTag = (pair) => tag(STATUSES[pair.status], pair.status);

export const relationTag = (pair) =>
  pair.relation !== "exact" &&
  html("span", { class: "tag", title: `The target is ${pair.relation}` }, pair.relation);

// A link of another kind, in a job for equivalences, has no probability worth showing.
export const gauge = (pair) =>
  pair.status === "confirmed" && !pair.probability
    ? html("span", {})
    : html(
        "span",
        { class: "inline gauge", "data-status": pair.status },
        html("span", { class: "meter" }, html("i", { style: `width: ${100 * pair.probability}%` })),
        html("b", {}, chance(pair)),
      );

export function shift({ by, verdict, before, after }) {
  const certain = by === "person" && verdict !== "unsure" && after % 1 === 0;
  return html(
    "span",
    { class: "shift" },
    `${percent(before)} → `,
    html("b", {}, percent(after, certain)),
  );
}
