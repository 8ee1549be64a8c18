// The parts of the review, of which one is shown at a time.

import { recall, remember } from "address.js";
import { byId } from "dom.js";
import { onScreen } from "session.js";

// For each part, what brings it up to date. Only the open one is kept so.
let updates;
let current;

export function openTab(name) {
  current = name;
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  for (const button of document.querySelectorAll("nav [data-tab]"))
    button.ariaPressed = button.dataset.tab === name;
  remember({ tab: name !== "questions" && name !== "ended" && name });
  document.activeElement?.blur(); // Enter would press the tab's button again.
  document.querySelector(`#${name} .list`)?.focus({ preventScroll: true });
  updates[name]?.();
}

export function startTabs(parts) {
  updates = parts;
  for (const button of document.querySelectorAll("[data-tab]"))
    button.onclick = () => openTab(button.dataset.tab);
  const { tab } = recall();
  onScreen(({ changed }) => {
    if (!current) openTab(Object.hasOwn(parts, tab) && byId(tab) ? tab : "questions");
    else if (changed) updates[current]?.();
  });
}
