// The review page: starts each part, and asks the server for the first screen.

import { startChat } from "chat.js";
import { byId } from "dom.js";
import { startKeys } from "keys.js";
import { showPairs } from "pairs.js";
import { makePlan } from "plan.js";
import { startProgress } from "progress.js";
import { startQuestion } from "question.js";
import { startQueue } from "queue.js";
import { startSaving } from "save.js";
import { look } from "session.js";
import { startTabs } from "tabs.js";

for (const button of document.querySelectorAll("[data-dialog]")) {
  button.onclick = () => byId(button.dataset.dialog).showModal();
}
for (const button of document.querySelectorAll("[data-close]")) {
  button.onclick = () => button.closest("dialog").close();
}

startTabs({ pairs: showPairs, plan: byId("plan") && makePlan() });
startProgress();
startQueue();
startQuestion();
startChat();
startSaving();
startKeys();
look();
