// The next questions out to a chat model, and its reply back.

import { byId } from "dom.js";
import { showOutcome } from "notice.js";
import { call } from "server.js";
import { change } from "session.js";
import { counted } from "wording.js";

async function showPrompt() {
  const prompt = await call("prompt");
  byId("prompt").value = prompt?.text ?? "Nothing is left to ask.";
  byId("prompt-size").textContent = prompt
    ? `It asks about ${counted(prompt.sources, "source")} and shows ${counted(prompt.targets, "target")}.`
    : "";
  byId("copy").disabled = !prompt;
}

async function copy() {
  byId("prompt").select();
  await navigator.clipboard.writeText(byId("prompt").value);
  return "Copied. Paste it into a new chat.";
}

async function tell() {
  const { receipt } = await change("reply", { text: byId("reply").value }, { id: "", search: "" });
  byId("reply").value = "";
  await showPrompt();
  return receipt;
}

export function startChat() {
  const run = (task) => () => showOutcome(byId("receipt"), task);
  byId("chat").addEventListener(
    "toggle",
    (event) => event.newState === "open" && run(showPrompt)(),
  );
  byId("copy").onclick = run(copy);
  byId("tell").onclick = run(tell);
}
