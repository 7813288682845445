// Building elements. Children that are strings become text, so no user's text is read as markup.

export const $ = (selector, within = document) => within.querySelector(selector);

/** Names with a hyphen are attributes, and the rest are properties. Empty children are skipped. */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.filter(Boolean));
  return node;
}

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const badge = (text, kind = "") => element("span", { className: `badge ${kind}` }, text);

/** A description list of the names that have a value. */
export function facts(values) {
  const pairs = Object.entries(values).filter(([, value]) => (value ?? "") !== "");
  return element("dl", { className: "facts" }, ...pairs.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, String(value)))));
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
