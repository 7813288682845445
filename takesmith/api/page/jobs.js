// The list of jobs: each script's latest version, with the older ones folded under it.

import { $, badge, count, element } from "../widgets/dom.js";
import { call, get, persist, sleep, url } from "./api.js";
import { complain, complainQuietly, handler, say } from "./notices.js";
import { STATE_KINDS, jobTitle } from "./progress.js";
import { syncRows } from "./rows.js";

const PAGE = 25;
const MOST_VERSIONS = 1000;
const REFRESH_MS = 3000;

let offset;

export async function open(query) {
  offset = Number(query.get("offset"));
  Object.assign($("#newer"), { hidden: !offset, href: `?offset=${Math.max(0, offset - PAGE)}` });
  for (;;) {
    if (!document.hidden) await refresh().catch(complainQuietly);
    await sleep(REFRESH_MS);
  }
}

async function refresh() {
  const jobs = await get("jobs", { current: true, offset, limit: PAGE + 1 });
  Object.assign($("#older"), { hidden: jobs.length <= PAGE, href: `?offset=${offset + PAGE}` });
  $("#none").hidden = jobs.length > 0 || offset > 0;
  syncRows($("#jobs"), jobs.slice(0, PAGE), ({ id }) => id, scriptRow);
}

function scriptRow(job) {
  const [row, summary, list] = [jobRow(job), element("summary"), element("ol")];
  const versions = element("details", { ontoggle: listVersions }, summary, list);
  const updateJob = row.update;
  let listed;

  async function listVersions() {
    if (!versions.open || listed === String(job.older)) return;
    listed = String(job.older);
    const older = persist(() => get("jobs", { newer: job.id, limit: MOST_VERSIONS }));
    await older.then((jobs) => syncRows(list, jobs, ({ id }) => id, jobRow), complain);
  }

  row.append(versions);
  row.update = (now) => {
    updateJob((job = now));
    versions.hidden = !job.older.length;
    summary.textContent = count(job.older.length, "older version");
    listVersions();
  };
  return row;
}

function jobRow({ id, name }) {
  const link = element("a", { id: `job-${id}`, href: `?job=${id}`, title: name });
  const button = element("button", { className: "plain", ariaLabel: `Delete job ${id}` }, "Delete");
  function update(job) {
    const when = new Date(job.created_at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const done = job.counts.done < job.total ? `${job.counts.done.toLocaleString("en")} of ` : "";
    const parts = [
      element("strong", {}, jobTitle(job)),
      badge(job.state, STATE_KINDS[job.state]),
      element("small", {}, `Job ${id} · ${done}${count(job.total, "line")} · ${when}`),
      ...sources(job).map((text) => element("small", {}, text)),
    ];
    // A click is lost if what was pressed is replaced before it is released.
    if (parts.some((part, index) => !part.isEqualNode(link.children[index]))) link.replaceChildren(...parts);
    button.onclick = () => askToDelete(job).catch(complain);
  }
  return element("li", { update }, element("div", { className: "listed" }, link, button));
}

/** What tells apart two scripts with one file name. */
function sources(job) {
  const path = job.name && job.name !== jobTitle(job) ? job.name : "";
  if (job.uploaded) return [path ? `${path}, also uploaded` : "Uploaded"];
  return path ? [path] : [];
}

async function askToDelete(job) {
  const form = $("#delete form");
  const path = (rest = "") => url(`jobs/${job.id}${rest}`, { older: form.older.checked || null });

  async function showLosses() {
    form.confirm.disabled = true; // until it is known what would be lost
    const asked = path("/holding");
    const holding = await persist(() => get(asked));
    if (asked !== path("/holding")) return;
    $("#losses").replaceChildren(...losses(job, holding, form.older.checked).map((text) => element("li", {}, text)));
    form.confirm.disabled = false;
  }

  form.reset();
  $("#losses").replaceChildren();
  $("#delete-title").textContent = `Delete job ${job.id}, ${jobTitle(job)}?`;
  $("label", form).hidden = !job.older.length;
  $("label span", form).textContent = `Also delete its ${count(job.older.length, "older version")}`;
  form.older.onchange = () => showLosses().catch(complain);
  form.onsubmit = handler(async () => {
    say("Deleting…");
    await call("DELETE", path());
    $("#delete").close();
    $("h1").focus({ preventScroll: true });
    say(`Deleted job ${job.id}${form.older.checked ? " and its older versions" : ""}.`);
    await refresh();
  });
  $("#delete").showModal();
  say("");
  await showLosses();
}

function losses(job, { takes, size_bytes, chosen }, withOlder) {
  return [
    takes
      ? `The audio of ${count(takes, "take")} (${(size_bytes / 1e6).toFixed(1)} MB) is lost for good. Takes that another job uses stay.`
      : "No audio is lost, since it has none that no other job uses.",
    chosen && `You chose or approved ${chosen.toLocaleString("en")} of those. A later render would have to make them again, and may not get the same audio.`,
    job.unfinished && `It stops, with ${count(job.unfinished, "line")} not rendered.`,
    job.older.length && !withOlder && `Job ${job.older[0]} becomes the script’s latest version again. Pronunciations and corrections stay, and apply to its next version.`,
    "Files that you have downloaded or exported stay.",
  ].filter(Boolean);
}
