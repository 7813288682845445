// The list of takes. Only those on show are built, so a report of thousands opens at once.

import { badge, element } from "../../../widgets/static/dom.js";
import { lightWord, markedText } from "../../../widgets/static/marked.js";
import { Player, stretchOf } from "../../../widgets/static/player.js";
import { drawTree } from "../../../widgets/static/tree.js";

const PAGE = 20;
const REMARKS = ["unchecked", "rejected", "alternate"]; // the outcomes that are no fault of a take
const byId = (id) => document.getElementById(id);
const stored = (id) => JSON.parse(byId(id)?.textContent ?? "null");
const { filters, metrics, takes } = stored("listing");
let matches = takes;

function addChoice(name, title, options) {
  const select = element("select", { name, ariaLabel: title });
  options.forEach((text, index) => select.add(new Option(text, index)));
  byId("filters").append(element("label", {}, title, select));
  return select;
}

/** `valuesOf` gives a take's value, or a list of them. */
function addFilter(name, title, valuesOf) {
  const values = [...new Set(takes.flatMap(valuesOf))].filter((value) => value !== null);
  if (typeof values[0] === "number") values.sort((a, b) => a - b);
  const select = addChoice(name, title, ["All", ...values]);
  select.disabled = !values.length;
  return (take) => !select.selectedIndex || [valuesOf(take)].flat().includes(values[select.selectedIndex - 1]);
}

const hasRejects = takes.some((take) => take.take && !take.ships);
const tests = [
  ...filters.map(([name, title]) => addFilter(name, title, (take) => take[name])),
  addFilter("outcome", "Outcome", (take) => take.outcomes),
];
const sortable = metrics.filter((metric) => metric.better);
const sort = addChoice("sort", "Worst first by", ["–", ...sortable.map((metric) => metric.title)]);

function worstFirst(index) {
  const merit = (take) => take.values[index] === null ? Infinity : take.values[index] * metrics[index].better;
  return (a, b) => merit(a) - merit(b) || 0;
}

function score({ title, kind, digits, percent }, value) {
  const shown = percent ? `${(100 * value).toFixed(digits)}%` : value.toFixed(digits);
  return element("div", { className: kind }, element("dt", {}, title), element("dd", {}, shown));
}

function badges(take) {
  const flags = take.flags ? [badge(`flagged: ${take.flags.replaceAll(" ", ", ")}`, "bad")] : [];
  const outcomes = take.outcomes.filter((outcome) => outcome !== "flagged" && outcome !== "clean");
  return [
    hasRejects && take.ships && take.take && badge("ships", "good"),
    ...flags,
    ...outcomes.map((outcome) => badge(outcome, REMARKS.includes(outcome) ? "" : "bad")),
    take.cold && badge("cold"),
  ];
}

/** The line, marked once for each listener that heard it wrongly, above what that listener heard. */
function hearings(take, words, onWrong) {
  const line = (wrong) => element("p", { className: "text", dir: "auto" }, markedText(take.text, words, wrong, onWrong));
  const heard = ({ by, heard }) => element("p", { className: "heard" }, element("small", {}, `${by} heard: `), heard || "nothing");
  const faulty = take.hearings.filter(({ wrong }) => wrong.length);
  return [
    !faulty.length && line([]),
    ...faulty.map((hearing) => element("div", { className: "hearing" }, line(hearing.wrong), heard(hearing))),
    ...take.hearings.filter((hearing) => !faulty.includes(hearing)).map(heard),
  ];
}

function summary(take, words = [], onWrong = null) {
  const about = [take.line, take.speaker, take.case !== take.line && take.case, take.phase, `seed ${take.seed}`, take.take && `take ${take.take}`];
  const scores = take.values.map((value, index) => value !== null && score(metrics[index], value));
  return element("div", {},
    element("p", {},
      element("strong", {}, take.setting), " ",
      element("small", {}, about.filter(Boolean).join(" · ")), ...badges(take)),
    take.direction && element("p", { className: "heard" }, element("small", {}, "Direction: "), take.direction),
    ...hearings(take, words, onWrong),
    take.error && element("p", { className: "worse" }, take.error),
    element("dl", {}, ...scores));
}

/** A judge gives no times, so its wrong words are found by the times of the search's words. */
function timed(fault, words) {
  const touched = words.filter((word) => word.start <= fault.end && word.end >= fault.start);
  if (fault.start_s !== null || !touched.length) return fault;
  return { start_s: touched[0].start_s, end_s: touched.at(-1).end_s };
}

function card(take) {
  const article = element("article", { className: "card take", tabIndex: -1 });
  const detail = stored(`take-${take.take}`);
  if (!detail) {
    article.append(summary(take), take.take ? element("small", {}, "This report has no audio for this take.") : "");
    return article;
  }
  const audio = element("audio", { controls: true, src: `data:audio/mpeg;base64,${detail.mp3}`, ariaLabel: `Take ${take.take}` });
  const player = new Player(audio, (seconds) => lightWord(article, detail.words, seconds));
  const playWrong = (fault) => player.play(audio.src, stretchOf(timed(fault, detail.words)));
  article.append(summary(take, detail.words, playWrong), element("div", {}, audio, drawTree(detail.steps)));
  return article;
}

/** Returns the first of the takes that it adds. */
function showMore() {
  const list = byId("list");
  const added = matches.slice(list.children.length, list.children.length + PAGE).map(card);
  list.append(...added);
  byId("more").hidden = list.children.length === matches.length;
  return added[0];
}

function refresh() {
  matches = takes.filter((take) => tests.every((test) => test(take)));
  if (sort.selectedIndex) matches.sort(worstFirst(metrics.indexOf(sortable[sort.selectedIndex - 1])));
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
byId("more").onclick = () => showMore().focus();
// One take plays at a time. Media events do not bubble, so this one is caught on its way down.
document.addEventListener("play", ({ target }) => {
  for (const player of document.querySelectorAll("audio")) if (player !== target) player.pause();
}, true);
refresh();
