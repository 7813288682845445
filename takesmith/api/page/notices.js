// Telling the user what happened, in the open dialog or else on the page.

import { $ } from "../widgets/dom.js";
import { Unreachable } from "./api.js";

const MOST_LINES = 6;

/** The answer to what the user has just done. It stays until they do something else. */
export function say(message, kind = "") {
  const place = $("dialog[open] .status") ?? $("#status");
  if (place.textContent !== message) place.textContent = message; // or it would be read out again
  place.className = `status ${kind}`;
}

/** News that comes by itself. It goes below what was said last, which may not have been read yet. */
export function mention(message, kind = "") {
  const place = $("#status");
  const lines = place.matches(".unreachable") ? [] : place.textContent.split("\n").filter(Boolean);
  if (lines.includes(message)) return;
  const earlier = lines.length < MOST_LINES ? lines : lines.toSpliced(1, 1);
  place.textContent = [...earlier, message].join("\n");
  place.className = `status ${kind}`;
  place.scrollTop = place.scrollHeight;
}

const reasonOf = ({ message }) => message.replace(/^./, (first) => first.toUpperCase());

export function complain(error) {
  if (error.name === "AbortError") return;
  say(reasonOf(error), error instanceof Unreachable ? "error unreachable" : "error");
}

/** For work that nobody asked for just now. The banner already says that the server is away. */
export function complainQuietly(error) {
  if (!(error instanceof Unreachable) && error.name !== "AbortError") mention(reasonOf(error), "error");
}

/** An event handler that shows its errors, and ignores events while it is still at work. */
export function handler(act) {
  let isBusy = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (isBusy || event?.detail > 1) return; // the second click of a double click
    isBusy = true;
    await Promise.resolve().then(() => act(event)).catch(complain);
    isBusy = false;
  };
}

addEventListener("reconnect", () => {
  for (const place of document.querySelectorAll(".unreachable")) place.textContent = "";
});
