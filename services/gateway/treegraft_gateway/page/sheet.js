// The open worksheet: its questions, what can be done with each, and downloading it.

import { call, get, path } from "./api.js";
import { button, byId, field, fill, h, option, paragraphs, plural } from "./dom.js";
import { announce, ask, attempt, onSubmit } from "./feedback.js";
import { bytes, download } from "./files.js";
import { editFields, edits, questionBody } from "./question.js";

// Each format's name, and what to do with its file.
const FORMATS = {
  html: ["Page to print", "Open it, and print it from your browser."],
  docx: ["Word", "Open it in Word, LibreOffice or Google Docs."],
  moodle: [
    "Moodle",
    "In Moodle, go to Question bank, then Import, and choose “Moodle XML format”.",
  ],
  qti: [
    "Canvas (QTI)",
    "In Canvas, go to Settings, then Import Course Content, and choose “QTI .zip file”.",
  ],
  h5p: ["H5P", "In the H5P editor, choose Upload. The site needs Question Set installed."],
  anki: ["Anki", "In Anki, choose File, then Import."],
  gift: ["GIFT", "In Moodle, go to Question bank, then Import, and choose “GIFT format”."],
  csv: ["Spreadsheet", "Open it in Excel, LibreOffice or Google Sheets."],
};

const paper = byId("sheet");
let worksheet;
let sheetIndex = 0;
let queue = Promise.resolve();

export const titleOf = ({ title }) => title || "English practice";

export function showWorksheet(opened) {
  worksheet = opened;
  sheetIndex = 0;
  history.replaceState(null, "", `#worksheet/${opened.name}`);
  paper.querySelector(".problem").textContent = "";
  fill(byId("version-tabs"), opened.sheets.map(tab));
  byId("versions-switch").hidden = opened.sheets.length < 2;
  draw();
  setOpen(true);
  byId("sheet-title").focus();
}

function setOpen(open) {
  paper.hidden = !open;
  byId("welcome").hidden = open;
  paper.dispatchEvent(new Event("saved"));
}

function tab({ label }, index) {
  const change = () => {
    sheetIndex = index;
    draw();
  };
  return h(
    "label",
    {},
    h("input", { type: "radio", name: "sheet", checked: index === 0, change }),
    h("span", {}, label),
  );
}

const shownItems = () => worksheet.sheets[sheetIndex].items;

function draw() {
  const items = shownItems();
  const words = worksheet.words.length ? ` on ${plural(worksheet.words.length, "word")}` : "";
  byId("sheet-title").textContent = titleOf(worksheet);
  byId("sheet-summary").textContent = `${plural(items.length, "question")}${words}.`;
  fill(byId("sheet-notes"), paragraphs(worksheet.notes));
  fill(byId("download-notes"));

  const focused = document.activeElement.dataset.action;
  const parts = [];
  items.forEach((item, index) => {
    if (item.instruction !== items[index - 1]?.instruction) {
      parts.push(h("h3", {}, item.instruction), h("ol", { class: "questions", start: index + 1 }));
    }
    parts.at(-1).append(row(item, index + 1));
  });
  fill(byId("questions"), parts);
  if (focused) focusOn(focused);
}

/** Focus returns to the button that was used, though it has been drawn afresh or removed. */
function focusOn(action) {
  const last = [...paper.querySelectorAll("[data-action^=reject]")].at(-1);
  (paper.querySelector(`[data-action="${action}"]`) ?? last ?? byId("sheet-title")).focus();
}

function row(item, number) {
  const action = (name, label, work) =>
    button(label, () => work(item, number), {
      class: `quiet ${name}`,
      "data-action": `${name}-${number}`,
      "aria-label": `${label} question ${number}`,
    });
  return h(
    "li",
    { class: item.kept ? "question kept" : "question" },
    h("span", { class: "number", "aria-hidden": "true" }, `${number}`),
    h("div", { class: "body" }, questionBody(item)),
    h(
      "div",
      { class: "actions" },
      action("keep", item.kept ? "Kept" : "Keep", keep),
      action("edit", "Edit", edit),
      action("replace", "Replace", replace),
      action("reject", "Reject", reject),
    ),
  );
}

