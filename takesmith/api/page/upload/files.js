// Files go to the server as they are chosen, and the draft keeps the names by which it knows them.

import { element } from "../../widgets/dom.js";
import { sendFile } from "../api.js";
import { say } from "../notices.js";
import { onFiles } from "../picker.js";
import { draft } from "./request.js";

let storing = Promise.resolve();

/** Resolves once every file that has been chosen is in the draft. */
export const filesStored = () => storing;

/** `use` is given the stored files. Files are dealt with in the order in which they were chosen. */
export function onStoredFiles(field, use) {
  onFiles(field, (files) => {
    const stored = storing.then(async () => {
      say(`Sending ${files.map(({ name }) => name).join(", ")}…`);
      await use(await Promise.all(files.map((file) => sendFile("files", file))));
    });
    storing = stored.catch(() => {});
    return stored;
  });
}

/** A field for the list of files under a key of the draft. Its `show` takes the text for none. */
export function filePicker(title, key, properties, onChange) {
  const [names, field] = [element("span"), element("input", { type: "file", ...properties })];
  const remove = element("button", { type: "button", ariaLabel: `Remove ${title}` }, "Remove");
  let whenEmpty = "Choose a file…";

  function show(text = whenEmpty) {
    const files = draft.get(key) ?? [];
    whenEmpty = text;
    names.textContent = files.map(({ name }) => name).join(", ") || whenEmpty;
    remove.hidden = !files.length;
  }

  function keep(files) {
    draft.set(key, files);
    show();
    onChange();
  }

  onStoredFiles(field, keep);
  remove.onclick = () => {
    keep([]);
    field.focus();
  };
  return element("div", { className: "picker", show }, element("label", {}, title, names, field), remove);
}
