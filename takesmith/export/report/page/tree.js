// A search tree: a column for each step, a dot for each candidate, and a line to its parent.

const ROW = 14;
const MARGIN = 16;
const COLUMN = { least: 36, most: 110 };

function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

// The row of each step that is in the take. A passage's first step has no parents.
function chosenRows(steps) {
  let row;
  return steps.toReversed().map((step) => {
    const chosen = row ?? step.kept[0];
    row = step.candidates.find((candidate) => candidate.row === chosen)?.parent;
    return chosen;
  }).reverse();
}

function describe({ row, quality, wer, reward, barred, hypothesis }) {
  return [
    `Row ${row}`,
    quality !== undefined && `quality ${quality.toFixed(3)}`,
    wer !== undefined && `WER ${(100 * wer).toFixed(0)}%`,
    reward !== undefined && `reward ${reward.toFixed(3)}`,
    barred && `barred: ${barred}`,
    hypothesis === undefined ? "not recognised" : `heard “${hypothesis}”`,
  ].filter(Boolean).join(", ");
}

function verdict({ wer, barred }) {
  if (barred || wer) return "wrong";
  return wer === 0 ? "right" : "unheard";
}

function drawTree(steps, room, onPick) {
  const rows = steps.reduce((most, step) => Math.max(most, step.candidates.length), 1);
  const fitting = (room - 2 * MARGIN) / steps.length;
  const column = Math.max(COLUMN.least, Math.min(COLUMN.most, fitting));
  const x = (index) => MARGIN + (index + 1) * column;
  const y = (row) => (row + 0.5) * ROW;
  const chosen = chosenRows(steps);
  const size = { width: x(steps.length - 1) + MARGIN, height: (rows + 1) * ROW + 4 };
  const [lines, path, dots] = [shape("g", {}), shape("g", {}), shape("g", {})];
  steps.forEach((step, index) => {
    for (const candidate of step.candidates) {
      const { row, parent } = candidate;
      const from = y(parent ?? chosen[index - 1] ?? (rows - 1) / 2);
      const middle = x(index) - column / 2;
      const d = `M${x(index - 1)},${from} C${middle},${from} ${middle},${y(row)} ${x(index)},${y(row)}`;
      const fate = row === chosen[index] ? "chosen" : step.kept.includes(row) ? "kept" : "";
      (fate ? path : lines).append(shape("path", { d, class: fate }));
      const place = { cx: x(index), cy: y(row), r: 4.5, class: `${verdict(candidate)} ${fate}` };
      const dot = shape("circle", place, shape("title", {}, describe(candidate)));
      dot.onclick = () => onPick(describe(candidate));
      dots.append(dot);
    }
    dots.append(shape("text", { x: x(index), y: size.height - 3 }, `${step.edge_s.toFixed(1)} s`));
  });
  const label = `Search tree of ${steps.length} steps`;
  return shape("svg", { ...size, role: "img", "aria-label": label }, lines, path, dots);
}
