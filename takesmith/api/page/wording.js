// The server's messages, in the words of the page. They name a request's fields between backticks.

import { $, element } from "../widgets/dom.js";

const FIELD = /`(\w+)`/;
// How a refused value is reported: the path to its field, and the rule that it broke.
const FAULT = /(\b(?:body|query|path|header)\.[^:;\n]*|\b[a-z][\w.]*): (Field required|Extra inputs [^;\n]*|(?:Input|String|List|Tuple|Dictionary|Value) should [^;\n]*)/g;
const PLACE = /\b(?:body|query|path|header)(\.\w[^:;\n]*)?: /g;
// What to do about it follows a semicolon, and is of no use where the page lacks that field.
const ADVICE = /; [^;:\n`]*`(\w+)`[^;\n]*/g;
const RULES = [
  [/^Field required|^\w+ should have at least 1 .*/, "must be filled in"],
  [/^Extra inputs.*/, "is not known"],
  [/^\w+ should match pattern.*/, "has a character that cannot be used"],
  [/^\w+ should be a valid integer.*/, "must be a whole number"],
  [/^\w+ should be a (valid|finite) number.*/, "must be a number"],
  [/^\w+ should be less than or equal to/, "must be at most"],
  [/^\w+ should be greater than or equal to/, "must be at least"],
  [/^\w+ should/, "must"],
  [/ after validation/, ""],
];

const fieldNamed = (name) => $(`dialog[open] [name="${name}"]`) ?? $(`main [name="${name}"]`);
const lastName = (path) => `\`${path.match(/[a-z]\w*/gi).at(-1)}\``;

function labelOf(name) {
  const texts = [...fieldNamed(name)?.labels?.[0]?.childNodes ?? []].filter((node) => node instanceof Text);
  return texts.map(({ data }) => data.trim()).find(Boolean) ?? name.replace(/^./, (first) => first.toUpperCase()).replaceAll("_", " ");
}

/** Text and the names of fields, in turn. */
function pieces(message) {
  return message
    .replace(ADVICE, (advice, name) => (fieldNamed(name) ? advice : ""))
    .replace(FAULT, (_, path, rule) => `${lastName(path)} ${RULES.reduce((text, [said, plain]) => text.replace(said, plain), rule)}`)
    .replace(PLACE, (_, path) => (path ? `${lastName(path)}: ` : ""))
    .split(FIELD);
}

export const fieldsIn = (message) => pieces(message).filter((_, index) => index % 2).map(fieldNamed).filter(Boolean);

export const plainly = (message) => pieces(message).map((piece, index) => (index % 2 ? `“${labelOf(piece)}”` : piece)).join("");

/** The message as nodes, in which the label of a field leads to that field. */
export function withLinks(message) {
  return pieces(message).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (!fieldNamed(piece)) return `“${labelOf(piece)}”`;
    return element("button", { type: "button", className: "link", onclick: () => fieldNamed(piece).focus() }, labelOf(piece));
  });
}
