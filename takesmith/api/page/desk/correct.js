// The dialog in which a line's text, speaker or direction is corrected.

import { $, element } from "../../widgets/dom.js";
import { get } from "../api.js";
import { handler, say } from "../notices.js";
import { openForm } from "./dialogs.js";
import { asInTheFile } from "./panel.js";

const FIELDS = ["text", "speaker", "direction"];

/** Where a text first differs from the one before it, in characters. */
function firstChange(before, after) {
  const [old, characters] = [[...before], [...after]];
  const index = characters.findIndex((character, at) => character !== old[at]);
  return index < 0 ? characters.length - 1 : index;
}

/** A field does not scroll to its selection, so this measures the text that comes before it. */
function selectAndShow(field, { start, end }) {
  const { value } = field;
  const upTo = (offset) => [...value].slice(0, offset).join("");
  field.value = upTo(end);
  const below = field.scrollHeight - field.clientHeight;
  field.value = value;
  field.setSelectionRange(upTo(start).length, upTo(end).length);
  field.scrollTop = below && below + field.clientHeight / 2;
}

export async function correctDialog(desk) {
  desk.playback.stop();
  const { panel, decisions, version, panel: { detail: { line, editable }, spot } } = desk;
  const before = Object.fromEntries(FIELDS.map((name) => [name, editable[name] ?? ""]));
  // A text with placeholders is not the one that is said, so a place in one is not that in the other.
  const isAsSaid = before.text === line.text;
  const changeTo = (text) => (isAsSaid ? firstChange(line.text, text) : undefined);
  const corrections = version.corrections.get(line.id) ?? [];
  const form = openForm("#correct");

  function withdrawal(correction) {
    const { field, replaces } = correction;
    const onclick = handler(() => {
      say("Making the new version…");
      return decisions.withdrawCorrection(field, field === "text" ? changeTo(replaces) : undefined);
    });
    return [element("small", {}, asInTheFile(correction)), element("button", { type: "button", ariaLabel: `Withdraw the ${field}`, onclick }, "Withdraw")];
  }

  form.speaker.replaceChildren(new Option(before.speaker));
  form.speaker.closest("label").hidden = true;
  for (const name of FIELDS) {
    form[name].value = before[name];
    $(`#was-${name}`).replaceChildren(...corrections.filter(({ field }) => field === name).flatMap(withdrawal));
  }
  $("#cast-direction").textContent = editable.cast_direction ? `It adds to the speaker’s direction in the cast. ${editable.speaker} has “${editable.cast_direction}”.` : "";
  const caret = isAsSaid ? panel.offset : [...before.text].length;
  selectAndShow(form.text, (isAsSaid && spot) || { start: caret, end: caret });
  form.text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = handler(() => {
    const changes = Object.fromEntries(FIELDS.map((name) => [name, form[name].value.trim()]).filter(([name, value]) => value !== before[name].trim()));
    if (changes.text === "") return say("A line needs some text. To remove the line, edit the script.", "error");
    if (!Object.keys(changes).length) return $("#correct").close();
    if (panel.detail.line.text !== line.text) return say("The script has changed this line meanwhile. Close this, and look at it again.", "error");
    say("Making the new version…");
    const isTextAlone = Object.keys(changes).join() === "text";
    return decisions.correct(changes, isTextAlone ? changeTo(changes.text) : undefined);
  });
  const speakers = await get(`${version.path}/speakers`);
  form.speaker.replaceChildren(...[...new Set([before.speaker, ...speakers])].map((name) => new Option(name || "Nobody", name)));
  form.speaker.closest("label").hidden = !speakers.length;
}
