// How a job stands, in words, and waiting for a job of one line.

import { count } from "../widgets/dom.js";
import { blob, call, get, persist, refusal } from "./api.js";

export const STATE_KINDS = { running: "busy", waiting: "busy", done: "good", failed: "bad", unservable: "bad" };

/** A job from the command line is named by its script's path, of which the end says most. */
export function jobTitle({ name }) {
  return (/^(\/|[A-Z]:\\)/.test(name) ? name.split(/[\\/]/).pop() : name) || "Untitled";
}

/** What an unfinished job is waiting for. */
export function waitingFor(job) {
  if (job.loading) return `Loading ${job.loading}. The first use downloads it, which can take minutes.`;
  const delayed = job.warnings.find((warning) => warning.startsWith("Waiting to try again"));
  if (delayed) return delayed;
  if (job.state === "running") return "Rendering…";
  const unserved = job.warnings.find((warning) => warning.startsWith("No worker"));
  return unserved ?? (job.ahead ? `In the queue, behind ${count(job.ahead, "line")}` : "In the queue");
}

/** Resolves with the job once it has ended, and rejects if it gave no take. */
export async function follow(job, onProgress, signal) {
  while (job.unfinished) {
    onProgress(job);
    job = await persist(() => get(`jobs/${job.id}`, { wait: 1 }, { signal }));
  }
  if (job.state !== "done") throw refusal(Object.keys(job.errors)[0] ?? "The line was cancelled");
  return job;
}

/** The address of the take's audio. An <audio> element cannot send the token, so it is fetched. */
export async function audioOf(take) {
  // Only in a WAV file is seeking exact.
  return URL.createObjectURL(await blob("GET", `takes/${take}/audio?format=wav`));
}

export async function firstRow(job, columns) {
  return (await get("results", { job, columns, every_order: true, limit: 1 })).rows[0];
}

/** The audio of a job that was submitted only to be heard. */
export async function sample(job, onProgress, signal) {
  await follow(job, onProgress, signal);
  return persist(async () => audioOf((await firstRow(job.id, "take")).take));
}

export const discard = (job) => call("DELETE", `jobs/${job.id}`).catch(() => {}); // it does no harm if it stays
