// The list of jobs.

import { $, badge, count, element } from "../widgets/dom.js";
import { get, sleep } from "./api.js";
import { complainQuietly } from "./notices.js";
import { STATE_KINDS, jobTitle } from "./progress.js";

const PAGE = 25;
const REFRESH_MS = 3000;

export async function open(query) {
  const offset = Number(query.get("offset"));
  Object.assign($("#newer"), { hidden: !offset, href: `?offset=${Math.max(0, offset - PAGE)}` });
  for (;;) {
    if (!document.hidden) await refresh(offset).catch(complainQuietly);
    await sleep(REFRESH_MS);
  }
}

async function refresh(offset) {
  const jobs = await get("jobs", { offset, limit: PAGE + 1 });
  Object.assign($("#older"), { hidden: jobs.length <= PAGE, href: `?offset=${offset + PAGE}` });
  $("#none").hidden = jobs.length > 0;
  const list = element("ol", { id: "jobs", className: "card" }, ...jobs.slice(0, PAGE).map(item));
  if (list.isEqualNode($("#jobs"))) return;
  const focused = document.activeElement.id;
  $("#jobs").replaceWith(list);
  document.getElementById(focused)?.focus();
}

function item(job) {
  const when = new Date(job.created_at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const done = job.counts.done < job.total ? `${job.counts.done.toLocaleString("en")} of ` : "";
  return element("li", {}, element("a", { id: `job-${job.id}`, href: `?job=${job.id}`, title: job.name },
    element("strong", {}, jobTitle(job)),
    badge(job.state, STATE_KINDS[job.state]),
    element("small", {}, `Job ${job.id} · ${done}${count(job.total, "line")} · ${when}`)));
}
