// A snapshot, as written by pages/snapshot.py, made into objects that point at each other.

const LINKED = new Set(["confirmed", "match", "doubtful"]);

function readSide({ name, noun, elements: rows }, side) {
  const elements = rows.map(([id, title, role, required, facts, names]) => ({
    side,
    id,
    title,
    role,
    required,
    facts,
    names,
    children: [],
    groups: [],
    pairs: [],
    answers: [],
    comment: "",
  }));
  rows.forEach((row, at) => {
    const element = elements[at];
    [element.parents, element.members] = row.slice(-2).map((all) => all.map((n) => elements[n]));
    for (const parent of element.parents) parent.children.push(element);
    for (const member of element.members) member.groups.push(element);
  });
  return { name, noun, elements, byId: new Map(elements.map((element) => [element.id, element])) };
}

export function readJob(data) {
  const sides = data.sides.map(readSide);
  const endsOf = (source, target) => [sides[0].elements[source], sides[1].elements[target]];
  const pairs = data.pairs.map(([source, target, probability, status, by, relation, weights]) => {
    const pair = {
      ends: endsOf(source, target),
      probability,
      status,
      by,
      relation,
      weights,
      linked: LINKED.has(status),
      final: by === "person",
      answers: [],
      comment: "",
    };
    for (const end of pair.ends) end.pairs.push(pair);
    return pair;
  });
  // An answer or a comment is about a pair or, if one end is missing, about an element.
  const subject = ([source, target]) =>
    source && target ? pairOf(source, target) : (source ?? target);
  const answers = data.answers.map(
    ([source, target, by, verdict, confidence, relation, before, after]) => {
      const ends = endsOf(source, target);
      const answer = {
        ends,
        about: subject(ends),
        by,
        verdict,
        confidence,
        relation,
        before,
        after,
      };
      answer.about?.answers.push(answer);
      return answer;
    },
  );
  for (const [source, target, comment] of data.comments) {
    Object.assign(subject(endsOf(source, target)) ?? {}, { comment });
  }
  return { ...data, sides, pairs, answers, tabular: sides.every((side) => side.noun === "column") };
}

export const pairOf = (one, other) => one.pairs.find((pair) => pair.ends[other.side] === other);

// The ids of a pair, or of an element with "" at the other end.
export const idsOf = (subject) =>
  subject.ends?.map((end) => end.id) ?? ["", ""].with(subject.side, subject.id);

export const partner = (pair, element) => pair.ends[1 - element.side];

// Its own links, and those of the groups of columns that it is part of.
export const linksOf = (element) =>
  [element, ...element.groups].flatMap((one) => one.pairs.filter((pair) => pair.linked));

// Whether a person has said that the element has no partners but those that are confirmed.
export const isSettled = (element) =>
  element.answers.some((answer) => answer.by === "person" && answer.verdict === "yes");

export const bestCandidate = (element) => element.pairs.find((pair) => !pair.final);
