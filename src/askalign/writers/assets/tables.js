// Which tables feed which, opening into their columns.

import { bridge, legend } from "bridge.js";
import { fill, html } from "dom.js";
import { isSettled, linksOf } from "job.js";
import { chance, counted, title } from "wording.js";

// Beyond this many, a side's unmatched columns are folded into one line.
const MAX_UNMATCHED = 40;

const singles = (element) => (element.members.length ? element.members : [element]);
const tableOf = (column) => singles(column)[0].parents.find((parent) => parent.role === "table");
const columnsOf = (elements) => elements.filter((element) => element.role === "single");

// Puts each node of the right side level with its partners, so that few lines cross.
function untangled([left, right], links) {
  const places = new Map(left.map((node, at) => [node.key, at]));
  const heaviest = new Map(
    links
      .toSorted((a, b) => (a.width ?? 0) - (b.width ?? 0))
      .filter(({ keys }) => places.has(keys[0]))
      .map(({ keys }) => [keys[1], places.get(keys[0])]),
  );
  const place = (node) => heaviest.get(node.key) ?? left.length;
  return [left, right.toSorted((a, b) => place(a) - place(b))];
}

function tableLinks(job) {
  const links = [];
  for (const [source, own] of Map.groupBy(
    job.pairs.filter((pair) => pair.linked),
    (pair) => tableOf(pair.ends[0]),
  )) {
    for (const [target, pairs] of Map.groupBy(own, (pair) => tableOf(pair.ends[1]))) {
      const mostly = (status) =>
        2 * pairs.filter((pair) => pair.status === status).length > pairs.length;
      links.push({
        keys: [source, target],
        status: pairs.every((pair) => pair.final)
          ? "confirmed"
          : mostly("doubtful")
            ? "doubtful"
            : "match",
        width: Math.min(1 + pairs.length / 2, 9),
        label: counted(pairs.length, "column"),
      });
    }
  }
  return links;
}

// A side with no tables is one table, whose key is undefined.
const tablesOf = (side) => Map.groupBy(columnsOf(side.elements), tableOf);

function tablesPicture(job, { current, openTable }) {
  const links = tableLinks(job);
  const columns = job.sides.map((side, at) =>
    [...tablesOf(side)]
      .map(([table, own]) => {
        const matched = own.filter((column) => linksOf(column).length).length;
        return {
          key: table,
          label: table?.title ?? side.name,
          note: `${matched}/${own.length}`,
          loose: !matched,
          current: current[at] && tableOf(current[at]) === table,
          open: () => openTable(own[0]),
        };
      })
      .sort((a, b) => a.loose - b.loose),
  );
  return bridge({
    headings: job.sides.map((side) => side.name),
    columns: untangled(columns, links),
    links,
  });
}

// The columns of one table, beside those of the tables that it is matched with.
function columnsPicture(job, anchor, { current, open }) {
  const own = tablesOf(job.sides[anchor.side]).get(tableOf(anchor));
  const pairs = new Set(own.flatMap(linksOf));
  const other = 1 - anchor.side;
  const partners = [...pairs].map((pair) => pair.ends[other]).concat(current[other] ?? []);
  const otherTables = tablesOf(job.sides[other]);
  const reached = otherTables.size > 1 ? new Set(partners.map(tableOf)) : otherTables;
  const theirs =
    reached.size === 1
      ? otherTables.get([...reached.keys()][0])
      : [...new Set(partners.flatMap(singles))];

  const links = [...pairs].flatMap((pair) =>
    singles(pair.ends[0]).flatMap((source) =>
      singles(pair.ends[1]).map((target) => ({
        keys: [source, target],
        status: pair.status,
        label: `${title(pair.ends)}: ${chance(pair)}`,
        current: pair.ends.every((end, side) => end === current[side]),
      })),
    ),
  );
  if (current[0] && current[1] && !links.some((link) => link.current)) {
    links.push({ keys: current, status: "runner-up", current: true, label: title(current) });
  }

  const sides = [theirs, theirs].with(anchor.side, own);
  const tables = sides.map((columns) => [...new Set(columns.map(tableOf))]);
  const columns = sides.map((all, side) =>
    columnNodes(all, {
      table: tables[side].length === 1 && tables[side][0],
      current: current[side],
      open,
    }),
  );
  const headings = tables.map(
    (all, side) => (all.length === 1 && all[0]?.title) || job.sides[side].name,
  );
  // The lines to a suggestion would reorder the columns at every key press.
  return bridge({
    headings,
    columns: untangled(
      columns,
      links.filter((link) => link.status !== "runner-up"),
    ),
    links,
  });
}

function columnNodes(columns, { table, current, open }) {
  const nodes = columns.map((column) => {
    const loose = !linksOf(column).length;
    const needed = loose && column.required && column.side === 1;
    return {
      key: column,
      loose,
      label: table ? column.title.replace(`${table.id}.`, "") : column.title,
      status: needed && "required",
      note: needed ? "required" : loose && isSettled(column) && "none",
      current: Boolean(current) && singles(current).includes(column),
      open: () => open(column),
    };
  });
  const foldable = new Set(nodes.filter((node) => node.loose && !node.current && !node.status));
  if (foldable.size <= MAX_UNMATCHED) return nodes;
  return [
    ...nodes.filter((node) => !foldable.has(node)),
    { label: `${foldable.size} unmatched`, loose: true },
  ];
}

// `open` is called with the column that a reader picks.
export function makeTableMap(root, { open }) {
  // The side and id of a column of the open table, which outlast a new snapshot.
  let opened = null;

  // `current` has the source and the target to mark, either of which may be missing.
  function show(job, current = []) {
    const several = job.sides.some((side) => tablesOf(side).size > 1);
    const openTable = (column) => {
      opened = column && { side: column.side, id: column.id };
      show(job, current);
    };
    const anchor = several
      ? opened && job.sides[opened.side].byId.get(opened.id)
      : columnsOf(job.sides[0].elements)[0];
    fill(
      root,
      several &&
        html(
          "div",
          { class: "inline crumbs" },
          anchor
            ? html("button", { class: "link", onclick: () => openTable(null) }, "← All tables")
            : html("small", {}, "Each table's matched columns. Select one to open it."),
        ),
      anchor
        ? columnsPicture(job, anchor, { current, open })
        : tablesPicture(job, { current, openTable }),
      legend(),
    );
  }

  return {
    show,
    // While a table is open, keep to the one that holds this column.
    follow(column) {
      opened &&= { side: column.side, id: singles(column)[0].id };
    },
  };
}
