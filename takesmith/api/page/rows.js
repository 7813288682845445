// Lists that are shown again and again, and must not take the keyboard's place away.

import { $ } from "../widgets/dom.js";

/** Give the list a row for each item. A row that it has for the key stays, and its `update` is called. */
export function syncRows(list, items, keyOf, makeRow) {
  const known = new Map([...list.children].map((row) => [row.key, row]));
  const rows = items.map((item) => {
    const row = known.get(keyOf(item)) ?? Object.assign(makeRow(item), { key: keyOf(item) });
    row.update?.(item);
    return row;
  });
  if (rows.length === list.children.length && rows.every((row, index) => row === list.children[index])) return;
  const focused = document.activeElement;
  list.replaceChildren(...rows);
  if (list.contains(focused)) focused.focus({ preventScroll: true });
}

const MOST_ADDED = 200;

/** A function that shows the `first` few of any number of items, and more at each press of the button. */
export function longList(list, button, first, keyOf, makeRow) {
  let most = first;
  return function show(items) {
    syncRows(list, items.slice(0, most), keyOf, makeRow);
    button.hidden = items.length <= most;
    $("span", button).textContent = (items.length - most).toLocaleString("en");
    button.onclick = () => {
      const next = most;
      most += Math.min(3 * most, MOST_ADDED);
      show(items);
      ($("input, select", list.children[next]) ?? list.closest("[tabindex]")).focus({ preventScroll: true });
      list.children[next].scrollIntoView({ block: "nearest" });
    };
  };
}
