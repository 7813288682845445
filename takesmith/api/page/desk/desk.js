// The desk ties its parts together: which line is in hand, and keeping up with the server.

import { $ } from "../../widgets/dom.js";
import { get, sleep, url } from "../api.js";
import { complainQuietly, mention } from "../notices.js";
import { listenForCommands } from "./commands.js";
import { Decisions } from "./decisions.js";
import { Mend } from "./mend.js";
import { Panel } from "./panel.js";
import { Playback } from "./playback.js";
import { Proof } from "./proof.js";
import { Screens } from "./screens.js";
import { Script } from "./script.js";
import { Standing } from "./standing.js";
import { Store } from "./store.js";
import { Version, renaming } from "./version.js";

const TICK_MS = 700;
const IDLE_TICKS = 10; // a finished job changes only from elsewhere, so it is looked at less often

class Desk {
  lineId; // of the line in hand
  selecting = Promise.resolve(); // settles once that line is in the panel
  #isNewLine = false; // until it is shown
  #turns = Promise.resolve();
  #refreshing = Promise.resolve();
  #comingRefresh = null;

  constructor(version, place) {
    this.version = version;
    this.store = new Store(version.path);
    this.panel = new Panel(this);
    this.script = new Script(this, place);
    this.playback = new Playback(this);
    this.proof = new Proof(this);
    this.mend = new Mend(this);
    this.decisions = new Decisions(this);
    this.standing = new Standing(this);
    this.screens = new Screens(this, place.show);
  }

  /** False while the panel still shows an earlier line, as when the server cannot be reached. */
  get hasLine() {
    return Boolean(this.panel.detail) && this.panel.detail.line.id === this.lineId;
  }

  /** Decisions, filters and new versions take turns, so that none meets a version that is half changed. */
  inTurn(work) {
    const done = this.#turns.then(work);
    this.#turns = done.catch(() => {});
    return done;
  }

  select(index) {
    this.script.list.select(index);
    return this.takeUp(this.script.ids[index]);
  }

  move(step) {
    const { ids, list } = this.script;
    return this.select(Math.max(0, Math.min(list.selected + step, ids.length - 1)));
  }

  /** Put this line in hand, whether or not the list has it. */
  takeUp(id) {
    const taken = this.#takeUp(id);
    this.selecting = taken.catch(() => this.playback.stop());
    return taken;
  }

