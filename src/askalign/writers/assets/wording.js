// Numbers, names and answers in words.

export const SIDES = ["Source", "Target"];

export const STATUSES = {
  confirmed: "Confirmed",
  match: "Match",
  doubtful: "Doubtful match",
  "runner-up": "Not chosen",
  rejected: "Rejected",
  "ruled-out": "Ruled out",
};

export const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

// Only a person's decision is certain.
export function percent(probability, certain = false) {
  if (!certain && probability >= 0.995) return ">99%";
  if (!certain && probability < 0.005) return "<1%";
  return `${Math.round(100 * probability)}%`;
}

export const chance = (pair) => percent(pair.probability, pair.final);

export const title = (ends) =>
  ends
    .filter(Boolean)
    .map((end) => end.title)
    .join(" → ");

// "local:google/flan-t5-large" is known as "flan-t5-large".
export const speaker = (by) => (by === "person" ? "A person" : by.replace(/^\w+:(.*\/)?/, ""));

export function said({ ends, verdict, confidence, relation }) {
  const alone = ends.includes(undefined);
  if (alone && verdict === "yes") {
    const confirmed = ends.find(Boolean).pairs.some((pair) => pair.status === "confirmed");
    return confirmed ? "no other partner" : "no partner";
  }
  const words = verdict === "passed" ? "passed over" : verdict;
  const kind = verdict === "yes" && relation !== "exact" ? `, ${relation}` : "";
  return words + kind + (confidence == null ? "" : ` (${percent(confidence)} sure)`);
}
