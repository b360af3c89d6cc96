// Telling the teacher what is happening: progress, problems, short messages and dialogs.

import { button, byId, h } from "./dom.js";

let fading;

/** Shows a short message for a few seconds. Screen readers speak it. */
export function announce(message) {
  byId("status").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("status").textContent = ""), 4000);
}

/** Runs `work` while `region` looks busy. A failure is shown in the region's own `.problem`. */
export async function attempt(region, work) {
  const problem = region.querySelector(".problem");
  problem.textContent = "";
  region.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    problem.textContent = error.message;
    problem.scrollIntoView({ block: "nearest" });
  } finally {
    region.removeAttribute("aria-busy");
  }
}

/** Sends a form's data to `work`, one submission at a time. */
export function onSubmit(form, work, region = form) {
  let running = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (running) return;
    running = true;
    await attempt(region, () => work(new FormData(form, event.submitter)));
    running = false;
  });
}

let dialogs = 0;

/**
 * Asks in a dialog, and passes the answers to `save`. If that fails, the dialog stays open with
 * all that was typed. Resolves, once it has closed, to whether it was saved.
 */
export function ask({ title, body, confirm, save }) {
  const id = `dialog-${++dialogs}`;
  const form = h(
    "form",
    {},
    h("h2", { id }, title),
    body,
    h("p", { class: "problem", role: "alert" }),
    h(
      "div",
      { class: "buttons" },
      button("Cancel", () => dialog.close()),
      h("button", { class: "primary" }, confirm),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": id }, form);
  onSubmit(form, async (data) => {
    await save(data);
    dialog.close("saved");
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "saved");
    });
  });
}
