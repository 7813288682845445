// The latest version of a script, and what this browser remembers of the work on it.

import { get } from "../api.js";

const REMEMBERED = ["place", "undo"]; // each is a list of entries with a `line`, and the time `at` which they were made

/** A line's id in the new version, or null if the line is gone. */
export const renaming = (renamed) => (id) => (Object.hasOwn(renamed, id) ? renamed[id] : id);

// A job's time tells it from one with the same number in a database that was started afresh.
const keyOf = ({ job, created_at }, name) => `${name}-${job}-${created_at}`;
const read = (version, name) => JSON.parse(localStorage[keyOf(version, name)] ?? "[]");

export class Version {
  corrections = new Map(); // by line, once they have been loaded
  #hasCorrections = false;
  #all;
  #renamed = new Map();

  static async latest(job) {
    const version = new Version(await get(`jobs/${job}/versions`));
    await version.#inherit();
    return version;
  }

  constructor(all) {
    this.#all = all;
    this.job = all.at(-1).job;
    this.path = `jobs/${this.job}`;
  }

  /** In a large script that takes a moment, so the first lines do not wait for it. */
  async loadCorrections() {
    if (this.#hasCorrections) return;
    this.corrections = Map.groupBy(await get(`${this.path}/corrections`), ({ line }) => line);
    this.#hasCorrections = true;
  }

  async isOutdated() {
    const all = await get(`${this.path}/versions`).catch((error) => {
      // Deleting the latest version makes the one before it current again.
      if (error.status === 404 && this.#all.length > 1) location.replace(`?job=${this.#all.at(-2).job}`);
      throw error;
    });
    return all.at(-1).job !== this.job;
  }

  async renamedSince(job) {
    if (job === this.job) return {};
    if (!this.#renamed.has(job)) this.#renamed.set(job, await get(`${this.path}/renamed`, { since: job }));
    return this.#renamed.get(job);
  }

  recall(name) {
    return read(this.#all.at(-1), name);
  }

  keep(name, entries) {
    localStorage[keyOf(this.#all.at(-1), name)] = JSON.stringify(entries);
  }

  /** Take over what was remembered of earlier versions, in this tab or another. */
  async #inherit() {
    for (const older of this.#all.slice(0, -1)) {
      for (const name of REMEMBERED.filter((each) => keyOf(older, each) in localStorage)) {
        const rename = renaming(await this.renamedSince(older.job));
        const inherited = read(older, name).map((entry) => ({ ...entry, line: rename(entry.line) }));
        this.keep(name, [...this.recall(name), ...inherited].sort((one, other) => one.at - other.at));
        localStorage.removeItem(keyOf(older, name));
      }
    }
  }
}
