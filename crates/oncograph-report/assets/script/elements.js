// Building the page. Users' text only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter((child) => child !== null && child !== undefined));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const refill = (element, ...children) => {
  element.replaceChildren();
  filled(element, {}, children);
};

const offer = (list, values) => refill(list, values.map((value) => html("option", { value })));

const note = (text) => html("p", { class: "note" }, text);

/** A cell as people read it: numbers to three significant digits. */
function shown(value) {
  if (value === null || value === undefined || Number.isNaN(value)) return "–";
  if (typeof value !== "number") return String(value);
  const size = Math.abs(value);
  if (Number.isInteger(value) || size >= 100) return Math.round(value).toLocaleString("en");
  return size < 0.001 ? value.toExponential(1) : value.toPrecision(3);
}

const signed = (value) => (value > 0 ? "+" : "") + shown(value);

const counted = (count, noun) => `${shown(count)} ${noun}${count === 1 ? "" : "s"}`;

const greatest = (values) => values.reduce((most, value) => (value > most ? value : most), -Infinity);

const least = (values) => -greatest(values.map((value) => -value));

/** The position of an id as it was typed, or else in any case; −1 if there is none. */
function find(ids, typed) {
  const exact = ids.indexOf(typed);
  const wanted = typed.trim().toLowerCase();
  return exact >= 0 ? exact : ids.findIndex((id) => id.toLowerCase() === wanted);
}
