// What the desk has fetched of a job. All of it but the audio can go stale, and is fetched again.

import { get } from "../api.js";
import { audioOf } from "../progress.js";

const LINES_AT_ONCE = 25; // ids can be long, and they travel in the address
const MOST_SOUNDS = 16;

export class Store {
  #fresh = new Set();
  #details = new Map();
  #sounds = new Map();
  lines = new Map(); // summaries by id; a stale one is shown until its successor arrives

  constructor(path) {
    this.path = path;
  }

  /** The lines of the older version stay on show, under their new ids, until they are fetched. */
  moveTo(path, rename) {
    this.path = path;
    this.lines = new Map([...this.lines].map(([id, line]) => [rename(id), line]));
    this.expire();
  }

  expire() {
    this.#fresh = new Set();
    this.#details.clear();
  }

  /** Fetch those of these lines that are missing or stale. Says whether there were any. */
  async load(ids) {
    const fresh = this.#fresh;
    const wanted = ids.filter((id) => !fresh.has(id));
    for (let at = 0; at < wanted.length; at += LINES_AT_ONCE) {
      const lines = await get(`${this.path}/lines`, { line: wanted.slice(at, at + LINES_AT_ONCE) });
      if (fresh !== this.#fresh) break; // something was changed meanwhile
      for (const line of lines) this.lines.set(line.id, line);
      for (const id of wanted.slice(at, at + LINES_AT_ONCE)) fresh.add(id);
    }
    return wanted.length > 0;
  }

  detail(id) {
    return remembered(this.#details, id, () => get(`${this.path}/takes`, { line: id }));
  }

  sound(take) {
    const sound = remembered(this.#sounds, take, () => audioOf(take));
    if (this.#sounds.size > MOST_SOUNDS) {
      const [[oldest, source]] = this.#sounds;
      this.#sounds.delete(oldest);
      source.then(URL.revokeObjectURL, () => {});
    }
    return sound;
  }
}

/** The map is kept in order of use. A failure is forgotten, so that it can be tried again. */
function remembered(map, key, fetchIt) {
  const promise = map.get(key) ?? fetchIt();
  map.delete(key);
  map.set(key, promise);
  promise.catch(() => map.delete(key));
  return promise;
}
