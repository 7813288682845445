// The dialog in which a word is respelled, in all its forms and places.

import { $, count } from "../../widgets/dom.js";
import { get, send } from "../api.js";
import { complain, handler, say } from "../notices.js";
import { discard, sample, waitingFor } from "../progress.js";
import { openForm } from "./dialogs.js";
import { sentenceAt, stretchOfSentence } from "./sentences.js";

const TYPING_MS = 200;
const MOST_FORMS = 4;

function describe({ forms, lines }) {
  const counted = Object.entries(forms).map(([form, times]) => `${form} (${times.toLocaleString("en")})`);
  const shown = [...counted.slice(0, MOST_FORMS), ...(counted.length > MOST_FORMS ? ["…"] : [])];
  return lines ? `In ${count(lines, "line")}: ${shown.join(", ")}` : "The script does not have this word.";
}

/** Where the line has the word: at the place in hand if it is there, and otherwise where it comes first. */
function offsetOf(word, panel) {
  const isAt = ({ start }) => panel.textOf({ start }).toLowerCase().startsWith(word.toLowerCase());
  return [panel.spot, ...panel.detail.words].filter(Boolean).find(isAt)?.start;
}

/** The word most in need: an unknown one at the place in hand, or else among the take's wrong words. */
function neediest(panel) {
  const { spot, take, detail: { words, pronunciations } } = panel;
  const places = spot && panel.textOf(spot) ? [spot] : take.wrong;
  const unknown = words.filter((word) => word.unknown && places.some(({ start, end }) => word.start < end && start < word.end));
  return [...unknown, ...places].map((place) => panel.textOf(place)).find(Boolean) ?? Object.keys(pronunciations)[0] ?? "";
}

export function pronounceDialog(desk) {
  desk.playback.stop();
  const { panel, panel: { detail: { words, pronunciations } } } = desk;
  const form = openForm("#pronounce");
  const audio = Object.assign($("audio", form), { hidden: true });
  const [trials, closed] = [[], new AbortController()];
  let isRespelled = false; // what has been typed stays when the word is changed
  let timer;

  const typed = () => form.word.value.trim();
  const lookUp = () => get(`${desk.version.path}/word-forms`, { word: typed() });

  /** A word that was `taken` from the text is replaced by the form that its entry has. */
  async function showWord(taken) {
    const asked = typed();
    const entry = asked ? await lookUp() : null;
    if (closed.signal.aborted || asked !== typed()) return;
    if (taken && entry) form.word.value = entry.word;
    $("#word-forms").textContent = entry ? describe(entry) : "";
    form.withdraw.hidden = !entry?.say;
    if (isRespelled) return;
    form.say.value = entry?.say ?? (Object.hasOwn(pronunciations, entry?.word) ? pronunciations[entry.word] : "");
    if (document.activeElement === form.say) form.say.select();
  }

  async function tryIt() {
    const { word } = await shown.then(lookUp);
    const job = await send("POST", `${desk.version.path}/pronunciation-trials`, { line: desk.lineId, word: typed(), say: form.say.value.trim() });
    trials.push(job);
    URL.revokeObjectURL(audio.src.split("#")[0]);
    const source = await sample(job, (now) => say(waitingFor(now)), closed.signal);
    const { takes: [tried] } = await get(`jobs/${job.id}/takes`, { line: desk.lineId }, { signal: closed.signal });
    const offset = offsetOf(word, panel);
    const { from = 0, until = "" } = stretchOfSentence(tried, sentenceAt(tried, offset), tried.words.find(({ end }) => end > offset));
    Object.assign(audio, { src: `${source}#t=${from}${until && `,${until}`}`, hidden: false });
    audio.play().catch(() => {});
    say("If that is right, use it everywhere. Every sentence with the word is then said again.");
  }

  async function decide(sounds) {
    say("Making the new version…");
    const entry = await shown.then(lookUp);
    await desk.decisions.pronounce(entry, typed(), sounds, offsetOf(entry.word, panel));
  }

  form.reset();
  $("#word-forms").textContent = "";
  form.withdraw.hidden = true;
  $("datalist", form).replaceChildren(...[...new Set(words.map((word) => panel.textOf(word)))].map((word) => new Option(word)));
  form.word.value = neediest(panel);
  form.word.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => showWord().catch(complain), TYPING_MS);
  };
  form.say.oninput = () => (isRespelled = true);
  form.onsubmit = handler(() => decide(form.say.value.trim()));
  form.try.onclick = handler(() => form.reportValidity() && tryIt());
  form.withdraw.onclick = handler(() => decide(null));
  $("#pronounce").onclose = () => {
    closed.abort();
    clearTimeout(timer);
    audio.pause();
    trials.forEach(discard); // a take that the job has adopted stays
  };
  (form.word.value ? form.say : form.word).focus();
  const shown = showWord(true).catch(complain);
}
