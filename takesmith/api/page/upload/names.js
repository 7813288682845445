// Respelling the script's unknown names, or any other word.

import { $, element } from "../../widgets/dom.js";
import { longList } from "../rows.js";
import { draft } from "./request.js";

const FIRST_NAMES = 12;

/** A function that shows the names of a preview. `onHear` is given a word. */
export function nameList(form, onHear) {
  const finder = form.sought;
  const showRows = longList($("#names"), $("#more-names"), FIRST_NAMES, (word) => word, nameRow);
  // A name stays where it is once it has been respelled, though it is then unknown no more.
  let [file, times, said] = [null, new Map(), new Map()];

  function nameRow(word) {
    const [title, field, note] = [element("span"), element("input", { spellcheck: false }), element("small")];
    const hear = element("button", { type: "button", ariaLabel: `Hear ${word}`, onclick: () => onHear(word) }, "▶");
    function update() {
      const typed = draft.get(`say/${word}`)?.trim();
      title.textContent = times.get(word) > 1 ? `${word} (${times.get(word).toLocaleString("en")} times)` : word;
      draft.bind(field, `say/${word}`).placeholder = (!typed && said.get(word)) || word;
      note.textContent = typed && said.has(word) && said.get(word) !== typed && !form.ariaBusy ? `Said as ${said.get(word)}` : "";
    }
    return element("div", { className: "name", update }, element("label", {}, title, field), hear, note);
  }

  function filter() {
    const sought = finder.value.trim();
    for (const word of draft.under("say/").keys()) times.set(word, times.get(word));
    const words = [...times.keys()].filter((word) => word.toLowerCase().includes(sought.toLowerCase()));
    showRows(sought && !words.some((word) => word.toLowerCase() === sought.toLowerCase()) ? [...words, sought] : words);
  }

  finder.oninput = filter;
  return ({ names = {}, pronunciations = {} } = {}) => {
    if (file !== (file = draft.get("file"))) times = new Map();
    said = new Map(Object.entries(pronunciations));
    const listed = [...times.keys()].filter((word) => Object.hasOwn(names, word) || said.has(word) || draft.get(`say/${word}`) !== undefined);
    const words = [...listed, ...draft.under("say/").keys(), ...Object.keys(names), ...said.keys()];
    times = new Map(words.map((word) => [word, Object.hasOwn(names, word) ? names[word] : times.get(word)]));
    filter();
  };
}
