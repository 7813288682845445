// A list of any length. Only the rows in view exist, and the focus stays on the list itself.

import { element } from "../../widgets/dom.js";

const ROW_REM = 4.5; // as in desk.css
const SPARE_ROWS = 6;
const TALLEST = 8e6; // browsers cannot lay out much more, so a longer list scrolls faster

export class VirtualList {
  #rows = new Map();
  #count = 0;
  #height = ROW_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);
  #canvas = element("div", { role: "presentation" });
  selected = -1;

  /** `fill(row, index)` draws a row, `onView` is told when others come into view. */
  constructor(box, { fill, onView, onPick }) {
    Object.assign(this, { box, fill, onView, onPick });
    box.append(this.#canvas);
    box.onscroll = () => this.#place();
    new ResizeObserver(() => this.#place()).observe(box);
  }

  get inView() {
    return [...this.#rows.keys()];
  }

  row(index) {
    return this.#rows.get(index);
  }

  /** Show other rows. The selected one stays where it is on the screen. */
  reset(count, selected) {
    const offset = this.#offset + (selected - this.selected) * this.#height;
    [this.#count, this.selected] = [count, selected];
    this.#rows.clear();
    this.#canvas.replaceChildren();
    this.#canvas.style.height = `${Math.min(count * this.#height, TALLEST)}px`;
    this.box.hidden = !count;
    this.box.scrollTop = offset / this.#scale;
    this.#place();
  }

  select(index) {
    this.selected = index;
    const top = index * this.#height;
    const context = Math.min(this.#height, this.box.clientHeight / 4);
    const lowest = top + this.#height + context - this.box.clientHeight;
    this.box.scrollTop = Math.min(top - context, Math.max(this.#offset, lowest)) / this.#scale;
    this.#place();
    this.redraw();
  }

  redraw() {
    for (const [index, row] of this.#rows) {
      row.ariaSelected = index === this.selected;
      this.fill(row, index);
    }
  }

  get #scale() {
    const [whole, view] = [this.#count * this.#height, this.box.clientHeight];
    return whole > TALLEST ? (whole - view) / (TALLEST - view) : 1;
  }

  get #offset() {
    return this.box.scrollTop * this.#scale;
  }

  #place() {
    const [offset, scrolled] = [this.#offset, this.box.scrollTop];
    const first = Math.max(0, Math.floor(offset / this.#height) - SPARE_ROWS);
    const end = Math.min(this.#count, Math.ceil((offset + this.box.clientHeight) / this.#height) + SPARE_ROWS);
    for (const [index, row] of this.#rows) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#rows.delete(index);
    }
    for (let index = first; index < end; index++) {
      const row = this.#rows.get(index) ?? this.#add(index);
      row.style.translate = `0 ${index * this.#height - offset + scrolled}px`;
    }
    if (this.#rows.has(this.selected)) this.box.setAttribute("aria-activedescendant", `row-${this.selected}`);
    else this.box.removeAttribute("aria-activedescendant");
    this.onView();
  }

  #add(index) {
    const row = element("div", {
      id: `row-${index}`,
      className: "line",
      role: "option",
      ariaPosInSet: index + 1,
      ariaSetSize: this.#count,
      ariaSelected: index === this.selected,
      onclick: (event) => this.onPick(index, event),
    });
    this.#canvas.insertBefore(row, this.#rows.get(Math.min(...this.inView.filter((other) => other > index))) ?? null);
    this.#rows.set(index, row);
    this.fill(row, index);
    return row;
  }
}
