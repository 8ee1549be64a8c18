// The report: the shared components, over the data that is in the file.

import { showAnswers } from "answers.js";
import { curve } from "curve.js";
import { byId, fill } from "dom.js";
import { makeExplorer } from "explorer.js";
import { linksOf, readJob } from "job.js";
import { makeTableMap } from "tables.js";

const data = JSON.parse(byId("data").textContent);
const job = readJob(data.job);

const explorer = makeExplorer(byId("explorer"));
explorer.show(job);

function open(subject) {
  explorer.open(subject);
  byId("explorer").scrollIntoView({ block: "nearest" });
}

if (job.tabular && job.pairs.some((pair) => pair.linked)) {
  byId("overview").hidden = false;
  makeTableMap(byId("map"), { open: (column) => open(linksOf(column)[0] ?? column) }).show(job);
}
if (byId("answers")) showAnswers(byId("answers"), job, open);
if (byId("curve")) fill(byId("curve"), curve(data.curve));
