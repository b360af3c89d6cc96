// Shows the view that the address names: #worksheet, #worksheet/NAME, #essay or #review.

import { signOut } from "./api.js";
import { byId } from "./dom.js";
import { openEssay } from "./essay.js";
import { openMaker } from "./maker.js";
import { openReview } from "./review.js";

const VIEWS = new Map([
  ["worksheet", openMaker],
  ["essay", openEssay],
  ["review", openReview],
]);

function route() {
  const [asked, name] = location.hash.slice(1).split("/");
  const view = VIEWS.has(asked) ? asked : "worksheet";
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#${view}`;
    link.setAttribute("aria-current", current ? "page" : "false");
    byId(`${link.hash.slice(1)}-view`).hidden = !current;
  }
  const heading = byId(`${view}-heading`);
  document.title = `${heading.textContent} · Treegraft`;
  VIEWS.get(view)(name);
  return heading;
}

addEventListener("hashchange", () => route().focus());
byId("forget-key").addEventListener("click", signOut);
route();
