// The comment on the highlighted pair, or on the element that is asked about.

import { byId } from "dom.js";
import { idsOf } from "job.js";
import { saveComment } from "session.js";

const [field, scope] = [byId("comment"), byId("comment-on")];
let shownFor;

export function showComment(asked, candidate) {
  scope.disabled = !candidate;
  if (!candidate) scope.value = "element";
  scope.onchange = () => showComment(asked, candidate);
  const onPair = scope.value === "pair";
  const ids = onPair ? candidate.ids : idsOf(asked);
  // A new screen, as from another tab, leaves alone what is being typed.
  if (document.activeElement !== field || shownFor !== JSON.stringify(ids)) {
    field.value = (onPair ? candidate.pair : asked)?.comment ?? "";
  }
  shownFor = JSON.stringify(ids);
  field.onchange = () => saveComment(ids, field.value);
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.stopPropagation();
    byId("candidates").focus({ preventScroll: true });
  };
}
