// The gateway's HTTP API.

import { byId, field, h } from "./dom.js";
import { ask } from "./feedback.js";

// Kept until the tab closes, since school computers are shared.
const KEY = "treegraft-key";

let asking;

/** Resolves to whether a key was given. Calls that fail together share one dialog. */
function askForKey() {
  const refused = sessionStorage.getItem(KEY) !== null;
  asking ??= ask({
    title: "Sign in",
    body: [
      h(
        "p",
        {},
        refused
          ? "That key was not accepted. Check it, and try again."
          : "This server needs an access key.",
      ),
      field({
        name: "key",
        label: "Access key",
        help: "Whoever runs Treegraft at your school can give you one.",
        type: "password",
        required: true,
        // A header can hold nothing else.
        pattern: "\\s*[!-~]+\\s*",
      }),
    ],
    confirm: "Sign in",
    save: (data) => sessionStorage.setItem(KEY, data.get("key").trim()),
  }).finally(() => (asking = undefined));
  return asking;
}

export function signOut() {
  sessionStorage.removeItem(KEY);
  location.reload();
}

/** The response to a call. An error has the server's message, and its `status`. */
async function send(method, path, body) {
  const key = sessionStorage.getItem(KEY);
  byId("forget-key").hidden = !key;
  const response = await fetch(`v1/${path}`, {
    method,
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(key && { Authorization: `Bearer ${key}` }),
    },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("Treegraft cannot be reached. Check your connection, and try again.");
  });
  if (response.ok) return response;
  if (response.status === 401 && (key !== sessionStorage.getItem(KEY) || (await askForKey()))) {
    return send(method, path, body);
  }
  // A proxy in between may answer with a page of its own.
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `The server failed (HTTP ${response.status}). Try again.`;
  throw Object.assign(new Error(message), { status: error?.status });
}

/** A tag for paths, which escapes each name in one. */
export const path = (strings, ...names) => String.raw(strings, ...names.map(encodeURIComponent));

export const call = async (method, where, body) => (await send(method, where, body)).json();

export const get = (where, query = {}) => call("GET", `${where}?${new URLSearchParams(query)}`);

export const post = (where, body) => call("POST", where, body);

export const getFile = async (where) => (await send("GET", where)).blob();

/** Everything in a collection, page after page. */
export async function list(collection) {
  const found = [];
  let page_token = "";
  do {
    const page = await get(collection, { page_size: 1000, page_token });
    found.push(...page[collection]);
    page_token = page.next_page_token;
  } while (page_token);
  return found;
}
