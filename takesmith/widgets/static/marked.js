// A line's text, with its wrong words marked beside what was heard, and the current word lit.

import { element } from "./dom.js";

/**
 * `words` and `wrong` hold places in the text, which count characters and not UTF-16 units.
 * With `onWrong`, each wrong stretch is a button. With a `part`, only that much of the text is given.
 */
export function markedText(text, words, wrong, onWrong, part = {}) {
  const characters = [...text];
  const { start: first = 0, end: last = characters.length } = part;
  const slice = (start, end) => characters.slice(start, end).join("");

  function withWords(start, end) {
    const nodes = [];
    for (const word of words.filter((each) => each.start >= start && each.end <= end)) {
      if (word.start < start) continue; // two words can share a place, as in "5km"
      const span = element("span", { className: "word", "data-start": word.start }, slice(word.start, word.end));
      nodes.push(slice(start, word.start), span);
      start = word.end;
    }
    return [...nodes, slice(start, end)];
  }

  const nodes = [];
  let at = first;
  for (const fault of wrong) {
    const start = Math.max(at, fault.start);
    const end = Math.max(start, Math.min(fault.end, last));
    nodes.push(...withWords(at, start), wrongStretch(withWords(start, end), fault, onWrong));
    at = end;
  }
  return element("span", { dir: "auto" }, ...nodes, ...withWords(at, last));
}

function wrongStretch(written, fault, onWrong) {
  const isExtra = fault.start === fault.end;
  const heard = fault.heard ? `${isExtra ? "extra" : "heard"} “${fault.heard}”` : "not heard";
  const node = element("span", { className: "wrong" },
    !isExtra && element("mark", {}, ...written), " ", element("span", { className: "heard-as" }, heard));
  if (!onWrong) return node;
  return Object.assign(node, {
    role: "button",
    tabIndex: 0,
    title: "Play this stretch",
    onclick: (event) => {
      event.stopPropagation();
      onWrong(fault);
    },
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onWrong(fault);
    },
  });
}

/** Light the word that is being said at this time. With no time, light none. Returns it if it was not lit before. */
export function lightWord(container, timedWords, seconds) {
  const current = seconds === null ? null : timedWords.findLast((word) => word.start_s <= seconds);
  const before = container.querySelector(".lit");
  for (const span of container.querySelectorAll(".word")) {
    const start = Number(span.dataset.start);
    span.classList.toggle("lit", Boolean(current) && start >= current.start && start < current.end);
  }
  const lit = container.querySelector(".lit");
  return lit === before ? null : lit;
}
