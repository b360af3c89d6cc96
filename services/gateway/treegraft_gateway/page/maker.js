// The form that makes a worksheet, and the list of saved ones.

import { get, list, path, post } from "./api.js";
import { button, byId, fill, h, lines, offer, option } from "./dom.js";
import { attempt, onSubmit } from "./feedback.js";
import { showChosen, upload } from "./files.js";
import { offerLanguages } from "./languages.js";
import { KINDS } from "./question.js";
import { showWorksheet, titleOf } from "./sheet.js";

const form = byId("maker");

/** Shows the form, and the saved worksheet `name` if there is one. */
export function openMaker(name) {
  const open = async () => showWorksheet(await get(path`worksheets/${name}`));
  return attempt(form, () =>
    Promise.all([offerPatterns(), offerSyllabuses(), listSaved(), name && open()]),
  );
}

/** Sets the form to practise a pattern, and goes to it. */
export async function practise(pattern, l1) {
  await offerPatterns();
  byId("pattern").value = pattern;
  byId("l1").value = l1;
  byId("more").open = true;
  location.hash = "worksheet";
}

async function offerPatterns() {
  const patterns = await list("patterns");
  const group = (label, members) =>
    h(
      "optgroup",
      { label },
      members.map((p) => option(p.id, `${p.level} ${p.title}`.trim())),
    );
  const order = (p) => p.level + p.title;
  patterns.sort((a, b) => order(a).localeCompare(order(b)));
  offer(
    byId("pattern"),
    group(
      "Grammar",
      patterns.filter((pattern) => pattern.kind === "grammar"),
    ),
    group(
      "Typical mistakes",
      patterns.filter((pattern) => pattern.kind !== "grammar"),
    ),
  );
  offerLanguages(byId("l1"), patterns);
}

async function offerSyllabuses() {
  const syllabuses = await list("syllabuses");
  offer(
    byId("syllabus"),
    syllabuses.map(({ name }) => option(name, name)),
  );
  byId("syllabus-fields").hidden = !syllabuses.length;
}

async function listSaved() {
  const made = (worksheet) => new Date(worksheet.create_time);
  const saved = (await list("worksheets")).sort((a, b) => made(b) - made(a));
  const entry = (worksheet) =>
    h(
      "li",
      {},
      h("a", { href: `#worksheet/${worksheet.name}` }, titleOf(worksheet)),
      h(
        "span",
        { class: "help" },
        made(worksheet).toLocaleDateString("en-GB", { dateStyle: "medium" }),
      ),
    );
  fill(byId("saved-list"), saved.map(entry));
  byId("saved").hidden = !saved.length;
}

function addLanguage() {
  const select = byId("l1").cloneNode(true);
  select.removeAttribute("id");
  select.setAttribute("aria-label", "Another first language");
  const remove = () => {
    row.remove();
    byId("sheet-per-l1").hidden = byId("l1s").children.length === 1;
    byId("add-l1").focus();
  };
  const row = h("div", { class: "row" }, select, button("Remove", remove, { class: "link" }));
  byId("l1s").append(row);
  byId("sheet-per-l1").hidden = false;
  select.focus();
}

async function request(data) {
  const files = (name) =>
    Promise.all(
      data
        .getAll(name)
        .filter((file) => file.name)
        .map(upload),
    );
  const [practise, known] = ["practise", "known"].map((name) => data.get(name).trim());
  const knownLists = await files("known_files");
  if (known) knownLists.push(await upload(new File([known], "Other words.txt")));
  if (!data.has("kind")) throw new Error("Tick at least one kind of question.");
  return {
    practise: practise ? [practise] : [],
    practise_files: await files("practise_files"),
    practise_units: data.get("practise_units"),
    l1s: data.getAll("l1").filter(Boolean),
    sheet_per_l1: data.has("sheet_per_l1"),
    kinds: data.getAll("kind"),
    versions: Number(data.get("versions")),
    pairs_file: (await files("pairs_file"))[0],
    sentences: {
      level: data.get("level"),
      count: Number(data.get("count")),
      word_lists: knownLists,
      exclude: lines(data.get("exclude").replace(/[,;\t]/g, "\n")),
      pattern: data.get("pattern"),
      syllabus: data.get("syllabus"),
      units: data.get("units"),
    },
  };
}

fill(
  byId("kinds"),
  Object.entries(KINDS).map(([value, label]) => {
    const box = h("input", {
      type: "checkbox",
      name: "kind",
      value,
      checked: value !== "translate",
    });
    return h("label", { class: "tick" }, box, label);
  }),
);
form.querySelectorAll("[type=file]").forEach(showChosen);
onSubmit(form, async (data) => showWorksheet(await post("worksheets", await request(data))));
byId("add-l1").addEventListener("click", addLanguage);
byId("example").addEventListener("click", () => {
  byId("practise").value = byId("practise").placeholder;
  form.requestSubmit();
});
byId("syllabus").addEventListener("change", ({ target }) => {
  // A level would add words that the syllabus has not taught.
  if (target.value) form.elements.level.value = "";
});
byId("sheet").addEventListener("saved", () => attempt(form, listSaved));
