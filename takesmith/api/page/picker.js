// Choosing files.

import { complain } from "./notices.js";

/** Browsers report no change when the same path is chosen again, so the field never keeps one. */
export function onFiles(field, use) {
  field.onchange = (event) => {
    event.stopPropagation();
    const files = [...field.files];
    field.value = "";
    if (files.length) use(files).catch(complain);
  };
}
