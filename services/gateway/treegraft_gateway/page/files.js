// Files to and from the teacher's computer. JSON carries bytes in base 64.

import { button, fill, h } from "./dom.js";

/** A chosen file as requests carry one. */
export const upload = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });

export const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  // The browser may still be asking where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Names the files that an input holds, with a way to remove them. */
export function showChosen(input) {
  const chosen = h("p", { class: "help" });
  const remove = () => {
    input.value = "";
    show();
    input.focus();
  };
  const show = () => {
    const names = [...input.files].map((file) => file.name).join(", ");
    fill(chosen, names && [`${names} `, button("Remove", remove, { class: "link" })]);
  };
  input.closest("label").after(chosen);
  input.addEventListener("change", show);
  show();
}
