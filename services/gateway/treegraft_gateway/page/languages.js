// Lists of first languages.

import { h, offer, option } from "./dom.js";

const NAMES = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" });
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

/** A code's name in English. A label that is no code stays as it is. */
export const languageName = (code) => (/^[a-z]{2,3}$/.test(code) && NAMES.of(code)) || code;

/** Offers every language in a list. Those that `patterns` has mistakes for come first. */
export function offerLanguages(select, patterns) {
  const known = new Set(patterns.flatMap((pattern) => pattern.l1s));
  const codes = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
  const taken = new Set([...known, "en"].map(languageName));
  const others = codes.filter((code) => NAMES.of(code) && !taken.has(NAMES.of(code)));
  offer(select, group("With typical mistakes", known), group("Other languages", others));
}

function group(label, codes) {
  // A language that has an old code too is listed once, under its current one.
  const current = (code) => Intl.getCanonicalLocales(code)[0] === code;
  const byName = new Map();
  for (const code of codes) {
    if (!byName.has(languageName(code)) || current(code)) byName.set(languageName(code), code);
  }
  const sorted = [...byName].sort(([a], [b]) => a.localeCompare(b));
  return h(
    "optgroup",
    { label },
    sorted.map(([name, code]) => option(code, name)),
  );
}
