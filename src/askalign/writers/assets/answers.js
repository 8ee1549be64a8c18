// Every question that was answered, with the probability before and after.

import { shift } from "badges.js";
import { clipped, html } from "dom.js";
import { makeList } from "list.js";
import { said, speaker, title } from "wording.js";

const HEADINGS = ["About", "Asked of", "Answer", "Before → after"];

// `open` is called with the pair or the element that an answer is about.
export function showAnswers(root, job, open) {
  const list = makeList({
    label: "Answers",
    cells: (answer) => [
      clipped(title(answer.ends)),
      html("span", { class: "clip faint", title: answer.by }, speaker(answer.by)),
      clipped(said(answer)),
      shift(answer),
    ],
    onOpen: (answer) => answer.about && open(answer.about),
  });
  root.append(
    html(
      "div",
      { class: "row head" },
      HEADINGS.map((heading) => html("span", {}, heading)),
    ),
    list.node,
  );
  const change = (answer) => Math.abs(answer.after - answer.before);
  list.show(job.answers.toSorted((a, b) => change(b) - change(a)));
}
