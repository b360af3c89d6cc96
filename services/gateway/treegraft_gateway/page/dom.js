// Building the page. Text only ever becomes text nodes, so nothing that users write is markup.

export const byId = (id) => document.getElementById(id);

/** An element. In `attributes`, a function is a listener, and false or undefined is left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, ...children);
}

/** Replaces an element's children. Lists are flattened, and empty values are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (label, click, attributes = {}) =>
  h("button", { type: "button", click, ...attributes }, label);

export const option = (value, label) => h("option", { value }, label);

/** Replaces a list's options, except for a first one with no value. The choice is kept. */
export function offer(select, ...options) {
  const chosen = select.value;
  fill(select, select.querySelector("option[value='']"), options);
  select.value = chosen;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const paragraphs = (sentences) => sentences.map((text) => h("p", {}, text));

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

let fields = 0;

/** A labelled text box, of several lines if `rows` is given. */
export function field({ name, label, value = "", help, rows, ...attributes }) {
  const id = `field-${++fields}`;
  const described = { id, name, rows, dir: "auto", "aria-describedby": help && `${id}-help` };
  const box = h(rows ? "textarea" : "input", { ...described, ...attributes });
  box.value = value;
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    box,
    help && h("p", { id: `${id}-help`, class: "help" }, help),
  );
}

/**
 * A text with its `spans` highlighted, which may overlap. The server counts in code points.
 * `mark` makes the element for a piece of text and the spans that cover it.
 */
export function highlighted(text, spans, mark = (piece) => h("mark", {}, piece)) {
  const letters = [...text];
  const edges = new Set([0, letters.length, ...spans.flatMap((span) => [span.start, span.end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const piece = letters.slice(cuts[index], end).join("");
    const covering = spans.filter((span) => span.start < end && span.end >= end);
    return covering.length ? mark(piece, covering, end) : piece;
  });
}

/** A bar chart. Each row has a `label`, a `share` of the full width, a `figure` and `strong`. */
export function bars(rows) {
  const row = ({ label, share, figure, strong }) => {
    const bar = h("span", { class: strong ? "bar strong" : "bar" });
    bar.style.width = `${100 * share}%`;
    const track = h("span", { class: "track" }, bar);
    return h("li", {}, h("span", {}, label), track, h("span", { class: "figure" }, figure));
  };
  return h("ul", { class: "bars" }, rows.map(row));
}
