"use strict";
// Users' text reaches the page only as text nodes and attribute values, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const ROW = 36; // the height of .row

const sides = data.sides.map((side) =>
  side.elements.map(([title, id, facts, required]) => ({ title, id, facts, required, pairs: [] })));
const pairs = data.pairs.map((row) => {
  const pair = { ends: [sides[0][row[0]], sides[1][row[1]]], p: row[2], chosen: row[3], by: data.deciders[row[4]], row };
  for (const end of pair.ends) end.pairs.push(pair);
  return pair;
});

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const clipped = (text, whole = text) => html("span", { class: "clip", title: whole }, text);
const brief = (verifier) => clipped(verifier.replace(/^\w+:(.*\/)?/, ""), verifier);
const empty = (text) => html("p", { class: "empty" }, text);
const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });

// Only a person's decision is certain.
function percent(p, certain) {
  if (!certain && p >= 0.995) return ">99%";
  if (!certain && p < 0.005) return "<1%";
  return `${Math.round(100 * p)}%`;
}
const byPerson = (pair) => pair.by === "person";
const chance = (pair) => percent(pair.p, byPerson(pair));
const gauge = (pair) =>
  html("span", { class: `inline ${!pair.chosen ? "unchosen" : pair.p < data.sure ? "doubtful" : ""}` },
    html("span", { class: "meter" }, html("i", { style: `width: ${100 * pair.p}%` })),
    html("b", {}, chance(pair)));

function searcher(input) {
  const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
  const text = (end) => (end.text ??= `${end.title} ${end.id}`.toLowerCase());
  return (ends) => words.every((word) => ends.some((end) => text(end).includes(word)));
}

// A scrolling list that holds only the rows in view.
function makeList(box, makeRow) {
  const content = box.appendChild(html("div", {}));
  const list = {
    items: [],
    show(items) {
      list.items = items;
      box.scrollTop = 0;
      list.draw();
    },
    draw() {
      const first = Math.floor(box.scrollTop / ROW);
      const rows = list.items.slice(first, first + Math.max(8, box.clientHeight / ROW + 2));
      content.style.height = rows.length ? `${list.items.length * ROW}px` : "";
      content.style.paddingTop = `${first * ROW}px`;
      content.replaceChildren(...(rows.length ? rows.map(makeRow) : [empty("None.")]));
    },
  };
  box.onscroll = list.draw;
  new ResizeObserver(() => requestAnimationFrame(list.draw)).observe(box);
  return list;
}

// One pair in detail

function waterfall(pair) {
  let total = 0;
  const steps = data.reasons
    .map((why, at) => ({ why, part: Number(pair.row[5 + at]) }))
    .filter((step) => step.part)
    .sort((a, b) => Number.isFinite(b.part) - Number.isFinite(a.part))
    .map((step) => ({ ...step, from: total, to: (total += step.part) }));
  if (!steps.length) return [empty("No reasons were recorded.")];
  const finite = steps.map((step) => step.to).filter(Number.isFinite);
  const low = Math.min(-2, ...finite) - 0.5;
  const high = Math.max(2, ...finite) + 0.5;
  const x = (odds) => (100 * (Math.min(high, Math.max(low, odds)) - low)) / (high - low);
  const line = (name, track, ...figures) =>
    html("div", { class: "step" }, name, html("span", { class: "track" }, track), figures);
  return [
    line(html("span", {}), html("small", { style: `left: ${x(0)}%` }, "50%"),
      html("small", {}, "weight"), html("small", {}, "so far")),
    ...steps.map(({ why, part, from, to }, at) => {
      const final = !Number.isFinite(part);
      const bar = `left: ${x(Math.min(from, to))}%; width: ${Math.abs(x(to) - x(from))}%`;
      return line(brief(why),
        [html("i", { class: "even", style: `left: ${x(0)}%` }), html("i", { class: part > 0 ? "for" : "against", style: bar })],
        html("span", {}, final ? "final" : (part > 0 ? "+" : "−") + Math.abs(part).toFixed(1)),
        at === steps.length - 1 ? html("b", {}, chance(pair)) : html("small", {}, percent(1 / (1 + Math.exp(-to)))));
    }),
  ];
}

