// Telling the user what happened, in the open dialog or else on the page.

import { $ } from "../widgets/dom.js";
import { Unreachable } from "./api.js";

export function say(message, kind = "") {
  const place = $("dialog[open] .status") ?? $("#status");
  if (place.textContent !== message) place.textContent = message; // or it would be read out again
  place.className = `status ${kind}`;
}

export function complain(error) {
  if (error.name === "AbortError") return;
  const message = error.message.replace(/^./, (first) => first.toUpperCase());
  say(message, error instanceof Unreachable ? "error unreachable" : "error");
}

/** For work that nobody asked for just now. The banner already says that the server is away. */
export function complainQuietly(error) {
  if (!(error instanceof Unreachable)) complain(error);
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
