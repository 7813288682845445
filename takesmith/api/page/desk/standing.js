// The head of the desk: how far the job has been rendered, and how far reviewed.

import { $, count, element } from "../../widgets/dom.js";
import { call } from "../api.js";
import { handler } from "../notices.js";
import { jobTitle, waitingFor } from "../progress.js";
import { plainly } from "../wording.js";

const stored = (key) => JSON.parse(sessionStorage[key] ?? "[]");

export class Standing {
  job = null;
  overview = null;

  constructor(desk) {
    for (const [id, verb] of [["#stop-job", "cancel"], ["#retry-job", "retry"]]) {
      $(id).onclick = handler(() => call("POST", `${desk.version.path}/${verb}`).then(() => desk.refresh()));
    }
    $("#dismiss-notes").onclick = () => {
      const key = `dismissed-${this.job.id}`;
      sessionStorage[key] = JSON.stringify([...stored(key), ...this.#notes()]);
      this.#showNotes();
      $("#list").focus();
    };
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
    this.#showNotes();
  }

  /** The job's warnings and those of its upload, but for any that were dismissed. */
  #notes() {
    const { job } = this;
    const known = [waitingFor(job), ...stored(`dismissed-${job.id}`)];
    return [...new Set([...job.warnings, ...stored(`warnings-${job.id}`)])].filter((text) => !known.includes(text));
  }

  #showNotes() {
    const notes = this.#notes();
    $("#job-notes").hidden = !notes.length;
    $("#job-warnings").replaceChildren(...notes.map((text) => element("li", {}, plainly(text))));
  }
}
