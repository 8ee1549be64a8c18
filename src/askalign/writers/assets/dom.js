// Making elements. Users' text reaches a page only as text nodes and attribute values.

export const byId = (id) => document.getElementById(id);

// Children may be nested in lists, and those that are false or missing are left out.
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (name.startsWith("aria-")) node.setAttribute(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

export const html = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (node, ...children) => node.replaceChildren(...present(children));

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

export const clipped = (text, whole = text) => html("span", { class: "clip", title: whole }, text);

// A long name breaks after a dot or an underscore, rather than in the middle of a word.
export const breakable = (name) =>
  name.split(/(?<=[._/])/).map((piece, at) => [at > 0 && html("wbr", {}), piece]);

export const empty = (text) => html("p", { class: "empty" }, text);

export const part = (heading, ...children) =>
  html("section", { class: "part" }, html("h4", {}, heading), children);
