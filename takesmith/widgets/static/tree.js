// A search tree: a column for each step, a button for each candidate, and a line to its parent.
// Steps and candidates have the numbers that `takesmith trace` gives them, and the same reasons.

import { element, shape } from "./dom.js";

const ROW = matchMedia("(pointer: coarse)").matches ? 36 : 24;
const COLUMN = 56;
const FOOT = 30; // for each step's number and time
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const measured = (value) => value !== null && value !== undefined;
const percent = (share) => `${(100 * share).toFixed(0)}%`;

function describe({ row, why, quality, wer, reward, hypothesis }, index) {
  const scores = [
    measured(quality) && `style ${quality.toFixed(3)}`,
    measured(wer) && `word errors ${percent(wer)}`,
    measured(reward) && `reward ${reward.toFixed(3)}`,
    measured(hypothesis) && `heard “${hypothesis}”`,
  ].filter(Boolean).join(", ");
  return [`Step ${index}, candidate ${row} ${why}`, scores];
}

function verdict({ wer, barred }) {
  if (barred || wer) return "faulty";
  return wer === 0 ? "right" : "unheard";
}

/** The arrow keys move between candidates, so that the whole tree is one stop of the Tab key. */
function moveFocus(event, columns, index, position) {
  if (!MOVES[event.key]) return;
  event.preventDefault();
  const [across, down] = MOVES[event.key];
  const column = columns[index + across];
  column?.[Math.max(0, Math.min(position + down, column.length - 1))].focus();
}

export function drawTree(steps) {
  if (!steps.length) return element("p", { className: "why" }, "No trace was stored for this take.");
  const rows = steps.reduce((most, step) => Math.max(most, ...step.candidates.map(({ row }) => row + 1)), 1);
  const x = (index) => (index + 1) * COLUMN - COLUMN / 2;
  const y = (row) => (row + 0.5) * ROW;
  const size = { width: steps.length * COLUMN, height: rows * ROW + FOOT };
  const [lines, path] = [shape("g", {}), shape("g", {})];
  const why = element("p", { className: "why" });
  let current;

  function pick(dot, [reason, scores]) {
    if (current) current.tabIndex = -1;
    current = Object.assign(dot, { tabIndex: 0 });
    why.replaceChildren(reason, " ", element("small", {}, scores));
  }

  const columns = steps.map((step, index) => step.candidates.map((candidate, position) => {
    const { row, parent, in_take: inTake } = candidate;
    // A search's first candidates have no parent, and follow what the search before them chose.
    const from = y(parent ?? steps[index - 1]?.kept[0]);
    const middle = x(index) - COLUMN / 2;
    const d = `M${x(index - 1)},${from} C${middle},${from} ${middle},${y(row)} ${x(index)},${y(row)}`;
    const fate = inTake ? "chosen" : step.kept.includes(row) ? "kept" : "";
    const isFresh = !measured(parent) && step.candidates.some((other) => measured(other.parent));
    if (index && !isFresh) (fate ? path : lines).append(shape("path", { d, class: fate }));
    const description = describe(candidate, index);
    const dot = element("button", {
      type: "button",
      tabIndex: -1,
      className: `candidate ${verdict(candidate)} ${fate}`,
      ariaLabel: description.join(" "),
      onclick: () => pick(dot, description),
      onfocus: () => pick(dot, description),
      onkeydown: (event) => moveFocus(event, columns, index, position),
    });
    Object.assign(dot.style, { left: `${x(index)}px`, top: `${y(row)}px`, width: `${ROW}px`, height: `${ROW}px` });
    if (inTake && !current) pick(dot, description);
    return dot;
  }));
  const feet = steps.flatMap((step, index) => [
    shape("text", { x: x(index), y: size.height - 16 }, `step ${index}`),
    shape("text", { x: x(index), y: size.height - 3 }, `${step.edge_s.toFixed(1)} s`),
  ]);
  const numbers = Array.from({ length: rows }, (_, row) => shape("text", { x: 8, y: y(row) + 4 }, `${row}`));
  const key = Object.entries({
    chosen: "in the take", right: "right words", faulty: "wrong words, or barred", unheard: "not listened to",
  }).map(([kind, text]) => element("span", {}, element("i", { className: kind }), text));
  return element("div", { className: "search" },
    shape("svg", { width: 16, height: size.height, "aria-hidden": true }, ...numbers),
    element("div", { className: "tree", role: "group", ariaLabel: "Search tree. The arrow keys move in it." },
      shape("svg", { ...size, "aria-hidden": true }, lines, path, ...feet), ...columns.flat()),
    why, element("p", { className: "tree-key" }, ...key));
}
