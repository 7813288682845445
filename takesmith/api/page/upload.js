// Uploading a script: seeing how it was read, casting it, and rendering it.

import { $, count, element } from "../widgets/dom.js";
import { newKey, send, url } from "./api.js";
import { complain, handler, say } from "./notices.js";
import { discard, sample, waitingFor } from "./progress.js";
import { defaultVoice, given, offerModels, voiceField } from "./voices.js";

const ROWS = 50; // added to the table at a time
const MOST_NAMES = 60;
const AUDITION_S = 12;

let form, priority, reading, model, voices;
let key = newKey();
let auditioning = new AbortController();

export async function open(_query, urgent) {
  [form, priority] = [$("#upload"), urgent];
  for (const name of ["file", "script_format", "encoding"]) form[name].onchange = () => read().catch(complain);
  form.unsure.onchange = () => showLines(ROWS);
  form.oninput = () => { key = newKey(); };
  form.onkeydown = (event) => {
    // Enter in a field must not start rendering a whole script.
    if (event.key === "Enter" && event.target.type === "text") event.preventDefault();
  };
  form.onsubmit = handler(render);
  $("#more").onclick = () => showLines($("tbody").children.length + ROWS);
  await offerModels(form, (...offered) => {
    [model, voices] = offered;
    showCast();
  });
}

async function read() {
  const [file] = form.file.files;
  $("#reading").hidden = $("#casting").hidden = $("#render").disabled = true;
  if (!file) return;
  say(`Reading ${file.name}…`);
  const path = url("scripts", { name: file.name, ...given(form, ["script_format", "encoding", "model"]) });
  const answer = await send("POST", path, file).catch((error) => {
    $("#reading-options").open = true;
    throw error;
  });
  if (file !== form.file.files[0]) return;
  reading = answer;
  const unsure = reading.lines.filter((row) => row.unsure).length;
  $("#tally").textContent = `${count(reading.lines.length, "line")}, of which ${unsure.toLocaleString("en")} unsure`;
  const flagged = Object.entries(reading.flagged).map(([why, ids]) => `${count(ids.length, "line")} will be flagged: ${why}`);
  $("#warnings").replaceChildren(...[...reading.warnings, ...flagged.slice(0, ROWS)].map((text) => element("li", {}, text)));
  showLines(ROWS);
  showNames();
  showCast();
  $("#reading").hidden = $("#casting").hidden = $("#render").disabled = false;
  $("#render").textContent = `Render ${count(reading.lines.length, "line")}`;
  say("");
}

function showLines(most) {
  const rows = reading.lines.filter(({ unsure }) => unsure || !form.unsure.checked);
  $("tbody").replaceChildren(...rows.slice(0, most).map(({ line, spoken, unsure }) => element("tr", {},
    element("td", {}, element("strong", {}, line.speaker), element("small", {}, line.id)),
    element("td", { dir: "auto" },
      element("span", { className: "script" }, line.text),
      line.direction && element("small", {}, `Direction: ${line.direction}`),
      spoken !== line.text && element("small", {}, `Said as: ${spoken}`),
      unsure && element("small", { className: "error" }, `Unsure: ${unsure}`)))));
  $("#more").hidden = rows.length <= most;
}

function showNames() {
  const names = Object.entries(reading.names).slice(0, MOST_NAMES);
  $("#names-box").hidden = !names.length;
  $("#names").replaceChildren(...names.map(([word, times]) => element("label", {},
    times > 1 ? `${word} (${times} times)` : word, element("input", { "data-word": word, placeholder: word, spellcheck: false }))));
}

function showCast() {
  if (!reading || !model) return;
  const earlier = filledIn("speaker");
  const parts = Map.groupBy(reading.lines.map(({ line }) => line), (line) => line.speaker ?? "");
  $("#cast").replaceChildren(...[...parts].map(([speaker, lines]) => {
    const name = speaker || (parts.size > 1 ? "Other lines" : "Narrator");
    const field = voiceField(voices, defaultVoice(model), { "data-speaker": speaker, ariaLabel: `Voice of ${name}` });
    if ([...field.options ?? []].some(({ value }) => value === earlier[speaker])) field.value = earlier[speaker];
    const onclick = () => audition(lines, field.value.trim()).catch(complain);
    return element("div", { className: "role" },
      element("span", {}, element("strong", {}, name), element("small", {}, count(lines.length, "line"))),
      field, element("button", { type: "button", ariaLabel: `Audition ${name}`, onclick }, "▶ Audition"));
  }));
}

/** The values of the fields that have this data attribute, by its value. */
function filledIn(attribute) {
  const fields = [...form.querySelectorAll(`[data-${attribute}]`)].filter(({ value }) => value.trim());
  return Object.fromEntries(fields.map(({ dataset, value }) => [dataset[attribute], value.trim()]));
}

/** Say the start of one of the speaker's lines, with no search and no word check. */
async function audition(lines, voice) {
  auditioning.abort();
  const { signal } = (auditioning = new AbortController());
  const { text, direction, language } = lines.find((line) => line.text.length > 40) ?? lines[0];
  const settings = { model: model.name, method: "single", recogniser: "none", profile: "none", max_seconds: AUDITION_S, voice: voice || null };
  const job = await send("POST", "jobs", { lines: [{ text, direction, language }], settings, priority, temporary: true });
  const source = await sample(job, (now) => say(waitingFor(now)), signal).finally(() => discard(job));
  URL.revokeObjectURL($("audio").src);
  Object.assign($("audio"), { src: source }).play().catch(() => {});
  say(`This is ${voice || "the default voice"}.`);
}

async function render() {
  const { "": voice, ...roles } = filledIn("speaker");
  const speakers = new Set(reading.lines.map(({ line }) => line.speaker).filter(Boolean));
  // The voice of lines with no speaker goes on those lines, or uncast speakers would get it too.
  const lines = reading.lines.map(({ line }) => (voice && !line.speaker ? { voice, ...line } : line));
  say("Sending the script…");
  const job = await send("POST", "jobs", {
    name: form.file.files[0].name.slice(-200),
    lines,
    cast: Object.fromEntries([...speakers].map((speaker) => [speaker, { voice: roles[speaker] }])),
    lexicon: filledIn("word"),
    settings: given(form, ["model", "method"]),
    live: false,
  }, { key });
  sessionStorage[`warnings-${job.id}`] = JSON.stringify(job.warnings.filter((text) => !text.startsWith("No worker")));
  location.assign(`?job=${job.id}`);
}
