// This tab's place in the review, and the steps that it takes. The screen changes only once the
// server has replied, by when the step is in the answer log.

import { recall, remember } from "address.js";
import { readJob } from "job.js";
import { complain, notify } from "notice.js";
import { call, inTurn, post } from "server.js";

const asSide = (text) => ({ source: 0, target: 1 })[text] ?? null;
const sideName = (side) => ["source", "target"][side];
const kept = recall();

// The server's View. With no id, the question is the first in the queue.
export const view = {
  side: asSide(kept.side) ?? 0,
  id: kept.ask ?? "",
  queue: asSide(kept.queue),
  search: "",
  find: "",
};
export let screen = null;

const listeners = [];
export const onScreen = (listener) => listeners.push(listener);

const otherTabs = new BroadcastChannel(location.pathname);
// How many calls are under way that may bring another question or other candidates.
let moving = 0;
let lastLook = 0;

function show(next) {
  const changed = next.version !== screen?.version;
  screen = next;
  if (screen.question) screen.question.job = readJob(screen.question.job);
  remember({ side: view.id && sideName(view.side), ask: view.id, queue: sideName(view.queue) });
  for (const listener of listeners) listener({ changed });
}

export async function whileMoving(task) {
  document.body.ariaBusy = ++moving > 0;
  try {
    return await task();
  } finally {
    document.body.ariaBusy = --moving > 0;
  }
}

// Show another part of the review. Of several that wait, as when one types, only the last is sent.
export function look(changes = {}) {
  Object.assign(view, changes);
  const turn = ++lastLook;
  return whileMoving(() =>
    inTurn(async () => {
      if (turn === lastLook) show(await (await post("screen", { view })).json());
    }),
  ).catch(complain);
}

export const ask = ({ side, id }) => look({ side, id, search: "" });

// Any call that changes the job. `then` is where the view goes if it succeeds.
export function change(name, body, then = {}) {
  return inTurn(async () => {
    const reply = await (
      await post(name, { ...body, version: screen.version, view: { ...view, ...then } })
    ).json();
    Object.assign(view, then, reply.view);
    show(reply);
    otherTabs.postMessage(reply.version);
    if (reply.notice) notify(reply.notice);
    return reply;
  });
}

async function recover(error) {
  await look();
  complain(error);
}

// A key that is pressed before the next question appears is no answer to that question.
export function takeStep(step, then) {
  if (!moving) whileMoving(() => change("step", { step }, then)).catch(recover);
}

export const saveComment = (pair, text, then) =>
  change("step", { step: { action: "comment", pairs: [pair], text } }, then).catch(recover);

export const undo = () => whileMoving(() => change("undo", {})).catch(recover);

// Every pair and element. It is large, so it is fetched only for whatever shows it.
let whole = {};
let described = {};

async function fetchJob() {
  const data = await call("job", { elements: described.elements });
  if (data.sides) described = { elements: data.elements, sides: data.sides };
  return readJob({ ...data, sides: described.sides });
}

export function wholeJob() {
  if (whole.version !== screen.version) {
    whole = { version: screen.version, job: fetchJob() };
    whole.job.catch(() => (whole = {}));
  }
  return whole.job;
}

otherTabs.onmessage = () => look();
