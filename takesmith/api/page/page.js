import { play, playStream } from "./player.js";

const $ = (selector) => document.querySelector(selector);
const fields = $("#order").elements;
const audio = $("audio");
const REFRESH_MS = 3000;

let models = [];
let clips = [];
let listening = new AbortController();

/** Strings among the children become text nodes, so no user's text is ever read as markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function call(path, options) {
  const { token } = localStorage;
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(path, { headers, ...options });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  // A late refusal of an earlier token must not undo what was typed since.
  if (response.status === 401 && token === localStorage.token) signOut(detail);
  throw new Error(detail);
}

const json = async (path, options) => (await call(path, options)).json();

function say(message, isError = false) {
  Object.assign($("#status"), { textContent: message, className: isError ? "error" : "" });
}

function complain(error) {
  if (error.name !== "AbortError") say(error.message, true);
}

function showStudio(signedIn, reason = "") {
  $("#sign-in").hidden = signedIn;
  $("#studio").hidden = $("#sign-out").hidden = !signedIn;
  $("#sign-in-error").textContent = reason;
}

async function signIn(token) {
  localStorage.token = token;
  try {
    [models, clips] = await Promise.all([json("models"), json("clips")]);
  } catch (error) {
    return showStudio(false, error.message);
  }
  fields.model.replaceChildren(...models.map(({ name }) => new Option(name)));
  fields.model.value = (models.find((model) => model.workers) ?? models[0]).name;
  showChoices();
  say("");
  showStudio(true);
  await listJobs();
}

function signOut(reason) {
  delete localStorage.token;
  listening.abort();
  audio.pause();
  $("#sign-in").reset();
  $("#jobs").replaceChildren();
  $("#take").hidden = $("#cancel").hidden = true;
  showStudio(false, reason);
}

/** Offer the methods and voices of the chosen model. */
function showChoices() {
  const model = models.find(({ name }) => name === fields.model.value);
  fields.method.replaceChildren(...model.methods.map((name) => new Option(name, name, false, name === model.default_method)));
  Object.assign(fields.voice, { value: "", placeholder: model.default_voice ?? "An uploaded clip" });
  $("#clips").replaceChildren(...(model.takes_clips ? clips : []).map(({ name, voice }) => new Option(name, voice)));
}

async function listJobs() {
  try {
    const jobs = await json("jobs?limit=10");
    const list = element("ol", { id: "jobs" }, ...jobs.map(jobItem));
    if (!list.isEqualNode($("#jobs"))) $("#jobs").replaceWith(list); // else keep the focus
    $("#jobs-note").textContent = jobs.length ? "" : "Nothing yet. Render a line, and it appears here.";
  } catch (error) {
    $("#jobs-note").textContent = `Not up to date: ${error.message}`;
  }
}

function jobItem(job) {
  const when = new Date(job.created_at * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const lines = job.total > 1 ? ` · ${job.counts.done} of ${job.total} lines` : "";
  return element("li", {}, element(
    "button",
    { onclick: () => listen(job).catch(complain) },
    element("span", { className: "name" }, job.name || `Job ${job.id}`),
    element("span", { className: `state ${job.state}` }, job.state),
    element("span", { className: "muted" }, `#${job.id} · ${when}${lines}`),
  ));
}

async function render() {
  const [text, direction] = [fields.text.value, fields.direction.value];
  const settings = {
    model: fields.model.value,
    voice: fields.voice.value.trim() || null,
    seed: Number(fields.seed.value),
    method: fields.method.value,
    n: Number(fields.n.value),
    chunk_ms: Number(fields.chunk_ms.value),
  };
  const name = [...text].slice(0, 80).join("");
  const body = JSON.stringify({ name, lines: [{ text, direction }], settings, priority: 10 });
  await listen(await json("jobs", { method: "POST", body }));
}

/** Play a job's first line, live if it is still rendering, and then show how it scored. */
async function listen(job) {
  listening.abort();
  const { signal } = (listening = new AbortController());
  const line = await firstLine(job, signal);
  audio.removeAttribute("src");
  audio.load();
  $("#take-title").textContent = `Job ${job.id} · ${line.method} · N ${line.n}`;
  $("#take-text").textContent = line.text;
  $("#take").hidden = false;
  $("#verdict").hidden = $("#cancel").hidden = true;
  $("#take").scrollIntoView({ block: "nearest", behavior: "smooth" });
  listJobs();
  if (!line.take) await stream(job, signal);
  const take = line.take ? line : await firstLine(job, signal);
  const file = await (await call(`takes/${take.take}/audio`, { signal })).blob();
  if (line.take) play(audio, file);
  showVerdict(take, await json(`takes/${take.take}/trace`, { signal }), file);
  say("Done");
}

async function firstLine(job, signal) {
  const { rows: [line] } = await json(`results?job=${job.id}&every_order=true&limit=1`, { signal });
  if (!line) throw new Error(`Job ${job.id} has been deleted`);
  return line;
}

async function stream(job, signal) {
  const cancel = () => call(`jobs/${job.id}/cancel`, { method: "POST" }).catch(complain);
  Object.assign($("#cancel"), { hidden: !job.unfinished, onclick: cancel });
  say(job.warnings?.[0] ?? "Waiting for the first audio. A model's first line takes longer.");
  try {
    const response = await call(`jobs/${job.id}/stream`, { signal });
    say("Playing while it renders");
    await playStream(audio, response).catch(async () => {
      const { state, error } = await firstLine(job, signal);
      const reasons = { cancelled: "The line was cancelled", failed: error };
      throw new Error(reasons[state] ?? "The stream broke off. Choose the job to listen again.");
    });
  } finally {
    if (!signal.aborted) $("#cancel").hidden = true;
    listJobs();
  }
}

function showVerdict(take, steps, file) {
  const scores = {
    "Word errors": take.wer === null ? null : `${Math.round(take.wer * 100)}%`,
    Reward: take.reward?.toFixed(2),
    Length: `${take.audio_s.toFixed(1)} s`,
    "First audio": `${take.first_commit_s.toFixed(1)} s`,
  };
  $("#scores").replaceChildren(...Object.entries(scores).map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value ?? "–"))));
  const flags = take.flags && ` Flagged: ${take.flags}.`;
  $("#heard").textContent = (take.hypothesis ? `Heard: “${take.hypothesis}”` : "") + flags;
  $("#trace").replaceChildren(...steps.map(stepColumn));
  URL.revokeObjectURL($("#download").href);
  Object.assign($("#download"), { href: URL.createObjectURL(file), download: `take-${take.take}.mp3` });
  $("#verdict").hidden = false;
}

function stepColumn(step) {
  return element("div", {}, ...step.candidates.map(({ row, hypothesis }) =>
    element("i", { className: step.kept.includes(row) ? "kept" : "", title: hypothesis ?? "Not recognised" })));
}

/** The link that `serve` prints has the token in its fragment, which no server or log sees. */
function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? localStorage.token;
  history.replaceState(null, "", location.pathname);
  if (token) signIn(token);
  else signOut();
}

function onSubmit(form, act) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act().catch(complain);
  };
}

onSubmit($("#order"), render);
onSubmit($("#sign-in"), () => signIn($("#sign-in").token.value.trim()));
$("#sign-out").onclick = () => signOut();
fields.model.onchange = showChoices;
window.onhashchange = start;
setInterval(() => !$("#studio").hidden && !document.hidden && listJobs(), REFRESH_MS);
start();
