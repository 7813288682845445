// What is said of a take, wherever it is shown.

import { element } from "../widgets/dom.js";
import { plainly } from "./wording.js";

const MAIN_SETTINGS = ["direction", "model", "voice", "method", "n", "chunk_ms", "seed"];
const TITLES = { n: "Candidates", chunk_ms: "Chunk, ms" };

const titled = (name) => TITLES[name] ?? name.replace(/^./, (first) => first.toUpperCase()).replace(/[_.]/g, " ");

export function scoresOf(take) {
  return {
    Length: take.audio_s === null ? null : `${take.audio_s.toFixed(1)} s`,
    "Word errors": take.wer === null ? null : `${Math.round(take.wer * 100)}%`,
    Style: take.style?.toFixed(2),
  };
}

export function settingsOf(take, names = MAIN_SETTINGS.filter((name) => take.settings[name] !== null)) {
  const known = names.filter((name) => name in take.settings);
  return Object.fromEntries(known.map((name) => [titled(name), take.settings[name] ?? "none"]));
}

/** The names of the settings in which these takes are not all alike. */
export function differing(takes) {
  const names = new Set(takes.flatMap(({ settings }) => Object.keys(settings)));
  return [...names].filter((name) => new Set(takes.map(({ settings }) => JSON.stringify(settings[name]))).size > 1);
}

/** Why it is flagged, and whatever else a listener should know. */
export function notesOn(take) {
  const sentence = (text) => plainly(text).replace(/^./, (first) => first.toUpperCase());
  return element("ul", { className: "notes" },
    ...[take.error, ...take.reasons].filter(Boolean).map((text) => element("li", { className: "error" }, sentence(text))),
    ...take.notes.map((text) => element("li", {}, sentence(text))));
}