const context = (end, side) =>
  html("dl", {}, Object.entries({ [side ? "Target" : "Source"]: end.id, ...end.facts }).flatMap(([heading, fact]) => [
    html("dt", {}, heading),
    html("dd", {}, Array.isArray(fact) ? fact.map((item) => html("span", {}, item)) : fact),
  ]));
const title = (pair) => pair.ends.map((end) => end.title).join(" → ");

let selected;
function select(pair) {
  selected = pair;
  pairList.draw();
  if (!pair) return byId("detail").replaceChildren(empty("No pair to show."));
  const rivals = pair.ends.flatMap((end) => end.pairs.filter((other) => other !== pair).slice(0, 3));
  const status = pair.chosen ? "Match" : byPerson(pair) ? "Rejected" : "Not chosen";
  byId("detail").replaceChildren(
    html("h3", {}, title(pair)),
    html("div", { class: "inline" }, html("span", { class: pair.chosen ? "tag yes" : "tag" }, status),
      html("small", {}, `${chance(pair)} probability, decided by ${pair.by}`)),
    html("div", { class: "halves" }, pair.ends.map(context)),
    html("h4", {}, "Reasons ", html("small", {}, "for and against, in log-odds")),
    ...waterfall(pair),
    html("h4", {}, "Rivals"),
    ...rivals.sort((a, b) => b.p - a.p).map((rival) =>
      html("button", { class: "rival", onclick: () => select(rival) }, clipped(title(rival)), gauge(rival))),
    rivals.length ? "" : html("small", {}, "None worth showing."));
}

// The list of pairs

const views = Object.entries({
  Matched: (pair) => pair.chosen,
  "To check": (pair) => !byPerson(pair) && (pair.chosen ? pair.p < data.sure : pair.p >= data.doubt),
  "Runners-up": (pair) => !pair.chosen && !byPerson(pair),
  Rejected: (pair) => !pair.chosen && byPerson(pair),
}).map(([name, test]) => ({ name, pairs: pairs.filter(test) }));
const alphabet = (a, b) => a.localeCompare(b, "en");
const orders = [
  (a, b) => alphabet(a.ends[0].title, b.ends[0].title),
  (a, b) => alphabet(a.ends[1].title, b.ends[1].title),
  (a, b) => a.p - b.p,
  (a, b) => alphabet(a.by, b.by),
];
const state = { view: views[0], column: 2, order: -1 };

const pairList = makeList(byId("pairs"), (pair) =>
  html("div", { class: "row link", role: "option", "aria-selected": pair === selected, onclick: () => select(pair) },
    pair.ends.map((end) => clipped(end.title)), gauge(pair), html("small", {}, brief(pair.by))));

function filter() {
  const matches = searcher(byId("search"));
  const found = state.view.pairs.filter((pair) => matches(pair.ends));
  byId("found").textContent = `${number(found.length)} of ${number(state.view.pairs.length)} pairs. Select one to see its reasons.`;
  pairList.show(found);
  select(found[0]);
}

function update(change) {
  Object.assign(state, change);
  state.view.pairs.sort((a, b) => state.order * orders[state.column](a, b));
  for (const view of views) view.tab.setAttribute("aria-pressed", view === state.view);
  headings.forEach((heading, column) => (heading.dataset.order = column === state.column ? state.order : 0));
  filter();
}

