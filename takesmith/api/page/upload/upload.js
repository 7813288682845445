// Uploading a script. One request, made from the draft, gives both the preview and the job.

import { $, count } from "../../widgets/dom.js";
import { get, newKey, persist, refusal, send } from "../api.js";
import { complain, handler, say } from "../notices.js";
import { discard, sample, waitingFor } from "../progress.js";
import { offerModels } from "../voices.js";
import { Cast } from "./cast.js";
import { filePicker, filesStored, onStoredFiles } from "./files.js";
import { lineList } from "./lines.js";
import { nameList } from "./names.js";
import { Options, reveal } from "./options.js";
import { draft, draftOf, requestOf } from "./request.js";

const AUDITION = { method: "single", recogniser: "none", profile: "none", max_seconds: 12 };

let form, priority, options, cast, cover, model, showModel, showLines, showNames;
let preview, previewed; // the server's last answer, and the request that it was for
let reading; // settles once the preview is of the draft as it stands
let isOutdated = false;
let auditioning = new AbortController();

export async function open(_query, urgent) {
  [form, priority] = [$("#upload"), urgent];
  const ready = setUp();
  onStoredFiles(form.file, ([file]) => ready.then(() => useScript(file)));
  form.onsubmit = (event) => event.preventDefault(); // only the button starts a whole script
  await ready;
  form.onchange = ({ target }) => target.matches("[data-filter]") || refresh();
  $("#render").onclick = handler(render);
  $("#clear").onclick = () => {
    draft.clear();
    location.reload();
  };
  showDraft();
}

async function setUp() {
  options = new Options(await persist(() => get("uploads/reading-options")), refresh);
  cast = new Cast((speaker) => auditionSpeaker(speaker).catch(complain), refresh);
  cover = filePicker("Cover", "cover", { name: "cover", accept: ".jpg,.jpeg,.png" }, refresh);
  $("#cover").append(cover);
  showLines = lineList(form);
  showNames = nameList(form, (word) => auditionWord(word).catch(complain));
  showModel = await offerModels(form, draft, (chosen, voices) => {
    model = chosen.name;
    options.show(model);
    cast.offer(chosen, voices);
  });
}

async function useScript(file) {
  const last = await persist(() => get("uploads/last", { name: file.name }));
  const recalled = { ...draftOf(last), ...options.draftOf(last.reading, draftOf(last).model) };
  draft.recall(Object.keys(last).length ? { ...recalled, isRecalled: true } : {});
  if (file.sha256 !== draft.get("file")?.sha256) {
    // The last file's lines must not stand beside a button that would render this one.
    preview = previewed = undefined;
    $("#reading").hidden = $("#casting").hidden = $("#book").hidden = true;
    $("#render").textContent = "Render";
  }
  draft.set("file", file);
  await showModel();
  showDraft();
}

function showDraft() {
  const file = draft.get("file");
  $("#file-name").textContent = file?.name ?? "Choose a file, or drop one here";
  $("#recalled").hidden = !draft.get("isRecalled");
  $("#render").disabled = $("#clear").hidden = !file;
  for (const name of ["find_speakers", "title", "author"]) draft.bind(form.elements[name], name);
  cover.show();
  refresh();
}

const request = () => requestOf(model, options.values(model));

/** A long script takes a while to read, so changes that come in meanwhile share the next reading. */
function refresh() {
  if (!draft.get("file")) return say("");
  isOutdated = true;
  return (reading ??= (async () => {
    let error;
    form.ariaBusy = true;
    while (isOutdated) {
      isOutdated = false;
      error = await read().catch((failure) => failure);
    }
    form.ariaBusy = reading = null;
    showPreview(error);
  })());
}

async function read() {
  const { title, author, ...body } = request(); // without those, the preview gives the book's own
  if (previewed === JSON.stringify(body)) return;
  previewed = null;
  say(`Reading ${body.file.name}… You can go on meanwhile.`);
  preview = await persist(() => send("POST", "uploads/preview", body));
  previewed = JSON.stringify(body);
}

/** After an error, the names and the cast stay, since it may be one of those that needs mending. */
function showPreview(error) {
  const isBook = preview?.chapters.length > 0;
  $("#casting").hidden = $("#reading").hidden = false;
  $("#read").hidden = Boolean(error);
  $("#find").hidden = !preview?.is_prose || draft.get("reading/cast")?.length > 0;
  $("#book").hidden = !isBook && !["title", "author", "cover"].some((name) => draft.get(name)?.length);
  $("#render").textContent = error ? "Render" : `Render ${count(preview.lines.length, "line")}`;
  showNames(preview);
  cast.show(preview ?? { speakers: [] });
  if (!error) {
    showLines(preview);
    for (const name of ["title", "author"]) form.elements[name].placeholder = preview[name] ?? "";
    cover.show(preview.has_cover ? "The book’s own. Choose another…" : "Choose a JPEG or PNG…");
  }
  report(error ?? (preview.refusals.length ? refusal(preview.refusals[0]) : null));
}

function report(error) {
  const named = error?.fields ?? [];
  for (const field of form.elements) field.ariaInvalid = named.includes(field) ? "true" : null;
  reveal(named);
  if (error) complain(error);
  else say("");
}

async function auditionSpeaker(name) {
  await reading; // of what was typed just now
  const speaker = previewed && preview.speakers.find((each) => each.speaker === name);
  if (speaker) await audition(speaker.sample, {}, `This is ${cast.nameOf(speaker.sample.voice ?? speaker.voices[0].voice)}.`);
}

function auditionWord(word) {
  const say = draft.under("say/").get(word) ?? Object.entries(preview?.pronunciations ?? {}).find(([known]) => known === word)?.[1];
  return audition({ text: word, language: request().reading.language }, say ? { [word]: say } : {}, `This is ${say ?? word}.`);
}

/** Say the start of a line, with no search and no word check. */
async function audition(line, lexicon, caption) {
  auditioning.abort();
  const { signal } = (auditioning = new AbortController());
  const [body, key] = [{ lines: [line], lexicon, settings: { ...request().settings, ...AUDITION }, priority, temporary: true }, newKey()];
  const job = await persist(() => send("POST", "jobs", body, { key, signal }));
  const source = await sample(job, (now) => say(waitingFor(now)), signal).finally(() => discard(job));
  URL.revokeObjectURL($("audio").src);
  Object.assign($("audio"), { src: source }).play().catch(() => {});
  say(caption);
}

async function render() {
  await filesStored();
  try {
    say("Sending the script…");
    const job = await persist(() => send("POST", "uploads", request()));
    sessionStorage[`warnings-${job.id}`] = JSON.stringify(job.warnings.filter((text) => !text.startsWith("No worker")));
    draft.clear();
    location.assign(`?job=${job.id}`);
  } catch (error) {
    report(error);
  }
}
