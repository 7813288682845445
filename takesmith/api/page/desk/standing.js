// The head of the desk: how far the job has been rendered, and how far reviewed.

import { $, count, element } from "../../widgets/dom.js";
import { call } from "../api.js";
import { handler } from "../notices.js";
import { jobTitle, waitingFor } from "../progress.js";
import { plainly } from "../wording.js";

const MOST_WARNINGS = 3;

export class Standing {
  job = null;
  overview = null;

  constructor(desk) {
    for (const [id, verb] of [["#stop-job", "cancel"], ["#retry-job", "retry"]]) {
      $(id).onclick = handler(() => call("POST", `${desk.version.path}/${verb}`).then(() => desk.refresh()));
    }
  }

  show(job, overview) {
    Object.assign(this, { job, overview });
    const figure = (number) => number.toLocaleString("en");
    const { done, failed, cancelled } = job.counts;
    Object.assign($("h1"), { textContent: jobTitle(job), title: job.name });
    document.title = `${jobTitle(job)} · Takesmith`;
    $("#standing").textContent = [
      `Job ${job.id}`,
      done < job.total ? `${figure(done)} of ${count(job.total, "line")} rendered` : count(job.total, "line"),
      failed && `${figure(failed)} failed`,
      `${figure(overview.flagged)} flagged`,
      `${figure(overview.approved)} approved`,
      job.unfinished && waitingFor(job),
    ].filter(Boolean).join(" · ");
    Object.assign($("#progress"), { hidden: !job.unfinished, max: job.total, value: done });
    $("#stop-job").hidden = !job.unfinished;
    $("#retry-job").hidden = Boolean(job.unfinished) || !(failed + cancelled);
    const fromUpload = JSON.parse(sessionStorage[`warnings-${job.id}`] ?? "[]");
    const warnings = [...new Set([...job.warnings, ...fromUpload])].filter((text) => text !== waitingFor(job));
    const shown = warnings.slice(0, MOST_WARNINGS);
    if (warnings.length > shown.length) shown.push(`And ${warnings.length - shown.length} more.`);
    $("#job-warnings").replaceChildren(...shown.map((text) => element("li", {}, plainly(text))));
  }
}
