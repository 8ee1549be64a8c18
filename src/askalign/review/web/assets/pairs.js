// All pairs: the report's explorer, with buttons that decide one pair or all that are listed.

import { byId, html } from "dom.js";
import { makeExplorer } from "explorer.js";
import { idsOf } from "job.js";
import { complain } from "notice.js";
import { ask, takeStep, whileMoving, wholeJob } from "session.js";
import { openTab } from "tabs.js";
import { counted, number } from "wording.js";

const button = (label, onclick, attributes = {}) =>
  html("button", { class: "button", onclick, ...attributes }, label);

const decide = (action, pairs) => () =>
  takeStep({ action, pairs: pairs.map(idsOf), relations: pairs.map((pair) => pair.relation) });

function askButton(label, element, attributes) {
  return button(label, () => ask(element).then(() => openTab("questions")), attributes);
}

function actions(subject) {
  if (!subject.ends) {
    return html(
      "div",
      { class: "inline actions" },
      askButton("Find its match", subject, { class: "button primary" }),
    );
  }
  const decided = subject.final && subject.status;
  return html(
    "div",
    { class: "inline wrap actions" },
    decided !== "confirmed" &&
      button(["Yes", html("kbd", {}, "Y")], decide("accept", [subject]), {
        class: "button primary",
        "data-key": "y",
      }),
    decided !== "rejected" &&
      button(["No", html("kbd", {}, "N")], decide("reject", [subject]), { "data-key": "n" }),
    decided && button("Reopen", decide("reopen", [subject])),
    askButton("Other targets", subject.ends[0]),
    askButton("Other sources", subject.ends[1]),
  );
}

// Only what is chosen can be accepted in bulk: a list of runners-up has several for each element.
function bulkActions(pairs) {
  const open = pairs.filter((pair) => !pair.final);
  const matches = open.filter((pair) => pair.linked);
  const wrong = matches.reduce((sum, pair) => sum + 1 - pair.probability, 0);
  return [
    matches.length > 0 && html("small", {}, `${number(wrong, 1)} of the matches expected wrong`),
    open.length > 0 && button(`Reject ${counted(open.length, "pair")}`, decide("reject", open)),
    matches.length > 0 &&
      button(`Accept ${counted(matches.length, "match", "matches")}`, decide("accept", matches), {
        class: "button primary",
      }),
  ];
}

const explorer = makeExplorer(byId("pairs"), { actions, bulkActions });

export const showPairs = () => whileMoving(() => wholeJob().then(explorer.show)).catch(complain);
