// The list of takes. Only those on show are built, so a report of thousands opens at once.

import { badge, element } from "../../../widgets/static/dom.js";
import { lightWord, markedText } from "../../../widgets/static/marked.js";
import { Player, stretchOf } from "../../../widgets/static/player.js";
import { drawTree } from "../../../widgets/static/tree.js";

const PAGE = 20;
const byId = (id) => document.getElementById(id);
const stored = (id) => JSON.parse(byId(id)?.textContent ?? "null");
const { filters, metrics, hearers, takes } = stored("listing");
let matches = takes;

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

function outcome(take) {
  if (!take.take) return take.state;
  if (!take.ships) return "rejected";
  if (take.flags) return "flagged";
  return take.wer === null ? "unchecked" : "clean";
}

const hasRejects = takes.some((take) => !take.ships);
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

function summary(take, text) {
  const problems = [...(take.flags?.split(" ") ?? []), !take.take && take.state].filter(Boolean);
  const remarks = [take.cold && "cold", take.take && take.wer === null && "unchecked", !take.ships && "rejected"];
  const badges = [
    hasRejects && take.ships && take.take && badge("ships", "good"),
    ...problems.map((problem) => badge(problem, "bad")),
    ...remarks.filter(Boolean).map((remark) => badge(remark)),
  ];
  const about = [take.line, take.speaker, take.case !== take.line && take.case, take.phase, `seed ${take.seed}`, take.take && `take ${take.take}`];
  const heard = (text, index) => text !== null
    && element("p", { className: "heard" }, element("small", {}, `${hearers[index]}: `), text || "nothing");
  const scores = take.values.map((value, index) => value !== null && score(metrics[index], value));
  return element("div", {},
    element("p", {},
      element("strong", {}, take.setting), " ",
      element("small", {}, about.filter(Boolean).join(" · ")), ...badges),
    element("p", { className: "text", dir: "auto" },
      text, " ", take.direction && element("small", {}, `(${take.direction})`)),
    take.error && element("p", { className: "worse" }, take.error),
    ...take.heard.map(heard),
    element("dl", {}, ...scores));
}

function card(take) {
  const article = element("article", { className: "card take" });
  const detail = stored(`take-${take.take}`);
  if (!detail) {
    article.append(summary(take, take.text), take.take ? element("small", {}, "This report has no audio for this take.") : "");
    return article;
  }
  const audio = element("audio", { controls: true, src: `data:audio/mpeg;base64,${detail.mp3}`, ariaLabel: `Take ${take.take}` });
  const player = new Player(audio, (seconds) => lightWord(article, detail.words, seconds));
  const text = markedText(take.text, detail.words, detail.wrong, (fault) => player.play(audio.src, stretchOf(fault)));
  article.append(summary(take, text), element("div", {}, audio, drawTree(detail.steps)));
  return article;
}

function showMore() {
  const list = byId("list");
  list.append(...matches.slice(list.children.length, list.children.length + PAGE).map(card));
  byId("more").hidden = list.children.length === matches.length;
}

function refresh() {
  matches = takes.filter((take) => tests.every((test) => test(take)));
  if (sort.selectedIndex) matches.sort(worstFirst(sort.selectedIndex - 1));
  byId("count").textContent = `${matches.length} of ${takes.length}`;
  byId("list").replaceChildren();
  showMore();
}

// The page restores the filters itself after Back, since a browser would do so without telling it.
const choices = [...byId("filters").elements];
choices.forEach((select, index) => { select.selectedIndex = history.state?.[index] ?? 0; });
const remember = () => history.replaceState(choices.map((select) => select.selectedIndex), "");
addEventListener("hashchange", remember);
byId("filters").onchange = () => {
  remember();
  refresh();
};
byId("more").onclick = showMore;
// One take plays at a time. Media events do not bubble, so this one is caught on its way down.
document.addEventListener("play", ({ target }) => {
  for (const player of document.querySelectorAll("audio")) if (player !== target) player.pause();
}, true);
refresh();
