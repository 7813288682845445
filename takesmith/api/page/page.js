import { playStream } from "./player.js";

const $ = (selector) => document.querySelector(selector);
const fields = $("#order").elements;
const audio = $("audio");
const REFRESH_MS = 3000;

let models = [];
let listening = new AbortController();

/** Strings among the children become text nodes, so no user's text is ever read as markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function call(path, options) {
  const headers = { Authorization: `Bearer ${localStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch(path, { headers, ...options });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  if (response.status === 401) signOut(detail);
  throw new Error(detail);
}

const json = async (path, options) => (await call(path, options)).json();

function say(message, isError = false) {
  Object.assign($("#status"), { textContent: message, className: isError ? "error" : "" });
}

function complain(error) {
  if (error.name !== "AbortError") say(error.message, true);
}

function showStudio(signedIn) {
  $("#sign-in").hidden = signedIn;
  $("#studio").hidden = $("#sign-out").hidden = !signedIn;
}

async function signIn(token) {
  localStorage.token = token;
  showStudio(true);
  models = await json("models");
  const chosen = models.find((model) => model.workers) ?? models[0];
  fields.model.replaceChildren(...models.map(({ name }) => new Option(name)));
  fields.model.value = chosen.name;
  listMethods();
  say("");
  await listJobs();
}

function signOut(reason = "") {
  delete localStorage.token;
  listening.abort();
  audio.pause();
  $("#take").hidden = true;
  $("#jobs").replaceChildren();
  $("#sign-in-error").textContent = reason;
  showStudio(false);
}

function listMethods() {
  const { methods } = models.find((model) => model.name === fields.model.value);
  fields.method.replaceChildren(...methods.map((name) => new Option(name, name, false, name === "winner")));
}

async function listJobs() {
  const jobs = await json("jobs?limit=10");
  const list = element("ol", { id: "jobs" }, ...jobs.map(jobItem));
  if (!list.isEqualNode($("#jobs"))) $("#jobs").replaceWith(list); // else keep the focus
  $("#no-jobs").hidden = jobs.length > 0;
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
  const results = `results?job=${job.id}&every_order=true&limit=1`;
  const { rows: [line] } = await json(results, { signal });
  audio.removeAttribute("src");
  audio.load();
  $("#take-title").textContent = `Job ${job.id} · ${line.method} · N ${line.n}`;
  $("#take-text").textContent = line.text;
  $("#take").hidden = false;
  $("#verdict").hidden = true;
  $("#take").scrollIntoView({ block: "nearest", behavior: "smooth" });
  await stream(job, signal);
  const { rows: [take] } = await json(results, { signal });
  await showVerdict(take, signal);
  say("Done");
}

async function stream(job, signal) {
  const cancel = () => call(`jobs/${job.id}/cancel`, { method: "POST" }).catch(complain);
  Object.assign($("#cancel"), { hidden: !job.unfinished, onclick: cancel });
  say(job.warnings?.[0] ?? "Waiting for the first audio. A model's first line takes longer.");
  try {
    await listJobs();
    const response = await call(`jobs/${job.id}/stream`, { signal });
    say("Playing while it renders");
    await playStream(audio, response).catch((error) => {
      throw signal.aborted ? error : new Error("The stream broke off before the take ended");
    });
  } finally {
    if (!signal.aborted) $("#cancel").hidden = true;
    listJobs().catch(complain);
  }
}

async function showVerdict(take, signal) {
  const steps = await json(`takes/${take.take}/trace`, { signal });
  const file = await (await call(`takes/${take.take}/audio`, { signal })).blob();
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
  if (token) signIn(token).catch(complain);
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
fields.model.onchange = listMethods;
window.onhashchange = start;
setInterval(() => localStorage.token && !document.hidden && listJobs().catch(complain), REFRESH_MS);
start();
