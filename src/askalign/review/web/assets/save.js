// Downloading an output, and ending the review.

import { byId, html } from "dom.js";
import { showOutcome } from "notice.js";
import { call, inTurn, post } from "server.js";
import { openTab } from "tabs.js";

// Long enough for a browser to ask where the file should go.
const KEEP_MS = 300_000;

async function download(name) {
  const href = URL.createObjectURL(
    await inTurn(async () => (await post("download", { name })).blob()),
  );
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  return `Downloaded ${name}.`;
}

async function finish() {
  await call("finish");
  byId("save").close();
  for (const part of document.querySelectorAll("nav, #commands")) part.hidden = true;
  openTab("ended");
}

export function startSaving() {
  for (const button of byId("downloads").children) {
    button.onclick = () => showOutcome(byId("saved"), () => download(button.dataset.download));
  }
  byId("finish").onclick = () => showOutcome(byId("saved"), finish);
}
