// The list of takes. Only those on show are built, so a report of thousands opens at once.

const PAGE = 20;
const byId = (id) => document.getElementById(id);
const stored = (id) => JSON.parse(byId(id)?.textContent ?? "null");
const { filters, metrics, hearers, takes } = stored("listing");
let matches = takes;

// Children that are strings become text, never markup.
function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function addChoice(name, title, options) {
  const select = element("select", { name, ariaLabel: title });
  options.forEach((text, index) => select.add(new Option(text, index)));
  byId("filters").append(element("label", {}, title, select));
  return select;
}

function addFilter(name, title, valueOf) {
  const values = [...new Set(takes.map(valueOf))].filter((value) => value !== null);
  if (typeof values[0] === "number") values.sort((a, b) => a - b);
  const select = addChoice(name, title, ["All", ...values]);
  select.disabled = !values.length;
  return (take) => !select.selectedIndex || valueOf(take) === values[select.selectedIndex - 1];
}

const outcome = (take) => (take.take ? (take.flags ? "flagged" : "clean") : take.state);
const tests = [
  ...filters.map(([name, title]) => addFilter(name, title, (take) => take[name])),
  addFilter("outcome", "Outcome", outcome),
];
const sort = addChoice("sort", "Worst first by", ["–", ...metrics.map((metric) => metric.title)]);

function worstFirst(index) {
  const merit = (take) => take.values[index] === null ? Infinity : take.values[index] * metrics[index].better;
  return (a, b) => merit(a) - merit(b) || 0;
}

function score({ title, kind, digits, percent }, value) {
  const shown = percent ? `${(100 * value).toFixed(digits)}%` : value.toFixed(digits);
  return element("div", { className: kind }, element("dt", {}, title), element("dd", {}, shown));
}

function words(take) {
  const marks = [...(take.flags?.split(" ") ?? []), take.cold && "cold", !take.take && take.state];
  const badges = marks.filter(Boolean).map((mark) => element("span", { className: "badge" }, mark));
  const about = [take.case, take.phase, `seed ${take.seed}`, take.take && `take ${take.take}`];
  const heard = (text, index) => text !== null
    && element("p", { className: "heard" }, element("small", {}, `${hearers[index]}: `), text || "nothing");
  const scores = take.values.map((value, index) => value !== null && score(metrics[index], value));
  return element("div", {},
    element("p", {},
      element("strong", {}, take.setting), " ",
      element("small", {}, about.filter(Boolean).join(" · ")), ...badges),
    element("p", { className: "text", dir: "auto" },
      take.text, " ", take.direction && element("small", {}, `(${take.direction})`)),
    take.error && element("p", { className: "worse" }, take.error),
    ...take.heard.map(heard),
    element("dl", {}, ...scores));
}

function addDetail(take, panel) {
  const detail = stored(`take-${take.take}`);
  if (!detail) return panel.append(element("small", {}, "This report has no audio for this take."));
  const src = `data:audio/mpeg;base64,${detail.mp3}`;
  const picked = element("small", {});
  const tree = drawTree(detail.steps, panel.clientWidth, (text) => { picked.textContent = text; });
  const player = element("audio", { controls: true, src, ariaLabel: `Take ${take.take}` });
  panel.append(player, element("div", { className: "tree" }, tree), picked);
}

function showMore() {
  const list = byId("list");
  for (const take of matches.slice(list.children.length, list.children.length + PAGE)) {
    const panel = element("div", {});
    list.append(element("article", { className: "card take" }, words(take), panel));
    if (take.take) addDetail(take, panel);
  }
  byId("more").hidden = list.children.length === matches.length;
}

function refresh() {
  matches = takes.filter((take) => tests.every((test) => test(take)));
  if (sort.selectedIndex) matches.sort(worstFirst(sort.selectedIndex - 1));
  byId("count").textContent = `${matches.length} of ${takes.length}`;
  byId("list").replaceChildren();
  showMore();
}

byId("filters").onchange = refresh;
byId("more").onclick = showMore;
// One take plays at a time. Media events do not bubble, so this one is caught on its way down.
document.addEventListener("play", ({ target }) => {
  for (const player of document.querySelectorAll("audio")) if (player !== target) player.pause();
}, true);
refresh();
