// Trying one line: hearing it while it renders, and then seeing how it was found.

import { $, element, facts } from "../widgets/dom.js";
import { lightWord, markedText } from "../widgets/marked.js";
import { Player, stretchOf } from "../widgets/player.js";
import { drawTree } from "../widgets/tree.js";
import { blob, call, get, newKey, save, send } from "./api.js";
import { complain, handler, say } from "./notices.js";
import { audioOf, firstRow, follow, waitingFor } from "./progress.js";
import { playStream } from "./stream.js";
import { notesOn, scoresOf, settingsOf } from "./take.js";
import { defaultVoice, given, offerModels, voiceField } from "./voices.js";

const MAX_CHARACTERS = 20_000;
const SETTINGS = ["model", "voice", "method", "n", "chunk_ms", "seed"];

let listening = new AbortController();
let key = newKey(); // the same until the form changes, so that one form makes one job
let words = [];
let player;

export async function open(query, priority) {
  const form = $("#order");
  player = new Player($("audio"), (seconds) => lightWord($("#take"), words, seconds));
  form.oninput = () => { key = newKey(); };
  form.onsubmit = handler(() => render(form, priority));
  const row = query.has("job") && await firstRow(query.get("job"), "text,direction,settings");
  if (row) for (const name of ["text", "direction"]) form[name].value = row[name] ?? "";
  await offerModels(form, (model, voices) =>
    form.voice.replaceWith(voiceField(voices, defaultVoice(model), { name: "voice" })), row?.settings?.model);
  if (!row) return;
  for (const name of SETTINGS) {
    form[name].value = row.settings[name] ?? "";
    if (form[name].selectedIndex < 0) form[name].selectedIndex = 0;
  }
  await listen(await get(`jobs/${query.get("job")}`));
}

async function render(form, priority) {
  const characters = [...form.text.value];
  if (characters.length > MAX_CHARACTERS) {
    throw new Error(`This has ${characters.length.toLocaleString("en")} characters, and a line may have 20,000. Upload it as a script instead.`);
  }
  if (!/[\p{L}\p{N}\p{S}]/u.test(form.text.value)) throw new Error("There are no words to say in this line.");
  const name = characters.slice(0, 80).join("");
  const body = { name, priority, lines: [given(form, ["text", "direction"])], settings: given(form, SETTINGS) };
  const job = await send("POST", "jobs", body, { key });
  history.replaceState(null, "", `?view=try&job=${job.id}`);
  listen(job).catch(complain);
}

function stop() {
  listening.abort();
  $("audio").removeAttribute("src");
  $("audio").load();
  $("audio").hidden = $("#cancel").hidden = $("#take").hidden = true;
}

async function cancel(job) {
  stop();
  key = newKey();
  await call("POST", `jobs/${job.id}/cancel`);
  say("The line was cancelled");
}

/** Play the job's line, live if it is still rendering, and then show its take. */
async function listen(job) {
  stop();
  const { signal } = (listening = new AbortController());
  Object.assign($("#cancel"), { hidden: !job.unfinished, onclick: handler(() => cancel(job)) });
  const streamed = job.unfinished ? stream(job, signal).then(() => true, () => false) : Promise.resolve(false);
  try {
    await follow(job, (now) => say($("audio").hidden ? waitingFor(now) : "Playing while it renders"), signal);
  } catch (error) {
    key = newKey();
    if (!signal.aborted) stop();
    throw error;
  }
  $("#cancel").hidden = true;
  const detail = await get(`jobs/${job.id}/takes`, { line: (await firstRow(job.id, "line")).line }, { signal });
  const take = detail.takes.find(({ ships }) => ships);
  const [source, steps] = await Promise.all([audioOf(take.take), get(`takes/${take.take}/trace`)]);
  signal.throwIfAborted();
  showTake(job, detail, take, source, steps);
  say("Done");
  if (!(await streamed) && !signal.aborted) player.play(source);
}

async function stream(job, signal) {
  const response = await call("GET", `jobs/${job.id}/stream`, undefined, { signal });
  $("audio").hidden = false;
  await playStream($("audio"), response, signal);
}

function showTake(job, detail, take, source, steps) {
  words = take.words;
  const download = handler(async () => save(await blob("GET", `takes/${take.take}/audio`), `take-${take.take}.mp3`));
  $("#take").replaceChildren(
    element("p", { className: "script" },
      markedText(detail.line.text, words, take.wrong, (fault) => player.play(source, stretchOf(fault)))),
    notesOn(take),
    facts(scoresOf(take)),
    facts(settingsOf(take)),
    element("h2", {}, "How it was found"),
    drawTree(steps),
    element("p", { className: "row" },
      element("a", { href: `?job=${job.id}` }, "Open at the desk"),
      element("button", { className: "end", onclick: download }, "Download MP3")),
  );
  $("#take").hidden = $("audio").hidden = false;
}
