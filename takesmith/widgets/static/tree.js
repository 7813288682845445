// A search tree: a column for each step, a button for each candidate, and a line to its parent.

import { element, shape } from "./dom.js";

const ROW = matchMedia("(pointer: coarse)").matches ? 36 : 24;
const COLUMN = 56;
const GUARDS = {
  copy: "it was nearly a copy of a better candidate",
  stalled: "it stalled, and said nothing new",
  trailing: "it went on making noise after the last word",
  implausible: "the model found it far less likely than the others",
};
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const measured = (value) => value !== null && value !== undefined;
const percent = (share) => `${(100 * share).toFixed(0)}%`;

// The row of each step that is in the take. A passage's first step has no parents.
function chosenRows(steps) {
  let row;
  return steps.toReversed().map((step) => {
    const chosen = row ?? step.kept[0];
    row = step.candidates.find((candidate) => candidate.row === chosen)?.parent;
    return chosen;
  }).reverse();
}

function whyItWon(winner, step) {
  const rivals = step.candidates.filter((candidate) => candidate !== winner);
  if (!rivals.length) return winner.wer === 0 ? "its words were right, so no other was needed" : "it was the only one";
  if (step.kept[0] !== winner.row) return "it was kept as the runner-up, and what followed it was better";
  const heard = rivals.filter((rival) => measured(rival.wer) && !rival.barred);
  if (heard.length && heard.every((rival) => rival.wer > winner.wer)) {
    return "it had the fewest word errors of those listened to";
  }
  if (!measured(winner.quality)) return "no other was better, and it came first";
  if (!measured(winner.wer)) return "it had the best delivery; words were not checked";
  return winner.wer
    ? "it had the best balance of delivery and words"
    : "it had the best delivery among those with the right words";
}

function whyItLost(loser, step) {
  const best = step.candidates.find((candidate) => candidate.row === step.kept[0]);
  if (step.kept.includes(loser.row)) return "it survived this step, but what followed another was better";
  if (loser.barred) return GUARDS[loser.barred] ?? `it was barred as ${loser.barred}`;
  if (!measured(loser.wer) && measured(best.wer)) {
    return loser.quality < best.quality
      ? "its delivery scored lower, so it was not listened to"
      : "it was not listened to, since the search had heard enough";
  }
  if (loser.wer > best.wer) return `it had more word errors, ${percent(loser.wer)} against ${percent(best.wer)}`;
  if (loser.quality < best.quality) return "its delivery scored lower";
  return loser.wer < best.wer ? "its words were better, but its reward was not" : "it was no better than the winner";
}

function describe(candidate, step, index, isChosen) {
  const { row, quality, wer, reward, hypothesis } = candidate;
  const scores = [
    measured(quality) && `delivery ${quality.toFixed(3)}`,
    measured(wer) && `word errors ${percent(wer)}`,
    measured(reward) && `reward ${reward.toFixed(3)}`,
    measured(hypothesis) && `heard “${hypothesis}”`,
  ].filter(Boolean).join(", ");
  const fate = isChosen ? `won: ${whyItWon(candidate, step)}` : `lost: ${whyItLost(candidate, step)}`;
  return `Step ${index + 1}, candidate ${row + 1} ${fate}.${scores && ` (${scores})`}`;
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
  const rows = steps.reduce((most, step) => Math.max(most, ...step.candidates.map(({ row }) => row + 1)), 1);
  const x = (index) => (index + 1) * COLUMN - COLUMN / 2;
  const y = (row) => (row + 0.5) * ROW;
  const chosen = chosenRows(steps);
  const size = { width: steps.length * COLUMN, height: rows * ROW + 16 };
  const [lines, path] = [shape("g", {}), shape("g", {})];
  const why = element("p", { className: "why" });
  let current;

  function pick(dot) {
    if (current) current.tabIndex = -1;
    current = Object.assign(dot, { tabIndex: 0 });
    why.textContent = dot.ariaLabel;
  }

  const columns = steps.map((step, index) => step.candidates.map((candidate, position) => {
    const { row, parent } = candidate;
    const from = y(parent ?? chosen[index - 1] ?? (rows - 1) / 2);
    const middle = x(index) - COLUMN / 2;
    const d = `M${x(index - 1)},${from} C${middle},${from} ${middle},${y(row)} ${x(index)},${y(row)}`;
    const fate = row === chosen[index] ? "chosen" : step.kept.includes(row) ? "kept" : "";
    if (index) (fate ? path : lines).append(shape("path", { d, class: fate }));
    const dot = element("button", {
      type: "button",
      tabIndex: -1,
      className: `candidate ${verdict(candidate)} ${fate}`,
      ariaLabel: describe(candidate, step, index, fate === "chosen"),
      onclick: () => pick(dot),
      onfocus: () => pick(dot),
      onkeydown: (event) => moveFocus(event, columns, index, position),
    });
    Object.assign(dot.style, { left: `${x(index)}px`, top: `${y(row)}px`, width: `${ROW}px`, height: `${ROW}px` });
    if (!index && fate === "chosen") pick(dot);
    return dot;
  }));
  const times = steps.map((step, index) => shape("text", { x: x(index), y: size.height - 3 }, `${step.edge_s.toFixed(1)} s`));
  const key = Object.entries({
    chosen: "in the take", right: "right words", faulty: "wrong words, or barred", unheard: "not listened to",
  }).map(([kind, text]) => element("span", {}, element("i", { className: kind }), text));
  return element("div", { className: "search" },
    element("div", { className: "tree", role: "group", ariaLabel: "Search tree. The arrow keys move in it." },
      shape("svg", { ...size, "aria-hidden": true }, lines, path, ...times), ...columns.flat()),
    why, element("p", { className: "tree-key" }, ...key));
}