  async #takeUp(id) {
    if (id !== this.lineId || !this.hasLine) {
      this.#isNewLine = true;
      this.playback.silence();
      this.mend.forget();
    }
    this.lineId = id;
    const { version } = this;
    const detail = id === undefined ? null : await this.store.detail(id);
    if (id !== this.lineId || version !== this.version) return; // another call or a refresh will show it
    this.#show(detail);
    this.remember();
  }

  /** A click on a row, or on one of its wrong words. */
  async pick(index, wrongIndex) {
    if (wrongIndex < 0) this.screens.openLine();
    await this.select(index);
    if (wrongIndex < 0 || !this.hasLine) return;
    this.panel.hold(this.panel.shipping);
    await this.panel.playWrong(this.panel.take.wrong[wrongIndex]);
  }

  /** The address holds the listener's place for a reload, and the version holds it for a later visit. */
  remember() {
    const place = { ...this.script.filters, line: this.lineId, show: this.screens.current };
    history.replaceState(history.state, "", url(location.pathname, { job: this.version.job, ...place }));
    this.version.keep("place", [{ ...place, at: Date.now() }]);
  }

  /** One runs at a time, and all who ask meanwhile share the next. */
  refresh() {
    this.#comingRefresh ??= this.#refreshing.then(() => {
      this.#comingRefresh = null;
      return this.#refresh();
    });
    this.#refreshing = this.#comingRefresh.catch(() => {});
    return this.#comingRefresh;
  }

  async #refresh() {
    await this.inTurn(() => this.catchUp());
    const [turns, id, { path }, before] = [this.#turns, this.lineId, this.version, this.standing.overview];
    await turns;
    this.store.expire();
    const [detail, job, overview, places] = await Promise.all([
      id !== undefined && this.store.detail(id), get(path), get(`${path}/overview`), get(`${path}/doubts`),
      this.script.load(), this.version.loadCorrections()]);
    if (turns !== this.#turns || path !== this.version.path) return this.#refresh(); // something has been decided meanwhile
    this.standing.show(job, overview);
    this.script.offer(overview);
    if (detail && id === this.lineId) this.#show(detail);
    await this.proof.update(places);
    if (detail && id === this.lineId) this.mend.playIfReady().catch(complainQuietly);
    // Lines that have come to need a hearing belong in a list of such lines.
    const { flagged, approved } = this.script.filters;
    const hasMore = before && ((flagged && overview.flagged > before.flagged) || (approved && overview.approved < before.approved));
    return hasMore && this.script.widen();
  }

  /** Move on to the script's latest version. Call this in turn. */
  async catchUp() {
    if (await this.version.isOutdated()) await this.#follow(await Version.latest(this.version.job));
  }

  /** All is fetched before anything changes, since the server may go away meanwhile. */
  async #follow(version) {
    const renamed = await version.renamedSince(this.version.job);
    const rename = renaming(renamed);
    const ids = await this.script.find(version, this.script.ids.map(rename).filter(Boolean));
    const isGone = this.lineId !== undefined && !rename(this.lineId);
    const following = () => this.script.ids.slice(this.script.list.selected).map(rename).find(Boolean);
    this.lineId = rename(this.lineId) ?? following() ?? ids.at(-1);
    this.version = version;
    this.store.moveTo(version.path, rename);
    this.proof.rename(rename);
    this.script.show(ids);
    this.remember();
    if (isGone) {
      $("dialog[open]")?.close();
      this.panel.show(null);
      await this.takeUp(this.lineId);
    }
    if (!this.decisions.history.isAtWork) mention(`The script has changed. This is its new version, job ${version.job}.`);
  }

  #show(detail) {
    if (detail) this.store.lines.set(detail.line.id, detail.line);
    const isNew = this.#isNewLine;
    this.#isNewLine = false;
    if (isNew) this.panel.clear();
    this.panel.show(detail);
    this.script.list.redraw();
    if (isNew && this.playback.isPlayingThrough) this.playback.carryOn().catch(complainQuietly);
  }
}

/** Where the link says, or else where the listener left off. */
async function startingPlace(version, query) {
  const { job, ...place } = Object.fromEntries(query);
  if (!Object.keys(place).length) return version.recall("place").at(-1) ?? {};
  return { ...place, line: renaming(await version.renamedSince(Number(job)))(place.line) };
}

async function keepUp(desk) {
  const refresh = () => document.hidden || desk.refresh().catch(complainQuietly);
  for (const event of ["reconnect", "visibilitychange"]) addEventListener(event, refresh);
  for (let tick = 1; ; tick++) {
    await sleep(TICK_MS);
    if (document.hidden) continue;
    // A refresh drops the lines that were fetched ahead for playing through.
    const isDue = desk.standing.job?.unfinished || desk.panel.isRendering || (tick % IDLE_TICKS === 0 && !desk.playback.isPlayingThrough);
    if (isDue || (await desk.version.isOutdated().catch(complainQuietly))) await refresh();
  }
}

export async function open(query) {
  const version = await Version.latest(Number(query.get("job")));
  const place = await startingPlace(version, query);
  const desk = new Desk(version, place);
  await desk.script.reveal(place.line);
  listenForCommands(desk);
  desk.screens.focus();
  if (version.job !== Number(query.get("job"))) mention(`This is the script’s latest version, job ${version.job}.`);
  await desk.refresh().catch(complainQuietly);
  await keepUp(desk);
}
