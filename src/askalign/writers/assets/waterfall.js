// Why a pair has its probability: each reason's weight, added to those before it.

import { empty, html } from "dom.js";
import { chance, percent, speaker } from "wording.js";

// A smaller weight would be shown as 0.0.
const MIN_WEIGHT = 0.05;
const SAME_NAME = "same name";
const SMALL = "small reasons";

// For each of the library's reasons, its heading and what it means.
const REASONS = {
  "base rate": [
    "Starting point",
    "How likely a pair is before anything is known of it. Most pairs do not match.",
  ],
  names: ["Names", "How alike the names and synonyms are, by their words and letters."],
  abbreviations: ["Abbreviations", "Whether one name is short for the other."],
  meaning: ["Meaning", "How close a language model finds the names and descriptions."],
  [SAME_NAME]: [
    "Same name",
    "The two share a name. This is all that their names and meanings add.",
  ],
  types: ["Types", "Whether their types agree, and their roles as keys."],
  values: ["Values", "How alike the sample values, their shapes or the permitted values are."],
  tables: ["Tables", "How well the two columns' tables match."],
  structure: ["Surroundings", "Whether their parents, children or neighbours match too."],
  hierarchy: ["Hierarchy", "How the pair fits with the parents and children of both terms."],
  "similar terms": [
    "Similar terms",
    "Whether other sources that are like this one lead to the same target.",
  ],
  competition: [
    "Rivals",
    "An element seldom has two partners, so strong rivals count against a pair, and having none counts for it.",
  ],
  overlap: ["Other answers", "What answers on other pairs showed of how much of this job matches."],
  "not retrieved": [
    "Not suggested",
    "The matchers had not proposed this pair; an answer named it.",
  ],
  "candidate results": [
    "Candidate results",
    "How likely the given results that hold this pair are.",
  ],
  [SMALL]: ["Small reasons", "Reasons that are each too slight to show."],
  person: ["A person", "A person's decision is final."],
};
// Any other reason is a verifier's name.
const VERIFIER = "What its answers add, given how reliable it has proved.";
// Equal names score on all of these, and how the weight falls among them is arbitrary.
const NAME_REASONS = ["names", "abbreviations", "meaning"];

function shareName(ends) {
  const [ours, theirs] = ends.map((end) =>
    [end.title, ...end.names].map((name) => name.toLowerCase().replace(/[\s_-]+/g, "")),
  );
  return ours.some((name) => theirs.includes(name));
}

function reasonsOf(job, pair) {
  const same = shareName(pair.ends);
  const weights = new Map();
  const add = (why, weight) => weights.set(why, (weights.get(why) ?? 0) + weight);
  job.reasons.forEach((why, at) =>
    add(same && NAME_REASONS.includes(why) ? SAME_NAME : why, pair.weights[at]),
  );
  const slight = (weight) => Math.abs(weight) < MIN_WEIGHT;
  const small = [...weights.values()].filter(slight).reduce((sum, weight) => sum + weight, 0);
  return [...weights, [SMALL, small]]
    .filter(([, weight]) => !slight(weight))
    .map(([why, weight]) => ({ why, weight, final: Math.abs(weight) >= job.finalWeight / 2 }))
    .sort((a, b) => a.final - b.final);
}

// A verifier's answer is weighed against its other answers, so a weak no can count in favour.
function describe(pair, { why, weight }) {
  const verdict = pair.answers.findLast((answer) => answer.by === why)?.verdict;
  const [name, meaning] = REASONS[why] ?? [speaker(why), VERIFIER];
  if (verdict !== "yes" && verdict !== "no") return { heading: name, meaning };
  const contrary = why !== "person" && (verdict === "yes") !== weight > 0;
  const caveat =
    contrary &&
    `${name} said ${verdict}, but its answers are weighed against each other, and this ${verdict} ` +
      `was weak enough to count ${weight > 0 ? "in favour" : "against"}.`;
  return { heading: `${name} said ${verdict}`, meaning, caveat };
}

const line = (name, track, ...figures) =>
  html(
    "div",
    { class: "step" },
    html("span", {}, name),
    html("span", { class: "track" }, track),
    figures,
  );

export function waterfall(job, pair) {
  let total = 0;
  const steps = reasonsOf(job, pair).map((reason) => ({
    ...reason,
    ...describe(pair, reason),
    from: total,
    to: (total += reason.weight),
  }));
  if (!steps.length) return empty("No reasons were recorded.");
  const reached = steps.filter((step) => !step.final).map((step) => step.to);
  const [low, high] = [Math.min(-2, ...reached) - 0.5, Math.max(2, ...reached) + 0.5];
  const x = (odds) => (100 * (Math.min(high, Math.max(low, odds)) - low)) / (high - low);

  const bars = steps.map((step, at) => {
    const { heading, meaning, caveat, weight, final, from, to } = step;
    const style = `left: ${x(Math.min(from, to))}%; width: ${Math.abs(x(to) - x(from))}%`;
    const kind = caveat ? "contrary" : weight > 0 ? "for" : "against";
    return line(
      html("span", { title: meaning }, heading),
      [html("i", { class: "even", style: `left: ${x(0)}%` }), html("i", { class: kind, style })],
      html("span", {}, final ? "final" : (weight > 0 ? "+" : "−") + Math.abs(weight).toFixed(1)),
      at === steps.length - 1
        ? html("b", {}, chance(pair))
        : html("small", {}, percent(1 / (1 + Math.exp(-to)))),
    );
  });
  const note = (...text) => html("p", { class: "note" }, text);
  return [
    line(
      "",
      html("small", { style: `left: ${x(0)}%` }, "50%"),
      html("small", {}, "weight"),
      html("small", {}, "so far"),
    ),
    bars,
    steps.map((step) => step.caveat && note(step.caveat)),
    html(
      "details",
      { class: "glossary" },
      html("summary", {}, "What these mean"),
      note(
        html("b", {}, "Weight. "),
        "Weights add up, in log-odds: 0 is an even chance, +2.2 is 90% and −2.2 is 10%.",
      ),
      steps.map((step) => note(html("b", {}, `${step.heading}. `), step.meaning)),
    ),
  ];
}