for (const view of views) {
  view.tab = html("button", { onclick: () => update({ view }) }, view.name, html("small", {}, number(view.pairs.length)));
  if (view.pairs.length || view === views[0]) byId("tabs").append(view.tab);
}
const headings = [...byId("sort").children];
headings.forEach((heading, column) => {
  heading.onclick = () => update({ column, order: column === state.column ? -state.order : 1 });
});
byId("search").oninput = filter;
byId("pairs").onkeydown = (event) => {
  const at = pairList.items.indexOf(selected) + { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!pairList.items[at]) return;
  event.preventDefault();
  const box = event.currentTarget;
  box.scrollTop = Math.min(at * ROW, Math.max(box.scrollTop, (at + 1) * ROW - box.clientHeight));
  select(pairList.items[at]);
};
update({});

// The unmatched

sides.forEach((elements, side) => {
  const list = makeList(byId(`unmatched-${side}`), (end) => {
    const best = end.pairs.find((pair) => !byPerson(pair));
    const onclick = () => {
      select(best);
      byId("detail").scrollIntoView({ block: "nearest" });
    };
    return html("div", best ? { class: "row two link", onclick } : { class: "row two" },
      html("span", { class: "inline" }, clipped(end.title), end.required && html("span", { class: "tag alert" }, "required")),
      html("span", { class: "inline" }, best && clipped(best.ends[1 - side].title), html("small", {}, best ? chance(best) : "none")));
  });
  const input = byId(`search-${side}`);
  input.oninput = () => {
    const matches = searcher(input);
    list.show(elements.slice(0, data.sides[side].unmatched).filter((end) => matches([end])));
  };
  input.oninput();
});

// Uncertainty against budget

function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * [1, 2, 5, 10].find((size) => most / (size * power) <= 5.001);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, at) => at * step);
}

function curve({ points, unit, budget }) {
  if (points.length < 2) return [empty("No questions were asked.")];
  const [first, last] = [points[0], points.at(-1)];
  const amount = (value) => (unit === "usd" ? `$${number(value, 4)}` : number(value));
  const spent = (value) => amount(value) + (unit === "usd" ? "" : ` ${unit}`);
  // A budget far beyond what was spent would squeeze the curve into a corner.
  const showBudget = budget > 0 && budget <= 4 * last[0];
  const across = ticks(Math.max(last[0], showBudget ? budget : 0, unit === "usd" ? 0.001 : 5));
  const up = ticks(points.reduce((most, point) => Math.max(most, point[1]), 0.1));
  const x = (value) => 50 + (520 * value) / across.at(-1);
  const y = (value) => 200 - (170 * value) / up.at(-1);
  const label = (left, top, anchor, text) => svg("text", { x: left, y: top, "text-anchor": anchor }, text);
  const path = points.map(([cost, errors]) => `${x(cost)},${y(errors)}`).join(" ");
  return [
    svg("svg", { viewBox: "0 0 600 240", role: "img", "aria-label": "Expected errors against spending" },
      up.flatMap((tick) => [svg("line", { x1: 50, x2: 570, y1: y(tick), y2: y(tick) }), label(42, y(tick) + 4, "end", number(tick, 2))]),
      across.map((tick) => label(x(tick), 218, "middle", amount(tick))),
      label(0, 14, "start", "Expected errors"),
      label(310, 237, "middle", { pairs: "Pairs asked about", tokens: "Tokens spent", usd: "Money spent" }[unit]),
      showBudget && [svg("line", { class: "budget", x1: x(budget), x2: x(budget), y1: 22, y2: 200 }), label(x(budget), 14, "middle", "Budget")],
      svg("polygon", { points: `${x(first[0])},200 ${path} ${x(last[0])},200` }),
      svg("polyline", { points: path }),
      points.map(([cost, errors, bits]) => svg("circle", { cx: x(cost), cy: y(errors), r: 3 },
        svg("title", {}, `${spent(cost)}: ${number(errors, 1)} expected errors, ${number(bits, 1)} bits`)))),
    html("small", {}, `After ${spent(last[0])}, expected errors went from ${number(first[1], 1)} to ${number(last[1], 1)}, ` +
      `and entropy from ${number(first[2], 1)} to ${number(last[2], 1)} bits.`),
  ];
}
byId("curve").append(...curve(data.curve));
