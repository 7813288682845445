// The desk's dialogs: a retake with other settings, a pronunciation, and the delivery.

import { $, count } from "../../widgets/dom.js";
import { blob, call, get, save, send } from "../api.js";
import { handler, say } from "../notices.js";
import { discard, jobTitle, sample, waitingFor } from "../progress.js";
import { given, offerMethods, voiceField, voicesOf } from "../voices.js";

function openForm(id) {
  $(id).showModal();
  say("");
  return $("form", $(id));
}

export async function retakeDialog(desk) {
  desk.playback.stop();
  const { settings } = desk.panel.shipping; // what is not given here stays as it has it
  const form = openForm("#retake");
  form.reset();
  form.direction.value = desk.panel.take.settings.direction ?? "";
  form.direction.select();
  form.onsubmit = handler(() => {
    const direction = form.direction.value.trim();
    const isRedirected = direction !== (settings.direction ?? "");
    return desk.decisions.retake({ ...given(form, ["voice", "method", "takes"]), ...(isRedirected && { direction }) });
  });
  const model = (await get("models")).find(({ name }) => name === settings.model);
  offerMethods(form.method, model, "As scripted");
  form.voice.replaceWith(voiceField(await voicesOf(model), `Same (${settings.voice ?? "default"})`, { name: "voice" }));
}

export async function pronounceDialog(desk) {
  desk.playback.stop();
  const { detail: { line, words, pronunciations }, take } = desk.panel;
  const characters = [...line.text];
  const written = ({ start, end }) => characters.slice(start, end).join("");
  const form = openForm("#pronounce");
  const audio = Object.assign($("audio", form), { hidden: true });
  const [trials, closed] = [[], new AbortController()];
  const decided = get(`${desk.store.path}/lexicon`).then((lexicon) => new Map(Object.entries(lexicon.decided)));
  const entry = () => given(form, ["word", "say"]);
  const decide = async (sounds) => desk.decisions.pronounce(entry().word, sounds, (await decided).get(entry().word));

  async function showWord() {
    const { word } = entry();
    form.say.value = Object.hasOwn(pronunciations, word) ? pronunciations[word] : "";
    form.withdraw.hidden = !(await decided).has(word);
  }

  $("datalist", form).replaceChildren(...[...new Set(words.map(written))].map((word) => new Option(word)));
  form.word.value = desk.panel.word || take.wrong.map(written).find(Boolean) || Object.keys(pronunciations)[0] || "";
  form.word.oninput = handler(showWord);
  form.onsubmit = handler(async () => {
    const job = await send("POST", `${desk.store.path}/pronunciation-trials`, { line: line.id, ...entry() });
    trials.push(job);
    URL.revokeObjectURL(audio.src);
    audio.src = await sample(job, (now) => say(waitingFor(now)), closed.signal);
    audio.hidden = false;
    audio.play().catch(() => {});
    say("If that is right, use it everywhere. Every line with the word is then rendered again.");
  });
  form.apply.onclick = handler(() => form.reportValidity() && decide(entry().say));
  form.withdraw.onclick = handler(() => decide(null));
  $("#pronounce").onclose = () => {
    closed.abort();
    audio.pause();
    trials.forEach(discard); // a take that the job has adopted stays
  };
  (form.word.value ? form.say : form.word).focus();
  await showWord();
}

export function deliverDialog(desk) {
  const { job, overview } = desk.standing;
  const form = openForm("#deliver");
  get(`jobs/${job.id}/delivery`).then(({ join }) => { form.join.defaultChecked = Boolean(join); }, () => {});
  const left = { "not rendered": job.total - job.counts.done, "still flagged": overview.flagged, "not approved": job.total - overview.approved };
  const tally = Object.entries(left).filter(([, lines]) => lines).map(([why, lines]) => `${count(lines, "line")} ${why}`);
  $("#readiness").textContent = tally.length ? `${tally.join(", ")}.` : "Every line is approved.";
  form.lexicon.onclick = handler(async () => save(await blob("GET", `${desk.store.path}/lexicon.csv`), "lexicon.csv"));
  form.onsubmit = handler(async () => {
    say("Writing the files…");
    const switches = ["join", "trim", "skip_flagged"].filter((name) => form[name].checked).map((name) => [name, true]);
    const response = await call("POST", `${desk.store.path}/delivery`, { ...given(form, ["audio", "lufs"]), ...Object.fromEntries(switches) });
    save(await response.blob(), `${jobTitle(job).replace(/\.\w+$/, "")}.zip`);
    const missing = Number(response.headers.get("Takesmith-Missing"));
    say(missing ? `Downloaded, without ${count(missing, "line")} for want of audio.` : "Downloaded.", missing ? "error" : "");
  });
}
