// One question of a worksheet: how it is shown, and what can be edited in it.

import { field, h, lines } from "./dom.js";

export const KINDS = {
  cloze: "Fill the gap",
  choice: "Multiple choice",
  order: "Word order",
  correct: "Fix the mistake",
  spot: "Spot the mistake",
  translate: "Translation",
};

/** The text before the gap, in it and after it. The server counts in code points. */
function split({ text, gap }) {
  const letters = [...text];
  const cuts = [[0, gap.start], [gap.start, gap.end], [gap.end]];
  return cuts.map((cut) => letters.slice(...cut).join(""));
}

/** The question as a learner will see it. Whatever gives the answer away has the class "key". */
export function questionBody(item) {
  const hint = item.hint && [" ", h("span", { class: "hint" }, `(${item.hint})`)];
  // Feedback that quotes the right sentence says nothing new where that sentence is on show.
  const remark =
    (item.kind === "spot" || !item.feedback.includes(`"${item.sentence}"`)) && item.feedback;
  const written = !item.gap && !item.choices.length;
  return [
    item.text && h("p", { class: "sentence", dir: "auto" }, sentence(item), hint),
    item.tiles.length &&
      h(
        "p",
        { class: "tiles" },
        item.tiles.map((tile) => h("span", {}, tile)),
        hint,
      ),
    item.kind === "spot" && hint && h("p", {}, hint),
    item.choices.length && h("ol", { class: `choices ${item.kind}` }, item.choices.map(choice)),
    written &&
      h("p", { class: "key answer" }, unseen("Answer: "), item.answers[0] ?? "You mark this one."),
    item.answers.length > 1 && why(`Also right: ${item.answers.slice(1).join(" / ")}`),
    remark && why(remark),
  ];
}

const unseen = (text) => h("span", { class: "unseen" }, text);

const why = (text) => h("p", { class: "key why" }, text);

function sentence(item) {
  if (!item.gap) return item.text;
  const [before, word, after] = split(item);
  const answer = item.kind === "cloze" && h("span", { class: "key" }, word);
  return [before, h("span", { class: "gap" }, unseen("gap "), answer), after];
}

const choice = ({ text, answer }) =>
  h(
    "li",
    { class: answer && "right" },
    text,
    answer && h("span", { class: "key" }, unseen(" (the answer)")),
  );

/** The fields that an item's kind has, by their names in an edit request. */
function editable(item) {
  const [before, word, after] = item.gap ? split(item) : [];
  const others = item.choices.filter((each) => !each.answer).map((each) => each.text);
  const perLine = { rows: 3, help: "One on each line." };
  const right = {
    name: "sentence",
    label: "The right sentence",
    value: item.sentence,
    required: true,
  };
  const gapped = {
    ...right,
    label: "Sentence",
    value: `${before}[${word}]${after}`,
    help: "Square brackets mark the gap: I [like] tea.",
  };
  const wrong = (value) => ({
    name: "wrong_sentence",
    label: "With its mistake",
    value,
    required: true,
  });
  const distractors = (label) => ({
    name: "distractors",
    label,
    value: others.join("\n"),
    required: true,
    ...perLine,
  });
  const answers = {
    name: "answers",
    label: "Other right answers",
    value: item.answers.slice(1).join("\n"),
    ...perLine,
  };
  const own = {
    cloze: [gapped, answers],
    choice: [gapped, distractors("Wrong choices")],
    order: [right, answers],
    correct: [right, wrong(item.text), answers],
    spot: [right, wrong(item.answers[0]), distractors("The other sentences, with no mistake")],
    translate: [
      { ...right, label: "The English sentence" },
      ...(item.answers.length ? [answers] : []),
    ],
  };
  return [
    ...own[item.kind],
    { name: "hint", label: "Hint", value: item.hint },
    {
      name: "feedback",
      label: "Explanation, shown after answering",
      value: item.feedback,
      rows: 2,
    },
  ];
}

export const editFields = (item) => editable(item).map(field);

/** An edit request with what was changed. The server brings the rest into line with it. */
export function edits(item, data) {
  const changed = editable(item).filter(({ name, value }) => data.get(name) !== value);
  const request = {};
  const cleared = [];
  for (const { name, required } of changed) {
    const typed = data.get(name).trim();
    if (typed) request[name] = ["answers", "distractors"].includes(name) ? lines(typed) : typed;
    // Answers are added to those that are there, so the old ones go first.
    if (name === "answers" || !(typed || required)) cleared.push(name);
  }
  return { ...request, clear: cleared.join(",") };
}
