// All that is known of one pair, or of one element.

import { gauge, relationTag, shift, statusTag, tag } from "badges.js";
import { breakable, html, part } from "dom.js";
import { hierarchies } from "hierarchies.js";
import { isSettled, linksOf } from "job.js";
import { waterfall } from "waterfall.js";
import { SIDES, chance, number, said, speaker, title } from "wording.js";

export function facts(job, element) {
  // Values tell most, so they come first.
  const id = element.role !== "group" && element.id;
  const entries = Object.entries({ Values: null, ...element.facts, Id: id });
  const value = (fact) =>
    Array.isArray(fact) ? fact.map((item) => html("span", { class: "chip" }, item)) : fact;
  return html(
    "div",
    { class: "facts" },
    html("small", { class: "clip" }, `${SIDES[element.side]} · ${job.sides[element.side].name}`),
    html("h4", {}, breakable(element.title)),
    html(
      "dl",
      {},
      entries
        .filter(([, fact]) => fact && fact !== element.title)
        .map(([heading, fact]) => [html("dt", {}, heading), html("dd", {}, value(fact))]),
    ),
  );
}

// What was said of a pair or an element, and of the pair's elements as a whole.
export function answersAbout(subject) {
  const lines = [subject, ...(subject.ends ?? [])].flatMap((about) =>
    about.answers.map((answer) =>
      html(
        "p",
        { class: "said" },
        html(
          "span",
          { title: answer.by },
          speaker(answer.by),
          about !== subject && ` on ${about.title}`,
          ": ",
          html("b", {}, said(answer)),
        ),
        shift(answer),
      ),
    ),
  );
  return (
    lines.length > 0 &&
    part(["Answers ", html("small", {}, "with the probability before and after")], lines)
  );
}

const comment = (subject) => subject.comment && html("p", { class: "comment" }, subject.comment);

// Every plausible pair, and the others behind a count.
function pairLinks(job, pairs, open) {
  const link = (pair) =>
    html(
      "button",
      { class: "rival", onclick: () => open(pair) },
      html("span", {}, title(pair.ends)),
      gauge(pair),
    );
  const { plausible = [], others } = Object.groupBy(
    pairs.toSorted((a, b) => b.probability - a.probability),
    (pair) => (pair.linked || pair.probability >= job.minDoubt ? "plausible" : "others"),
  );
  if (!pairs.length) return html("small", {}, "None.");
  const count = others && `${number(others.length)} ${plausible.length ? "more" : "unlikely"}`;
  return [
    plausible.map(link),
    others && html("details", {}, html("summary", {}, count), others.map(link)),
  ];
}

function outcome(pair) {
  if (pair.status === "ruled-out") return "a person gave one of the two other partners, or none";
  if (pair.final) return "decided by a person";
  const how =
    pair.by === "evidence" ? "on the evidence" : `settled by the answer of ${speaker(pair.by)}`;
  return `${chance(pair)} likely, ${how}`;
}

// `open` is called with the pair that a reader goes on to. `actions` go under the heading.
export function pairDetail(job, pair, { open, actions }) {
  const rivals = pair.ends.flatMap((end) => end.pairs.filter((other) => other !== pair));
  const trees = !job.tabular && hierarchies(job, pair.ends);
  return [
    html("h3", {}, title(pair.ends)),
    html(
      "div",
      { class: "inline wrap" },
      statusTag(pair),
      relationTag(pair),
      html("small", {}, outcome(pair)),
    ),
    actions,
    [pair, ...pair.ends].map(comment),
    html(
      "div",
      { class: "halves" },
      pair.ends.map((end) => facts(job, end)),
    ),
    answersAbout(pair),
    part("Reasons for and against", waterfall(job, pair)),
    part("Rivals", pairLinks(job, rivals, open)),
    trees && part("Around the pair", trees),
  ];
}

export function unmatchedTag(element) {
  if (isSettled(element)) return tag("No partner", "confirmed");
  return element.required && element.side === 1 ? tag("Required", "required") : tag("Unmatched");
}

export function elementDetail(job, element, { open, actions }) {
  return [
    html("h3", {}, element.title),
    !linksOf(element).length && html("div", { class: "inline" }, unmatchedTag(element)),
    actions,
    comment(element),
    html("div", { class: "halves" }, facts(job, element)),
    answersAbout(element),
    part("Candidates", pairLinks(job, element.pairs, open)),
  ];
}
