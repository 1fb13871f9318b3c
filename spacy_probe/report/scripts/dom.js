// Building elements and phrases. Strings only ever become text nodes, never markup.

const byId = (id) => document.getElementById(id);
const on = (id, type, act) => byId(id).addEventListener(type, (event) => act(event.target, event));

function filled(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Give a <select> these [value, text] options, and choose one. */
function setOptions(select, options, chosen) {
  const listed = JSON.stringify(options);
  if (select.listed !== listed) {
    select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
    select.listed = listed;
  }
  select.value = chosen;
}

const range = (from, to) => Array.from({ length: Math.max(to - from, 0) }, (_, at) => from + at);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const quoted = (text) => `“\u2068${text}\u2069”`; // isolated, as it may run from the right
