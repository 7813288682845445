// Calling the API, and saying so while it cannot be reached.

import { $ } from "../widgets/dom.js";
import { fieldsIn, plainly } from "./wording.js";

const RETRY_MS = 1000;

export class Unreachable extends Error {
  message = "That did not go through, because the server cannot be reached.";
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A path with a query. A list repeats its name, and empty values are left out. */
export function url(path, query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().filter((value) => (value ?? "") !== "").map((value) => [name, value]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** An error in the page's words, with the `fields` that it names. */
export const refusal = (detail, status) => Object.assign(new Error(plainly(detail)), { fields: fieldsIn(detail), status });

function lost(error) {
  if (error?.name === "AbortError") throw error;
  watchForReturn();
  throw new Unreachable();
}

/** A `body` is sent as JSON, unless it is a file. */
export async function call(method, path, body, { token = localStorage.token, key, signal } = {}) {
  const headers = { Authorization: `Bearer ${token}`, ...(key && { "Idempotency-Key": key }) };
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method, headers, body, signal }).catch(lost);
  if (response.ok) return response;
  // The server is stopping, or a proxy in front of it has found it gone.
  if (response.status === 502 || (response.status === 503 && response.headers.has("Retry-After"))) lost();
  const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status} ${response.statusText}` }));
  // The token was revoked. Loading the page again asks for another, and clears what is on show.
  if (response.status === 401 && !$("nav").hidden) location.reload();
  throw refusal(detail, response.status);
}

export const send = async (...request) => (await call(...request)).json().catch(lost);
export const get = (path, query = {}, options = {}) => send("GET", url(path, query), undefined, options);
export const blob = async (...request) => (await call(...request)).blob().catch(lost);

/** Do what is safe to repeat, and whenever the server is away, do it again once it is back. */
export async function persist(act) {
  for (;;) {
    try {
      return await act();
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      await watchForReturn();
    }
  }
}

/** Send a file that the user chose, under its name. */
export async function sendFile(path, file) {
  // A request that fails to read its file looks just like one that cannot reach the server.
  const content = await file.arrayBuffer().catch(() => Promise.reject(new Error(`${file.name} cannot be read. Choose a file, not a folder.`)));
  return persist(() => send("POST", url(path, { name: file.name }), new Blob([content])));
}

/** For the header that makes a job's submission safe to repeat, as by a double click. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

let absence;

function watchForReturn() {
  async function watch() {
    $("#offline").hidden = false;
    do await sleep(RETRY_MS);
    while (!(await fetch("health").then(({ ok }) => ok, () => false)));
    $("#offline").hidden = true;
    absence = null;
    dispatchEvent(new Event("reconnect"));
  }
  return (absence ??= watch());
}

export function save(file, name) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
