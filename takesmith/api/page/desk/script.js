// The left pane: the filters, and the lines that pass them.

import { $, badge, count, element } from "../../widgets/dom.js";
import { markedText } from "../../widgets/marked.js";
import { get } from "../api.js";
import { complain, complainQuietly } from "../notices.js";
import { STATE_KINDS } from "../progress.js";
import { VirtualList } from "./list.js";

const TYPING_MS = 200;
const ROW_CHARACTERS = 400; // more than two rows of text can show

export class Script {
  ids = []; // they stay put while lines are approved or mended, until a filter changes
  #form = $("#filters");
  #isLoading = false;

  constructor(desk, place) {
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
      const value = place[field.name] ?? "";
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
      if (key === "Enter" || key === "ArrowDown") setTimeout(() => desk.screens.focus());
    };
  }

  get filters() {
    return Object.fromEntries(new FormData(this.#form));
  }

  /** The lines of this version that pass the filters or are among `kept`, in script order. */
  async find({ path }, kept = []) {
    const passing = await get(`${path}/line-ids`, this.filters);
    const wanted = new Set([...passing, ...kept]);
    return wanted.size === passing.length ? passing : (await get(`${path}/line-ids`)).filter((id) => wanted.has(id));
  }

  show(ids) {
    this.ids = ids;
    this.list.reset(ids.length, ids.indexOf(this.desk.lineId));
    $("#no-lines").hidden = ids.length > 0;
    $("#shown").textContent = count(ids.length, "line");
  }

  /** List only the lines that pass, and stay on the line in hand if it is among them. */
  async filter() {
    await this.desk.inTurn(async () => this.show(await this.find(this.desk.version)));
    await this.desk.select(Math.max(0, this.list.selected));
  }

  /** Add these lines and any that have come to pass, and drop none. */
  widen(more = []) {
    return this.desk.inTurn(async () => this.show(await this.find(this.desk.version, [...this.ids, ...more])));
  }

  /** Go to this line, whether or not it passes the filters. With none, go to the first. */
  async reveal(id) {
    if (!this.ids.includes(id)) await this.widen(id ? [id] : []);
    await this.desk.select(Math.max(0, this.ids.indexOf(id)));
  }

  offer({ speakers, chapters }) {
    for (const [field, values] of [[this.#form.speaker, speakers], [this.#form.chapter, chapters]]) {
      const { value } = field;
      const names = !value || values.includes(value) ? values : [...values, value]; // a new version may lack it
      field.hidden = names.length < 2 && !value;
      if (names.length + 1 === field.length && names.every((name, index) => field.options[index + 1].value === name)) continue;
      field.replaceChildren(field.options[0], ...names.map((name) => new Option(name, name)));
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
    const isCorrected = this.desk.version.corrections.has(id);
    const content = JSON.stringify([id, line, words, isCorrected]);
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
        isCorrected && badge("corrected", "edited"),
        line.state !== "done" && badge(line.state, STATE_KINDS[line.state]),
        ...(line.approved ? [badge("✓ approved", "good")] : line.flags.map((flag) => badge(flag, line.flagged ? "bad" : "")))),
      element("div", { className: "text" }, markedText(text, words.filter(inRow), line.wrong.filter(inRow))));
  }
}
