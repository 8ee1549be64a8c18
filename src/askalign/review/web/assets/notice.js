// A line that says what has just happened.

import { byId } from "dom.js";

const [NOTICE_MS, ERROR_MS] = [2500, 9000];
let timer;

export function notify(text, isError = false) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.className = isError ? "shown error" : "shown";
  clearTimeout(timer);
  timer = setTimeout(() => notice.classList.remove("shown"), isError ? ERROR_MS : NOTICE_MS);
}

export const complain = (error) => notify(error.message, true);

// Shows, inside a dialog, the text that `task` resolves to or else its error.
export async function showOutcome(node, task) {
  node.textContent = "";
  const [text, failed] = await task().then(
    (result) => [result, false],
    (error) => [error.message, true],
  );
  node.classList.toggle("error", failed);
  node.textContent = text ?? "";
}
