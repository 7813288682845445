// The reading options. Their fields are made from the server's schema, so none can be missing.
// One is on show only if all are unfolded, if it is filled in, or if a message has named it.

import { $, element } from "../../widgets/dom.js";
import { refusal } from "../api.js";
import { filePicker } from "./files.js";
import { draft } from "./request.js";

const rowsOf = (text) => text.split("\n").map((row) => row.trim()).filter(Boolean);
const same = (value) => value;

// For each kind of value: how it is entered, and how what is entered turns into it and back.
const KINDS = {
  file: { parse: ([file]) => file, format: (file) => [file] },
  files: { parse: (files) => (files.length ? files : undefined), format: same },
  boolean: { field: () => element("input", { type: "checkbox" }), parse: same, format: same },
  string: { field: () => element("input", { spellcheck: false }), parse: (text) => text.trim() || undefined, format: same },
  choice: { field: (option) => element("select", {}, new Option("Automatic", ""), ...option.enum.filter(Boolean).map((name) => new Option(name))), parse: same, format: same },
  array: { field: rowsField, parse: rowsOf, format: (items) => items.join("\n") },
  object: { field: rowsField, parse: pairsOf, format: (pairs) => Object.entries(pairs).map((pair) => pair.join("=")).join("\n") },
};

function rowsField() {
  return element("textarea", { rows: 2, spellcheck: false });
}

function pairsOf(text, { name, examples }) {
  return Object.fromEntries(rowsOf(text).map((row) => {
    const pair = /^(.+?)\s*=\s*(.*)$/.exec(row);
    if (!pair) throw refusal(`In \`${name}\`, write each row as in ${KINDS.object.format(examples[0])}`);
    return pair.slice(1);
  }));
}

function kindOf(option) {
  const { type, items, $ref } = option.anyOf?.[0] ?? option;
  if ($ref || items?.$ref) return $ref ? KINDS.file : KINDS.files;
  return option.enum ? KINDS.choice : KINDS[type] ?? KINDS.string;
}

export class Options {
  #options;

  constructor(schema, onFiles) {
    this.#options = Object.entries(schema).map(([name, option]) => ({ ...option, name, kind: kindOf(option) }));
    $("#options").append(...this.#options.map((option) => (option.box = this.#box(option, onFiles))));
    $("#unfold").onclick = () => {
      $("#unfold").ariaExpanded = $("#options").classList.toggle("unfolded");
    };
    $("#options").oninput = ({ target }) => reveal([target]);
  }

  #box({ name, title = name[0].toUpperCase() + name.slice(1), description, examples, kind, ...option }, onFiles) {
    const takesRows = kind.field === rowsField;
    const hint = element("small", { id: `${name}-hint` }, description, takesRows && " One to a row.");
    const properties = { name, "aria-describedby": hint.id };
    if (!kind.field) return element("div", {}, filePicker(title, keyOf(name), { ...properties, multiple: kind === KINDS.files }, onFiles), hint);
    const field = kind.field(option);
    for (const pair of Object.entries(properties)) field.setAttribute(...pair);
    if (examples) field.placeholder = `Such as ${kind.format(examples[0])}`;
    if (isVoice(name)) field.setAttribute("list", "voice-names");
    const label = kind === KINDS.boolean ? element("label", { className: "check" }, field, title) : element("label", {}, title, field);
    return element("div", {}, label, hint);
  }

  show(model) {
    for (const { name, kind, box } of this.#options) {
      if (kind.field) draft.bind($("[name]", box), keyOf(name, model));
      else box.firstChild.show();
      const entered = draft.get(keyOf(name, model));
      if (entered === true || entered?.length) box.classList.add("wanted");
    }
  }

  values(model) {
    const entered = this.#options.map((option) => [option, draft.get(keyOf(option.name, model))]).filter(([, value]) => value);
    return Object.fromEntries(entered.map(([option, value]) => [option.name, option.kind.parse(value, option)]));
  }

  /** The draft's values for the reading options of a script's last upload. */
  draftOf(reading = {}, model) {
    const given = this.#options.filter(({ name }) => name in reading);
    return Object.fromEntries(given.map(({ name, kind }) => [keyOf(name, model), kind.format(reading[name])]));
  }
}

const isVoice = (name) => name.endsWith("_voice");
const keyOf = (name, model) => `${isVoice(name) ? model : "reading"}/${name}`;

export function reveal(fields) {
  for (const field of fields) field.closest("#options > *")?.classList.add("wanted");
}
