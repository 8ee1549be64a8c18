// One question: its element beside the highlighted candidate, and the ways to answer.

import { tag } from "badges.js";
import { MAX_NUMBERED, candidateRow, candidatesOf } from "candidates.js";
import { showComment } from "comment.js";
import { answersAbout, facts } from "detail.js";
import { byId, empty, fill, html, part } from "dom.js";
import { idsOf, isSettled, linksOf } from "job.js";
import { onKey } from "keys.js";
import { showOverview } from "overview.js";
import { look, onScreen, screen, takeStep, view } from "session.js";
import { waterfall } from "waterfall.js";
import { counted, number } from "wording.js";

const relationButtons = [...document.querySelectorAll("[data-relation]")];
const RELATIONS = relationButtons.map((button) => button.dataset.relation);
const NEXT = { id: "", search: "", find: "" };

// The element that is asked about, its candidates, the highlighted one, and the relation of a yes.
let asked,
  candidates = [],
  current,
  relation;

const here = () => ({ side: asked.side, id: asked.id });
const suggestedRelation = (candidate) => candidate?.pair?.relation ?? "exact";

function answer(action, candidate = current) {
  const whole = action === "settle" || action === "skip";
  if (!whole && !candidate) return;
  // A yes to a group of columns is the whole answer for the one column that they make up.
  const grouped = action === "match" && candidate.ends[asked.side] !== asked;
  if (grouped && candidate.pair.status === "confirmed" && !isSettled(asked))
    return answer("settle");
  takeStep(
    {
      action,
      side: grouped ? 1 - asked.side : asked.side,
      pairs: [whole ? idsOf(asked) : candidate.ids],
      relations: [candidate === current ? relation : suggestedRelation(candidate)],
    },
    whole || action === "match" ? NEXT : { ...here(), search: "" },
  );
  byId("candidates").focus({ preventScroll: true });
}

function setRelation(chosen) {
  relation = chosen;
  for (const button of relationButtons) button.ariaPressed = button.dataset.relation === relation;
}

function showButtons() {
  const [settled, status] = [isSettled(asked), current?.pair?.status];
  const confirmed = linksOf(asked).some((pair) => pair.status === "confirmed");
  const replacing = settled && confirmed && status !== "confirmed";
  byId("match").firstChild.textContent = replacing ? "Match this instead" : "Match";
  byId("settle").firstChild.textContent = confirmed ? "No other match" : "No match";
  byId("match").disabled = byId("accept").disabled = !current;
  byId("reject").disabled = !current || (status === "rejected" && current.pair.final);
  byId("settle").disabled = byId("skip").disabled = settled;
  const reopen = () =>
    takeStep({ action: "reopen", side: asked.side, pairs: [idsOf(asked)] }, here());
  const answered = [asked, ...asked.pairs].some((one) =>
    one.answers.some(({ by }) => by === "person"),
  );
  fill(
    byId("standing"),
    settled
      ? tag("Answered", "confirmed")
      : asked.required && asked.side === 1 && tag("Required", "required"),
    answered && html("button", { class: "link", onclick: reopen }, "Reopen"),
  );
}

function showCards(job) {
  function card(element, kind) {
    const node = facts(job, element);
    if (kind) node.classList.add(kind);
    return node;
  }
  const stacks = [
    candidates.map((one) => card(one.element, one !== current && "behind")),
    !current && html("div", { class: "facts empty" }, "No candidate"),
  ];
  const sides = [stacks, stacks].with(
    asked.side,
    card(current?.ends[asked.side] ?? asked, "asked"),
  );
  fill(
    byId("compared"),
    sides.map((cards) => html("div", { class: "stack" }, cards)),
  );
}

function highlight(candidate, chosenRelation = suggestedRelation(candidate)) {
  const { job } = screen.question;
  current = candidate;
  setRelation(chosenRelation);
  const rows = candidates.map((one, at) =>
    candidateRow(one, {
      asked,
      number: at + 1,
      highlighted: one === current,
      onclick: () => highlight(one),
    }),
  );
  fill(
    byId("candidates"),
    rows.length
      ? rows
      : empty(view.search ? "Nothing fits that search." : "No suggestions. Try a search."),
  );
  if (current && candidates.indexOf(current))
    byId("highlighted").scrollIntoView({ block: "nearest" });
  else byId("candidates").scrollTop = 0;

  const ends = current?.ends ?? [null, null].with(asked.side, asked);
  showCards(job);
  fill(
    byId("why"),
    current?.pair && part("Reasons for and against", waterfall(job, current.pair)),
    answersAbout(current?.pair ?? asked),
  );
  showButtons();
  showComment(asked, current);
  showOverview(asked, ends);
}

function show() {
  const { question } = screen;
  byId("question").hidden = !question;
  byId("done").hidden = Boolean(question);
  if (!question) {
    asked = null;
    fill(byId("why"));
    byId("verdict").textContent =
      `${counted(screen.matched, "pair")} matched. By the probabilities, ` +
      `${number(screen.wrong, 1)} are wrong and ${number(screen.missed, 1)} are missed.`;
    return showOverview(null, []);
  }
  const before = JSON.stringify([
    asked?.side,
    candidates.map((one) => [one.ids, one.pair?.status]),
  ]);
  const place = candidates.indexOf(current);
  const same = asked?.side === question.side && asked.id === question.id;
  asked = question.job.sides[question.side].byId.get(question.id);
  candidates = candidatesOf(question);
  fill(byId("asked"), question.wording[0], html("b", {}, asked.title), question.wording[1]);
  byId("search").value = view.search;
  byId("search").placeholder = `Search all of ${question.job.sides[1 - asked.side].name}`;

  // A comment, or a step in another tab, does not move the highlight.
  if (
    before === JSON.stringify([asked.side, candidates.map((one) => [one.ids, one.pair?.status])])
  ) {
    return highlight(candidates[place], relation);
  }
  byId("question").scrollTop = 0;
  // After a no or a "yes, and more", go on to a candidate that is still open.
  const open =
    same && !view.search && !isSettled(asked) && candidates.find((one) => !one.pair?.final);
  highlight(open || candidates[0]);
}

function move(step) {
  const next = candidates[candidates.indexOf(current) + step];
  if (next) highlight(next);
}

export function startQuestion() {
  for (const action of ["match", "accept", "reject", "settle", "skip"])
    byId(action).onclick = () => answer(action);
  for (const button of relationButtons) {
    button.onclick = () => {
      setRelation(button.dataset.relation);
      byId("candidates").focus({ preventScroll: true });
    };
  }
  const moves = { arrowdown: () => move(1), arrowup: () => move(-1), enter: () => answer("match") };
  const picks = Array.from({ length: MAX_NUMBERED }, (_, at) => [
    at + 1,
    () => answer("match", candidates[at] ?? null),
  ]);
  onKey("question", { ...moves, ...Object.fromEntries(picks) });
  onKey("relation", {
    r: () => setRelation(RELATIONS[(RELATIONS.indexOf(relation) + 1) % RELATIONS.length]),
  });

  const search = byId("search");
  search.oninput = () => look({ ...here(), search: search.value });
  search.onkeydown = (event) => {
    if (event.key === "Escape") look({ search: "" });
    const action = !event.isComposing && moves[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  onScreen(show);
}
