// The patterns that a study of the school's essays found, to accept or reject.

import { get, getFile, list, path } from "./api.js";
import { button, byId, fill, h, offer, option, paragraphs } from "./dom.js";
import { attempt } from "./feedback.js";
import { download } from "./files.js";
import { patternEntry } from "./pattern.js";

const PAGE_SIZE = 25;

const form = byId("review-form");
let studies = [];

export const openReview = () =>
  attempt(form, async () => {
    studies = await list("transfers").catch((error) => {
      if (error.status !== "PERMISSION_DENIED") throw error;
      throw new Error(
        "Patterns quote learners’ essays, so they need a manager’s key. Sign out, and sign in with one.",
      );
    });
    offer(
      byId("study"),
      studies.map(({ name }) => option(name, name)),
    );
    byId("review-filters").hidden = byId("review-result").hidden = !studies.length;
    byId("review-empty").hidden = studies.length > 0;
    if (studies.length) await showStudy();
  });

async function showStudy() {
  const { name, groups } = studies[byId("study").selectedIndex];
  const languages = new Map(
    groups.filter((g) => g.source === "learner").map((g) => [g.l1, g.l1_name]),
  );
  offer(
    byId("review-l1"),
    [...languages].map(([code, label]) => option(code, label)),
  );

  const query = {
    l1: byId("review-l1").value,
    status: byId("review-status").value,
    page_size: PAGE_SIZE,
  };
  const entries = h("div");
  const notes = h("div", { class: "notes" });
  const more = button(
    "Show more",
    () => attempt(form, async () => (await addPage())[0]?.firstChild.focus()),
    { hidden: true },
  );
  async function addPage() {
    const page = await get(path`transfers/${name}/patterns`, query);
    const added = page.patterns.map((pattern) => patternEntry(name, pattern));
    entries.append(...added);
    if (!entries.children.length) fill(entries, h("p", {}, "There are no patterns to show."));
    fill(notes, paragraphs(page.notes));
    query.page_token = page.next_page_token;
    more.hidden = !page.next_page_token;
    return added;
  }
  fill(byId("review-result"), h("h2", {}, `Patterns in “${name}”`), notes, entries, more);
  await addPage();
}

async function downloadReport() {
  const name = byId("study").value;
  download(await getFile(path`transfers/${name}/report?format=html`), `${name}.html`);
}

form.addEventListener("change", () => attempt(form, showStudy));
byId("report").addEventListener("click", () => attempt(form, downloadReport));