/** Sends a change to the open worksheet. Each waits for the one before, whose etag it needs. */
function change(method, rest, body = {}) {
  const where = path`worksheets/${worksheet.name}`;
  const take = (fresh) => {
    if (fresh.name !== worksheet.name) return;
    worksheet = fresh;
    draw();
  };
  const sent = queue.then(async () => {
    try {
      take(await call(method, where + rest, { ...body, etag: worksheet.etag }));
    } catch (error) {
      if (error.status !== "ABORTED") throw error;
      take(await get(where));
      throw new Error(
        "Someone else has just changed this worksheet. Here is the new one: try again.",
      );
    }
  });
  queue = sent.catch(() => {});
  return sent;
}

const changeItem = (item, verb, body) => change("POST", path`/items/${item.id}:${verb}`, body);

const keep = (item, number) =>
  attempt(paper, async () => {
    await changeItem(item, "keep");
    announce(`Question ${number} is kept.`);
  });

const replace = (item) =>
  attempt(paper, async () => {
    const old = new Set(shownItems().map(({ sentence }) => sentence));
    await changeItem(item, "replace");
    // A new question of another kind moves to that kind's part of the sheet.
    const number = shownItems().findLastIndex(({ sentence }) => !old.has(sentence)) + 1;
    if (number) announce(`Question ${number} is new.`);
  });

async function edit(item, number) {
  const saved = await ask({
    title: `Edit question ${number}`,
    body: editFields(item),
    confirm: "Save",
    save: (data) => changeItem(item, "edit", edits(item, data)),
  });
  focusOn(`edit-${number}`);
  if (saved) announce(`Question ${number} is saved.`);
}

async function reject(item, number) {
  const saved = await ask({
    title: `Reject question ${number}?`,
    body: [
      h("p", { class: "sentence" }, item.sentence),
      h("p", {}, "It leaves the worksheet, and this sentence will not be offered again."),
      field({
        name: "fix",
        label: "How should it read? (optional)",
        help: "If you correct it, your learners will be asked to fix it too.",
      }),
    ],
    confirm: "Reject",
    save: (data) => changeItem(item, "reject", { fix: data.get("fix").trim() }),
  });
  focusOn(`reject-${number}`);
  if (saved) announce("The sentence is rejected.");
}

const rename = () =>
  ask({
    title: "Rename the worksheet",
    body: field({ name: "title", label: "Title", value: worksheet.title, required: true }),
    confirm: "Save",
    save: async (data) => {
      await change("PATCH", "", { title: data.get("title") });
      paper.dispatchEvent(new Event("saved"));
    },
  });

async function remove() {
  const deleted = await ask({
    title: "Delete this worksheet?",
    body: h("p", {}, "It cannot be brought back. Files that you have downloaded stay as they are."),
    confirm: "Delete",
    save: () => call("DELETE", path`worksheets/${worksheet.name}`),
  });
  if (!deleted) return;
  setOpen(false);
  location.hash = "worksheet";
}

async function save(data) {
  const format = data.get("format");
  await queue;
  const file = await get(path`worksheets/${worksheet.name}:export`, {
    format,
    omit_key: !data.has("key"),
  });
  download(new Blob([bytes(file.data)], { type: file.media_type }), file.file_name);
  fill(
    byId("download-notes"),
    paragraphs([`Downloaded ${file.file_name}. ${FORMATS[format][1]}`, ...file.notes]),
  );
}

const formats = byId("download").elements.format;
fill(
  formats,
  Object.entries(FORMATS).map(([format, [label]]) => option(format, label)),
);
formats.addEventListener(
  "change",
  () => (byId("with-key").hidden = !["html", "docx"].includes(formats.value)),
);
onSubmit(byId("download"), save, paper);
byId("rename").addEventListener("click", rename);
byId("delete").addEventListener("click", remove);
