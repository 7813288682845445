// The desk ties its parts together: which line is in hand, and keeping up with the server.

import { $ } from "../../widgets/dom.js";
import { sleep } from "../api.js";
import { complainQuietly, say } from "../notices.js";
import { listenForCommands } from "./commands.js";
import { Decisions } from "./decisions.js";
import { Panel } from "./panel.js";
import { Playback } from "./playback.js";
import { Script } from "./script.js";
import { Standing } from "./standing.js";
import { Store } from "./store.js";

const TICK_MS = 700;
const IDLE_TICKS = 7; // a finished job changes only from elsewhere, so it is looked at less often

class Desk {
  selecting = Promise.resolve(); // settles once the selected line is in the panel
  #refreshes = 0;

  constructor(query) {
    this.job = Number(query.get("job"));
    this.store = new Store(this.job);
    this.panel = new Panel(this);
    this.script = new Script(this, query);
    this.playback = new Playback(this);
    this.decisions = new Decisions(this);
    this.standing = new Standing(this);
  }

  /** False while the panel still shows an earlier line, as when the server cannot be reached. */
  get hasLine() {
    return Boolean(this.panel.detail) && this.panel.detail.line.id === this.script.selectedId;
  }

  /** Go on with a newer version of the script. */
  async follow(job) {
    this.job = job;
    this.store.path = `jobs/${job}`;
    this.panel.take = null;
    this.script.remember(job);
    if (this.standing.job.newer) await this.script.filter(this.script.selectedId); // its lines may differ
  }

  select(index) {
    const selected = this.#select(index);
    this.selecting = selected.catch(() => this.playback.stop());
    return selected;
  }

  async #select(index) {
    const id = this.script.ids[index];
    const isNew = id !== this.panel.detail?.line.id;
    if (isNew) this.playback.silence();
    this.script.list.select(index);
    const detail = id === undefined ? null : await this.store.detail(id);
    if (id !== this.script.selectedId) return;
    this.#show(detail);
    if (isNew && this.playback.isPlayingThrough) this.playback.carryOn().catch(complainQuietly);
    this.script.remember(this.job);
  }

  move(step) {
    const { ids, list } = this.script;
    return this.select(Math.max(0, Math.min(list.selected + step, ids.length - 1)));
  }

  /** A click on a row, or on one of its wrong words. */
  async pick(index, wrongIndex) {
    if (wrongIndex < 0) $("#desk").classList.add("on-line");
    await this.select(index);
    if (wrongIndex < 0) $("#back").focus(); // on a wide screen it is hidden, and the list keeps the focus
    if (wrongIndex < 0 || !this.hasLine) return;
    this.panel.show(this.panel.detail, this.panel.shipping.order);
    await this.panel.playWrong(this.panel.take.wrong[wrongIndex]);
  }

  async refresh() {
    const [turn, id, flagged] = [++this.#refreshes, this.script.selectedId, this.standing.overview?.flagged];
    this.store.expire();
    const [detail] = await Promise.all([id !== undefined && this.store.detail(id), this.standing.refresh(), this.script.load()]);
    if (turn !== this.#refreshes) return;
    this.script.offer(this.standing.overview);
    if (detail && id === this.script.selectedId) this.#update(detail);
    // Lines that have been flagged since belong in a list of the flagged ones.
    if (this.script.filters.flagged && this.standing.overview.flagged > flagged) await this.script.filter();
  }

  #show(detail, order) {
    if (detail) this.store.lines.set(detail.line.id, detail.line);
    this.panel.show(detail, order);
    this.script.list.redraw();
  }

  /** When a further take of the line in hand arrives, say what became of it, and play it. */
  #update(detail) {
    const known = this.hasLine ? this.panel.detail.takes.filter(({ take }) => take) : [];
    const arrived = known.length && detail.takes.findLast(({ take }) => take && !known.some((old) => old.take === take));
    if (!arrived || this.playback.isPlaying || $("dialog[open]")) return this.#show(detail);
    this.#show(detail, arrived.order);
    say(`Take ${detail.takes.indexOf(arrived) + 1} is ready, ${arrived.ships ? "and ships" : "but the earlier choice still ships"}.`);
    return void this.playback.play(this.panel.take).catch(complainQuietly);
  }
}

export async function open(query) {
  const desk = new Desk(query);
  $("#back").onclick = () => {
    $("#desk").classList.remove("on-line");
    $("#list").focus();
  };
  await desk.script.filter(query.get("line"));
  listenForCommands(desk);
  $("#list").focus();
  await desk.refresh();
  addEventListener("reconnect", () => desk.refresh().catch(complainQuietly));
  for (let tick = 1; ; tick++) {
    await sleep(TICK_MS);
    const isIdle = !desk.standing.job?.unfinished && !desk.panel.detail?.takes.some(({ state }) => ["waiting", "running"].includes(state));
    // Fetching the lines again would drop those that were fetched ahead for playing through.
    const canWait = isIdle && (tick % IDLE_TICKS || desk.playback.isPlayingThrough);
    if (!document.hidden && !canWait) await desk.refresh().catch(complainQuietly);
  }
}
