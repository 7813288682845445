// The script as it was read: its notes, its chapters and its lines.

import { $, count, element } from "../../widgets/dom.js";
import { longList } from "../rows.js";
import { fieldsIn, withLinks } from "../wording.js";
import { reveal } from "./options.js";

const FIRST_LINES = 50;

/** A function that shows a preview. */
export function lineList(form) {
  const showRows = longList($("tbody"), $("#more-lines"), FIRST_LINES, (line) => line, lineRow);
  let lines = [];

  function filter() {
    const sought = form.search.value.trim().toLowerCase();
    const has = (text) => text?.toLowerCase().includes(sought);
    showRows(lines.filter(({ id, speaker, text, unsure }) => (unsure || !form.unsure.checked) && (!sought || [id, speaker, text].some(has))));
  }

  form.unsure.oninput = form.search.oninput = filter;
  return (preview) => {
    lines = preview.lines;
    const unsure = lines.filter((line) => line.unsure).length;
    $("#tally").textContent = `${count(lines.length, "line")}, of which ${unsure.toLocaleString("en")} unsure`;
    showNotes(preview);
    showChapters(preview.chapters);
    filter();
  };
}

function showNotes({ refusals, warnings }) {
  const note = (className) => (message) => element("li", { className }, ...withLinks(message));
  $("#warnings").replaceChildren(...refusals.map(note("error")), ...warnings.map(note("")));
  reveal([...refusals, ...warnings].flatMap(fieldsIn));
}

function showChapters(chapters) {
  const read = chapters.filter(({ lines }) => lines).length;
  $("#chapters").hidden = !chapters.length;
  $("#chapters summary").textContent = `${read < chapters.length ? `${read} of ` : ""}${count(chapters.length, "chapter")}`;
  $("#chapters ul").replaceChildren(...chapters.map(({ number, title, lines }) =>
    element("li", { className: lines ? "" : "muted" }, `${number}. ${title} (${lines ? count(lines, "line") : "left out"})`)));
}

function lineRow({ id, speaker, text, direction, spoken, unsure }) {
  return element("tr", {},
    element("td", {}, element("strong", {}, speaker), element("small", {}, id)),
    element("td", { dir: "auto" },
      element("span", { className: "script" }, text),
      direction && element("small", {}, `Direction: ${direction}`),
      spoken && element("small", {}, `Said as: ${spoken}`),
      unsure && element("small", { className: "error" }, `Unsure: ${unsure}`)));
}
