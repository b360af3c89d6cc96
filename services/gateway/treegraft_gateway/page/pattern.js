// One discovered pattern: its evidence, and the reviewer's verdict.

import { get, path, post } from "./api.js";
import { bars, button, field, fill, h, highlighted, paragraphs } from "./dom.js";
import { announce, attempt, onSubmit } from "./feedback.js";

const STATUSES = { open: "Not reviewed", accepted: "Accepted", rejected: "Rejected" };

/** A line that opens to show the pattern's examples, which are fetched then. */
export function patternEntry(study, listed) {
  const where = path`transfers/${study}/patterns/${listed.id}`;
  const summary = summarise(h("summary"), listed);
  const body = h("div", { class: "evidence" }, h("p", { class: "problem", role: "alert" }));
  const load = async () => {
    const pattern = await get(where);
    fill(
      body,
      evidence(pattern),
      verdict(where, pattern, (reviewed) => summarise(summary, reviewed)),
    );
  };
  const toggle = () => entry.open && !body.querySelector("form") && attempt(body, load);
  const entry = h("details", { class: "pattern", toggle }, summary, body);
  return entry;
}

function summarise(summary, { description, l1_name, direction, confirmed, review }) {
  const finding = `${l1_name} speakers use this ${direction === "overuse" ? "more" : "less"} often than others.`;
  return fill(
    summary,
    h(
      "span",
      {},
      h("b", {}, review.title || description),
      h("span", { class: "help" }, finding, !confirmed && " This is not confirmed."),
    ),
    h("span", { class: `badge ${review.status}` }, STATUSES[review.status]),
  );
}

function evidence({ l1, contrast, rates, examples, svg, description }) {
  const most = Math.max(...rates.map((rate) => rate.per_thousand)) || 1;
  const row = (rate) => ({
    label: rate.label,
    share: rate.per_thousand / most,
    figure: rate.per_thousand.toFixed(1),
    strong: rate.source === "learner" && rate.l1 === l1,
  });
  const group = (label) => [
    h("h3", {}, label),
    examples
      .filter((example) => example.label === label)
      .map(({ text, spans }) =>
        h("p", { class: "sentence", dir: "auto" }, highlighted(text, spans)),
      ),
  ];
  // As an image, a drawing can run no script.
  const drawing = h("img", {
    src: `data:image/svg+xml,${encodeURIComponent(svg)}`,
    alt: description,
  });
  return [
    h("p", {}, contrast),
    h("h3", {}, "Sentences that have it, in every 1,000 by all the writers"),
    bars(rates.map(row)),
    [...new Set(examples.map((example) => example.label))].map(group),
    svg && h("details", { class: "field" }, h("summary", {}, "Show it as a diagram"), drawing),
  ];
}

function verdict(where, pattern, onSaved) {
  let { review } = pattern;
  const trials = h("div", { role: "status" });
  const tryOut = async () => {
    const tried = await post("patterns:try", { yaml: form.elements.yaml.value, count: 5 });
    const trial = ({ right, wrong }) =>
      h("p", { class: "sentence" }, right, wrong && [" → ", h("mark", { class: "error" }, wrong)]);
    fill(trials, tried.trials.map(trial), paragraphs(tried.notes));
  };
  const choice = (value, label, style) =>
    h("button", { name: "status", value, class: style }, label);
  const form = h(
    "form",
    {},
    field({
      name: "title",
      label: "Name it",
      value: review.title,
      placeholder: pattern.description,
    }),
    field({ name: "note", label: "Your notes", value: review.note, rows: 2 }),
    h(
      "details",
      { class: "field" },
      h("summary", {}, "Advanced: its explanation, and rules for exercises"),
      field({
        name: "yaml",
        label: "The pattern, in YAML",
        value: review.yaml,
        rows: 10,
        class: "code",
        spellcheck: "false",
      }),
      h(
        "p",
        { class: "field" },
        button("Try its rewrites on some sentences", () => attempt(form, tryOut)),
      ),
      trials,
    ),
    h("p", { class: "problem", role: "alert" }),
    // Enter in a field presses the first button, which must not give a verdict.
    h(
      "div",
      { class: "buttons" },
      h("button", {}, "Save"),
      choice("open", "Decide later"),
      choice("rejected", "Reject"),
      choice("accepted", "Accept", "primary"),
    ),
  );
  onSubmit(form, async (data) => {
    const changed = [...data].filter(([name, value]) => value !== review[name]);
    const reviewed = await post(`${where}:review`, {
      ...Object.fromEntries(changed),
      etag: review.etag,
    });
    review = reviewed.review;
    for (const name of ["title", "yaml"]) form.elements[name].value = review[name];
    onSaved(reviewed);
    announce(`Saved. ${STATUSES[review.status]}.`);
  });
  return form;
}
