// Keys. One that is an element's data-key presses that button, or goes to that field.

import { byId } from "dom.js";

const bindings = [];

// `actions` has a function for each key. They work while the element with this id is shown.
export const onKey = (id, actions) => bindings.push({ id, actions });

function actionFor(key) {
  const bound = bindings.find(
    ({ id, actions }) => Object.hasOwn(actions, key) && byId(id).checkVisibility(),
  );
  if (bound) return bound.actions[key];
  const control = [...document.querySelectorAll("[data-key]")].find(
    (one) => one.dataset.key === key && one.checkVisibility(),
  );
  return control && (() => (control.matches("input") ? control.focus() : control.click()));
}

export function startKeys() {
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"))
      return;
    if (event.target.matches("input, textarea, select")) {
      if (key === "escape") event.target.blur();
      return;
    }
    if (key === "enter" && event.target.matches("button, summary")) return;
    const action = actionFor(key);
    if (!action) return;
    event.preventDefault();
    // A key that is held down would answer questions that nobody has read.
    if (!event.repeat || key.startsWith("arrow")) action();
  });
}
