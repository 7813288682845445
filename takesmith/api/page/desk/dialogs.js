// The dialogs for a retake with other settings, and for the delivery.

import { $, count } from "../../widgets/dom.js";
import { blob, call, get, save } from "../api.js";
import { handler, say } from "../notices.js";
import { jobTitle } from "../progress.js";
import { given, offerMethods, voiceField, voicesOf } from "../voices.js";

export function openForm(id) {
  $(id).showModal();
  say("");
  return $("form", $(id));
}

/** With a `sentence`, only that is said again. */
export async function retakeDialog(desk, sentence) {
  desk.playback.stop();
  const { settings } = desk.panel.shipping; // what is not given here stays as it has it
  const form = openForm("#retake");
  form.reset();
  $("#retake-title").textContent = `Retake this ${sentence ? "sentence" : "line"}`;
  form.direction.value = desk.panel.take.settings.direction ?? "";
  form.direction.select();
  form.onsubmit = handler(() => {
    const direction = form.direction.value.trim();
    const isRedirected = direction !== (settings.direction ?? "");
    return desk.decisions.retake({ sentence, ...given(form, ["voice", "method", "takes"]), ...(isRedirected && { direction }) });
  });
  const model = (await get("models")).find(({ name }) => name === settings.model);
  offerMethods(form.method, model, "As scripted");
  form.voice.replaceWith(voiceField(await voicesOf(model), `Same (${settings.voice ?? "default"})`, { name: "voice" }));
}

export async function deliverDialog(desk) {
  if (!desk.standing.job) await desk.refresh();
  const { job, overview } = desk.standing;
  const form = openForm("#deliver");
  get(`jobs/${job.id}/delivery`).then(({ join }) => { form.join.defaultChecked = Boolean(join); }, () => {});
  const left = { "not rendered": job.total - job.counts.done, "still flagged": overview.flagged, "not approved": job.total - overview.approved };
  const tally = Object.entries(left).filter(([, lines]) => lines).map(([why, lines]) => `${count(lines, "line")} ${why}`);
  $("#readiness").textContent = tally.length ? `${tally.join(", ")}.` : "Every line is approved.";
  for (const name of ["lexicon", "corrections"]) {
    form[name].onclick = handler(async () => save(await blob("GET", `${desk.version.path}/${name}.csv`), `${name}.csv`));
  }
  form.corrections.hidden = !desk.version.corrections.size;
  form.onsubmit = handler(async () => {
    say("Writing the files…");
    await desk.refresh(); // so that it is the latest version that ships
    const switches = ["join", "trim", "skip_flagged"].filter((name) => form[name].checked).map((name) => [name, true]);
    const response = await call("POST", `${desk.version.path}/delivery`, { ...given(form, ["audio", "lufs"]), ...Object.fromEntries(switches) });
    save(await response.blob(), `${jobTitle(job).replace(/\.\w+$/, "")}.zip`);
    const missing = Number(response.headers.get("Takesmith-Missing"));
    say(missing ? `Downloaded, without ${count(missing, "line")} for want of audio.` : "Downloaded.", missing ? "error" : "");
  });
}
