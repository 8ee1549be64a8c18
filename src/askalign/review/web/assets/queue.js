// The most useful questions, or the elements that fit what was typed.

import { breakable, byId, empty, fill, html } from "dom.js";
import { onKey } from "keys.js";
import { ask, look, onScreen, screen, view } from "session.js";
import { SIDES, counted, percent } from "wording.js";

const isAsked = ({ side, id }) => screen.question?.side === side && screen.question.id === id;

function goTo(entry) {
  ask(entry);
  byId("candidates").focus();
}

function entryButton(entry) {
  const [partner, probability] = entry.best[0] ?? [];
  return html(
    "button",
    { "aria-current": isAsked(entry), onclick: () => goTo(entry) },
    html("b", { title: `${SIDES[entry.side]}: ${entry.title}` }, breakable(entry.title)),
    html(
      "small",
      { class: "clip" },
      partner ? `${entry.side ? "from" : "to"} ${partner}` : "no candidate",
    ),
    html("small", {}, partner && percent(probability, probability === 1)),
  );
}

// What the readers guessed, and which decisions conflict.
function showNotes(notes) {
  const [summary, list] = byId("notes").children;
  byId("notes").hidden = !notes.length;
  summary.textContent = `${counted(notes.length, "note")} on this job`;
  fill(
    list,
    notes.map((note) => html("p", { class: "note" }, note)),
  );
}

function move(step) {
  const entry = screen.queue[screen.queue.findIndex(isAsked) + step];
  if (entry) ask(entry);
}

export function startQueue() {
  const find = byId("find");
  const tabs = [...byId("sides").children].map((button) => ({
    button,
    side: button.dataset.side ? Number(button.dataset.side) : null,
  }));
  for (const { button, side } of tabs)
    button.onclick = () => look({ queue: side, id: "", search: "" });
  find.oninput = () => look({ find: find.value });
  find.onkeydown = async (event) => {
    if (event.key === "ArrowDown") byId("queue").querySelector("button")?.focus();
    if (event.key !== "Enter") return;
    await look();
    if (screen.queue.length) goTo(screen.queue[0]);
  };
  onKey("questions", { j: () => move(1), k: () => move(-1) });

  onScreen(() => {
    find.value = view.find;
    for (const { button, side } of tabs) button.ariaPressed = side === view.queue;
    const none = view.find ? "Nothing has that name." : "Nothing is in doubt here.";
    fill(byId("queue"), screen.queue.length ? screen.queue.map(entryButton) : empty(none));
    showNotes(screen.notes);
  });
}
