// The partners that a question offers: suggestions, or the results of a search.

import { gauge, relationTag, statusTag } from "badges.js";
import { breakable, html } from "dom.js";
import { linksOf, pairOf, partner } from "job.js";

// What tells most about a candidate in one line, best first, with the words that lead it in.
const TELLING = {
  Values: "",
  "Value shapes": "like ",
  Parents: "under ",
  Description: "",
  "Also called": "also ",
  Type: "",
};
export const MAX_NUMBERED = 9;

// `pair` is missing if the matchers never proposed it. `ends` may hold a group of which the
// question's element is one column.
export function candidatesOf({ job, side, offered }) {
  return offered.map((ids) => {
    const ends = ids.map((id, at) => job.sides[at].byId.get(id));
    return { ids, ends, element: ends[1 - side], pair: pairOf(...ends) };
  });
}

function hint({ element, ends, pair }, asked) {
  const own = ends[asked.side];
  // Many terms may have one broader term, so only an equivalence elsewhere is worth a warning.
  const taken = linksOf(element)
    .filter((link) => link !== pair && link.relation === "exact")
    .map((link) => partner(link, element).title);
  const heading = Object.keys(TELLING).find((one) => element.facts[one]);
  return [
    own !== asked && `as ${own.title}`,
    taken.length > 0 && `matched with ${taken.join(", ")}`,
    heading && TELLING[heading] + [element.facts[heading]].flat().join(", "),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function candidateRow(candidate, { asked, number, highlighted, onclick }) {
  const { element, pair } = candidate;
  const decided = pair?.status === "confirmed" || pair?.status === "rejected";
  return html(
    "div",
    {
      class: "candidate",
      role: "option",
      id: highlighted && "highlighted",
      "aria-selected": highlighted,
      "data-status": pair?.status,
      onclick,
    },
    number <= MAX_NUMBERED ? html("kbd", {}, number) : html("span", {}),
    html(
      "div",
      {},
      html(
        "span",
        { class: "inline" },
        html("b", {}, breakable(element.title)),
        decided && statusTag(pair),
        pair?.linked && relationTag(pair),
      ),
      html("small", { class: "clip" }, hint(candidate, asked)),
    ),
    pair ? gauge(pair) : html("small", {}, "not suggested"),
  );
}
