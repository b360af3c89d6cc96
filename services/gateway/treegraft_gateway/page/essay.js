// An essay with its patterns highlighted and, if the school has a model, a guess at the L1.

import { list, path, post } from "./api.js";
import {
  bars,
  button,
  byId,
  fill,
  h,
  highlighted,
  offer,
  option,
  paragraphs,
  plural,
} from "./dom.js";
import { attempt, onSubmit } from "./feedback.js";
import { upload } from "./files.js";
import { languageName, offerLanguages } from "./languages.js";
import { practise } from "./maker.js";

const LABELS = { error: "Likely mistake", overuse: "Used a lot", underuse: "Often avoided" };

const form = byId("essay-form");

export const openEssay = () =>
  attempt(form, async () => {
    offerLanguages(byId("essay-l1"), await list("patterns"));
    const models = await list("classifiers");
    offer(
      byId("model"),
      models.map(({ name }) => option(name, name)),
    );
    byId("model-field").hidden = models.length < 2;
  });

async function examine(data) {
  const [text, l1, model] = ["text", "l1", "model"].map((name) => data.get(name));
  const [found, guess] = await Promise.all([
    post("patterns:find", { text, l1 }),
    // The highlights are worth showing even if the guess fails.
    model &&
      post(path`classifiers/${model}:predictText`, { text }).catch((failure) => ({
        error: failure.message,
        scores: [],
      })),
  ]);
  const count = found.matches.length;
  const heading = h(
    "h2",
    { tabindex: -1 },
    count ? `${plural(count, "thing")} to look at` : "No known pattern was found",
  );
  const result = fill(
    byId("essay-result"),
    heading,
    h(
      "p",
      { class: "help" },
      `In ${plural(found.sentences, "sentence")}. Only known patterns are found, so read the rest yourself.`,
    ),
    h("div", { class: "notes" }, paragraphs(found.notes)),
    h("p", { class: "essay" }, markedUp(text, found)),
    h(
      "ol",
      { class: "questions findings" },
      found.patterns.map((pattern, index) => finding(pattern, index + 1, found, l1)),
    ),
    guess && estimate(guess),
  );
  result.classList.remove("empty");
  heading.focus();
}

/** Each match ends with its pattern's number, so that colour is not the only link between them. */
function markedUp(text, { matches, patterns }) {
  const numbers = new Map(patterns.map(({ id }, index) => [id, index + 1]));
  const errors = new Set(patterns.filter(({ kind }) => kind === "error").map(({ id }) => id));
  const link = (id) =>
    button(`${numbers.get(id)}`, () => byId(`finding-${numbers.get(id)}`).focus(), {
      class: "reference",
      "aria-label": `See note ${numbers.get(id)}`,
    });
  return highlighted(text, matches, (piece, covering, end) => [
    h(
      "mark",
      { class: covering.some((match) => errors.has(match.pattern)) ? "error" : "habit" },
      piece,
    ),
    [...new Set(covering.filter((match) => match.end === end).map((match) => match.pattern))].map(
      link,
    ),
  ]);
}

function finding(pattern, number, { matches }, l1) {
  const own = matches.filter((match) => match.pattern === pattern.id);
  const distinct = [...new Map(own.map((match) => [match.text, match])).values()];
  const instance = ({ text, suggestion }) => {
    const times = own.filter((match) => match.text === text).length;
    const fix = suggestion && [" → ", h("span", { class: "answer" }, suggestion)];
    return h(
      "p",
      { class: "sentence" },
      text,
      fix,
      times > 1 && [" ", h("span", { class: "hint" }, `(${times} times)`)],
    );
  };
  const start = () => attempt(form, () => practise(pattern.id, l1));
  return h(
    "li",
    { class: "question", id: `finding-${number}`, tabindex: -1 },
    h("span", { class: "number" }, `${number}`),
    h(
      "div",
      { class: "body" },
      h(
        "h3",
        {},
        pattern.title,
        " ",
        h("span", { class: `badge ${pattern.kind}` }, LABELS[pattern.kind]),
      ),
      distinct.map(instance),
      h("p", { class: "why" }, pattern.explanation || pattern.description),
    ),
    h(
      "div",
      { class: "actions" },
      button("Practise", start, { "aria-label": `Practise: ${pattern.title}` }),
    ),
  );
}

function estimate({ l1, scores, explanation, error }) {
  const row = (score) => ({
    label: languageName(score.l1),
    share: score.probability,
    // A guess is never certain, however it rounds.
    figure: score.probability > 0.99 ? "over 99%" : `${Math.round(100 * score.probability)}%`,
    strong: score.l1 === l1,
  });
  return h(
    "section",
    { class: "estimate" },
    h("h3", {}, l1 ? `First language: probably ${languageName(l1)}` : "First language: no guess"),
    paragraphs([explanation || error].filter(Boolean)),
    scores.length && bars(scores.map(row)),
    h(
      "p",
      { class: "help" },
      "The guess can only be a language that it has learned from, and can be wrong. Never use it to make a decision about a person.",
    ),
  );
}

async function openFile(input) {
  const [file] = input.files;
  const sent = await upload(file);
  input.value = "";
  const { texts } = await post("files:read", { files: [sent] });
  if (texts.length !== 1)
    throw new Error(
      `${file.name} holds ${plural(texts.length, "text")}. Open a file with one essay.`,
    );
  byId("essay").value = texts[0].text;
}

onSubmit(form, examine);
byId("essay-file").addEventListener(
  "change",
  ({ target }) => target.files.length && attempt(form, () => openFile(target)),
);
