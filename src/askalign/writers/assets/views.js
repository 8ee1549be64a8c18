// The explorer's rows, and the ways to narrow and sort them.

import { bestCandidate, linksOf } from "job.js";
import { STATUSES } from "wording.js";

// A row is a pair, or an unmatched element beside its best candidate.
export function rowsOf(job) {
  const pairs = job.pairs.map((pair) => ({ subject: pair, pair, ends: pair.ends }));
  const unmatched = job.sides
    .flatMap((side) => side.elements)
    .filter((element) => element.role === "single" && !linksOf(element).length)
    .map((element) => {
      const pair = bestCandidate(element);
      return {
        subject: element,
        element,
        pair,
        ends: pair?.ends ?? [null, null].with(element.side, element),
      };
    });
  return [...pairs, ...unmatched];
}

const ofPairs = (test) => (row, job) => !row.element && test(row.pair, job);

export const VIEWS = {
  matched: ["Matched", ofPairs((pair) => pair.linked)],
  check: [
    "To check",
    ofPairs((pair, job) =>
      pair.linked ? pair.status === "doubtful" : !pair.final && pair.probability >= job.minDoubt,
    ),
  ],
  sources: ["Unmatched sources", (row) => row.element?.side === 0],
  targets: ["Unmatched targets", (row) => row.element?.side === 1],
  rejected: ["Rejected", ofPairs((pair) => pair.status === "rejected")],
  all: ["All", () => true],
};

const alphabet = new Intl.Collator("en", { numeric: true }).compare;
const byTitle = (side) => (a, b) => alphabet(a.ends[side]?.title ?? "", b.ends[side]?.title ?? "");
const byProbability = (a, b) => (a.pair?.probability ?? -1) - (b.pair?.probability ?? -1);
const statuses = Object.keys(STATUSES);
const blocksLoad = (row) => row.element?.side === 1 && row.element.required;
const rank = (row) =>
  row.element
    ? statuses.indexOf("runner-up") - (blocksLoad(row) ? 0.6 : 0.5)
    : statuses.indexOf(row.pair.status);

export const ORDERS = {
  source: ["Source", byTitle(0)],
  target: ["Target", byTitle(1)],
  probability: ["Probability", byProbability],
  status: ["Status", (a, b) => rank(a) - rank(b) || byProbability(b, a)],
};

// Letter case, accents and the marks between words do not matter.
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[\s_-]+/g, " ");

const textOf = (element) =>
  (element.text ??= folded(
    [element.title, element.id, ...element.names, element.facts.Description].join(" "),
  ));

// A test of whether a row holds every typed word, in a name, synonym, id, description or comment.
export function searchFor(typed) {
  const words = folded(typed).split(" ").filter(Boolean);
  return (row) =>
    words.every(
      (word) =>
        (row.element ? [row.element] : row.ends).some((end) => textOf(end).includes(word)) ||
        (row.subject.comment && folded(row.subject.comment).includes(word)),
    );
}
