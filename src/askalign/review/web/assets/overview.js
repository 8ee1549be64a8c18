// The picture beside the question: the whole job for tables, and both hierarchies for terms.

import { legend } from "bridge.js";
import { byId, empty, fill } from "dom.js";
import { hierarchies } from "hierarchies.js";
import { complain } from "notice.js";
import { ask, screen, wholeJob } from "session.js";
import { makeTableMap } from "tables.js";

const picture = byId("picture");
const map = makeTableMap(picture, { open: ask });
let latest = 0;

async function showTables(asked, ends) {
  const turn = ++latest;
  const job = await wholeJob();
  if (turn !== latest) return;
  const inJob = (element) => element && job.sides[element.side].byId.get(element.id);
  if (asked) map.follow(inJob(asked));
  map.show(job, ends.map(inJob));
  reveal();
}

// Scrolls the picture alone. Where the whole page scrolls, scrollIntoView would move that too.
function reveal() {
  const [card, node] = [byId("overview"), picture.querySelector(".node.current")];
  const top = node?.offsetTop - card.scrollTop;
  if (top < 0 || top > card.clientHeight - node?.offsetHeight)
    card.scrollTop = node.offsetTop - card.clientHeight / 2;
}

// `ends` has the source and the target on the screen, either of which may be missing.
export function showOverview(asked, ends) {
  if (picture.hasAttribute("data-tabular")) return showTables(asked, ends).catch(complain);
  const trees = asked && hierarchies(screen.question.job, ends, ask);
  fill(
    picture,
    trees
      ? [trees, legend()]
      : empty(asked ? "Neither has a parent or a child." : "No pair is open."),
  );
  reveal();
}
