// The left pane: the filters, and the lines that pass them.

import { $, badge, count, element } from "../../widgets/dom.js";
import { markedText } from "../../widgets/marked.js";
import { get, url } from "../api.js";
import { complain, complainQuietly } from "../notices.js";
import { STATE_KINDS } from "../progress.js";
import { VirtualList } from "./list.js";

const TYPING_MS = 200;
const ROW_CHARACTERS = 400; // more than two rows of text can show

export class Script {
  ids = []; // they stay put while lines are approved or mended, until a filter changes
  #form = $("#filters");
  #isLoading = false;
  #asked = 0;

  constructor(desk, query) {
    this.desk = desk;
    this.list = new VirtualList($("#list"), {
      fill: (row, index) => this.#fill(row, index),
      onView: () => this.load().catch(complainQuietly),
      onPick: (index, { target }) => {
        const marks = [...this.list.row(index).querySelectorAll(".wrong")];
        desk.pick(index, marks.indexOf(target.closest(".wrong"))).catch(complain);
      },
    });
    for (const field of this.#form.elements) {
      const value = query.get(field.name) ?? "";
      if (field.type === "checkbox") field.checked = value === field.value;
      else if (field.options && value) field.add(new Option(value, value, false, true));
      else field.value = value;
    }
    let timer;
    this.#form.oninput = ({ target }) => {
      clearTimeout(timer);
      timer = setTimeout(() => this.filter().catch(complain), target.name === "search" ? TYPING_MS : 0);
    };
    this.#form.onsubmit = (event) => event.preventDefault();
    // It must return nothing, since a handler that returns false cancels the key.
    this.#form.search.onkeydown = ({ key }) => {
      if (key === "Enter") setTimeout(() => this.list.box.focus());
    };
  }

  get filters() {
    return Object.fromEntries(new FormData(this.#form));
  }

  get selectedId() {
    return this.ids[this.list.selected];
  }

  /** Find the lines that pass, and stay on this one if it is among them. */
  async filter(line) {
    const asked = ++this.#asked;
    const ids = await get(`${this.desk.store.path}/line-ids`, this.filters);
    if (asked !== this.#asked) return;
    const index = Math.max(0, ids.indexOf(line ?? this.selectedId));
    this.ids = ids;
    this.list.reset(ids.length);
    $("#no-lines").hidden = ids.length > 0;
    $("#shown").textContent = count(ids.length, "line");
    await this.desk.select(index);
  }

  /** Show this line, even if that takes clearing the filters. */
  async reveal(id) {
    if (this.ids.includes(id)) return this.desk.select(this.ids.indexOf(id));
    this.#form.reset();
    return this.filter(id);
  }

  /** The address holds the filters and the line, so that a reload comes back to them. */
  remember(job) {
    history.replaceState(null, "", url(location.pathname, { job, ...this.filters, line: this.selectedId }));
  }

  offer({ speakers, chapters }) {
    for (const [field, values] of [[this.#form.speaker, speakers], [this.#form.chapter, chapters]]) {
      const { value } = field;
      field.hidden = values.length < 2;
      if (field.length === values.length + 1) continue;
      field.replaceChildren(field.options[0], ...values.map((name) => new Option(name, name)));
      field.value = value;
    }
  }

  /** One request at a time, so that a fast scroll fetches only where it stops. */
  async load() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      while (await this.desk.store.load(this.list.inView.map((index) => this.ids[index]))) this.list.redraw();
    } finally {
      this.#isLoading = false;
    }
  }

  #fill(row, index) {
    const id = this.ids[index];
    const line = this.desk.store.lines.get(id);
    const words = this.desk.panel.detail?.line.id === id ? this.desk.panel.detail.words : [];
    const content = JSON.stringify([line, words.length]);
    if (row.content === content) return;
    row.content = content;
    if (!line) return row.replaceChildren(element("small", {}, id));
    const inRow = ({ end }) => end <= ROW_CHARACTERS;
    const text = [...line.text].slice(0, ROW_CHARACTERS).join("");
    row.replaceChildren(
      element("div", { className: "about" },
        line.speaker && element("strong", {}, line.speaker),
        element("small", {}, id),
        element("em", {}, line.direction),
        line.takes > 1 && element("small", {}, `${line.takes} takes`),
        line.state !== "done" && badge(line.state, STATE_KINDS[line.state]),
        ...(line.approved ? [badge("✓ approved", "good")] : line.flags.map((flag) => badge(flag, "bad")))),
      element("div", { className: "text" }, markedText(text, words.filter(inRow), line.wrong.filter(inRow))));
  }
}
