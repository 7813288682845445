// Proofing by doubts: going from one doubtful place to the next, and hearing just its sentence.

import { $, count, element } from "../../widgets/dom.js";
import { say } from "../notices.js";
import { spanOfSentence, stretchOfSentence } from "./sentences.js";

const CONTEXT_S = 1; // played on either side of a place whose sentence has just been heard

const inOneSentence = (one, other) => one.line === other.line && one.sentence === other.sentence;
const keyOf = ({ line, sentence, word, heard }) => JSON.stringify([line, sentence, word, heard]);
const stem = ({ word }) => word.toLowerCase().replace(/['’]s$/, "");

export const around = ({ start_s, end_s }) => ({ from: Math.max(0, start_s - CONTEXT_S), until: end_s + CONTEXT_S });

function describe(place, { spoiled }) {
  const [word, heard] = [place.word, place.heard].map((text) => text && element("q", {}, text));
  const flaw = !word && spoiled.find(({ cause, start_s }) => `(${cause})` === place.heard && start_s === place.start_s);
  if (flaw) return ["The sound seems spoiled: ", element("b", {}, flaw.problem)];
  if (!word) return ["An extra ", heard, " was heard"];
  return heard ? [word, " was heard as ", heard] : [word, " was not heard"];
}

export class Proof {
  places = null; // those that are left, worst first
  place = null; // the one in hand. It stays there when it is mended, so that the mend can be heard.
  #skipped = new Set();
  #marked = null; // the place is marked once, so that a word that is clicked then stays in hand

  constructor(desk) {
    this.desk = desk;
  }

  get isOn() {
    return this.desk.screens?.current === "doubts";
  }

  get isInDoubt() {
    return Boolean(this.places?.includes(this.place));
  }

  /** The places that accepting the word in hand would settle. A missing word is never among them. */
  get alike() {
    const isMisheard = ({ word, heard }) => word && heard;
    return this.isInDoubt && isMisheard(this.place) ? this.places.filter((each) => isMisheard(each) && stem(each) === stem(this.place)) : [];
  }

  /** The part of the line's text that is being proofed. */
  span({ line }, take) {
    return this.isOn && this.place?.line === line.id ? spanOfSentence(take, this.place.sentence, line.text) : null;
  }

  async update(places) {
    this.places = places;
    this.place &&= this.#successor(this.place);
    if (this.isOn && !this.place && places.length) await this.#takeUp(places.find(({ line }) => line === this.desk.lineId) ?? places[0]);
    this.#draw();
  }

  rename(rename) {
    const renamed = (place) => (rename(place.line) ? [{ ...place, line: rename(place.line) }] : []);
    this.places &&= this.places.flatMap(renamed);
    this.place &&= renamed(this.place)[0] ?? null;
  }

  async resume() {
    if (!this.places) await this.desk.refresh();
    return this.go(this.isInDoubt ? this.place : this.#worst());
  }

  /** Take up a place, or what a mend has made of it, and play it. */
  async go(place, stretch) {
    const taken = place ? this.#successor(place) : null;
    await this.#takeUp(taken);
    if (!taken || keyOf(taken) !== keyOf(this.place ?? {}) || !this.isOn) return;
    await this.play(stretch);
    const following = this.#worst(this.places.filter((each) => each !== this.place));
    if (following) this.desk.store.sound(following.take).catch(() => {}); // so that it starts at once
  }

  /** Leave the place in hand for later. */
  async move(step) {
    if (!this.place) return;
    if (!this.isInDoubt) return this.next();
    this.#skipped.add(keyOf(this.place));
    const index = Math.max(0, Math.min(this.places.indexOf(this.place) + step, this.places.length - 1));
    say(this.places[index] === this.place && Number.isFinite(step) ? `This is the ${step > 0 ? "last" : "first"} place.` : "");
    return this.go(this.places[index]);
  }

  /** Go on from a place that is settled. The others in its sentence need only a short hearing. */
  next(settled = []) {
    const gone = new Set(settled.map((each) => JSON.stringify(each)));
    this.places = this.places.filter((each) => !gone.has(JSON.stringify(each)));
    const near = this.place.sentence && this.places.find((each) => inOneSentence(each, this.place));
    return near ? this.go(near, around(near)) : this.go(this.#worst());
  }

  async play(stretch) {
    const { panel, playback, hasLine } = this.desk;
    if (!this.place || !hasLine) return;
    await playback.play(panel.shipping, stretch ?? stretchOfSentence(panel.shipping, this.place.sentence, this.place));
  }

  #worst(places = this.places) {
    return places.find((place) => !this.#skipped.has(keyOf(place))) ?? places[0];
  }

  /** A new take has the place at another time, or has another place in that sentence, or none. */
  #successor(place) {
    const near = this.places.filter((each) => inOneSentence(each, place));
    const same = near.filter(({ word }) => word === place.word);
    return same.find(({ start_s }) => start_s === place.start_s) ?? same[0] ?? near[0] ?? place;
  }

  async #takeUp(place) {
    this.desk.playback.stop();
    this.desk.mend.forget();
    [this.place, this.#marked] = [place, null];
    if (place) await this.desk.takeUp(place.line);
    this.#draw();
    if (place) this.desk.panel.scrollToSpot();
  }

  /** Where the text has the place in hand. Spoiled sound is put at the word that it falls in. */
  #spot({ wrong, words }) {
    const { heard, start_s } = this.place;
    const distance = (each) => Math.abs(each.start_s - start_s);
    const [marked] = wrong.filter((each) => each.heard === heard).sort((a, b) => distance(a) - distance(b));
    return marked ?? words.findLast((word) => word.start_s <= start_s) ?? words[0] ?? null;
  }

  #draw() {
    const { place, places, isInDoubt, desk: { panel, standing: { job, overview }, hasLine } } = this;
    if (!places) return;
    $("#to-proof").textContent = places.length.toLocaleString("en");
    $("#proof").classList.toggle("primary", places.length > 0);
    $("#desk").classList.toggle("is-proofed", !place);
    if (!this.isOn) return;
    const rendering = job?.unfinished ? `${count(job.unfinished, "line")} still rendering` : "";
    $("#left").textContent = `${count(places.length, "place")} left`;
    $("#proof-note").textContent = [isInDoubt && places[0] !== place && `this is number ${places.indexOf(place) + 1}`, rendering].filter(Boolean).join(" · ");
    $("#proofed h2").textContent = rendering ? "No doubts so far" : "No doubts are left";
    $("#proofed p").textContent = !overview?.flagged || places.length ? "" : `${count(overview.flagged, "line")} still flagged, for reasons that have no one place. The Flagged filter lists them.`;
    if (!place || !hasLine) return;
    const isComing = panel.isRendering;
    $("#doubt").className = `on-doubts ${isComing ? "busy" : isInDoubt ? "bad" : "good"}`;
    $("#doubt").replaceChildren(...(isComing ? ["Saying it again…"] : isInDoubt ? describe(place, panel.shipping) : ["No doubt is left in this sentence."]));
    $("#accept-verb").textContent = isInDoubt || isComing ? "Accept" : "Go on";
    $("#accept-word").hidden = this.alike.length < 2;
    $("#accept-word span").textContent = `Accept in all ${this.alike.length.toLocaleString("en")} places`;
    if (isInDoubt && this.#marked !== JSON.stringify(place)) panel.spot = this.#spot(panel.shipping);
    this.#marked = JSON.stringify(place);
    panel.draw();
  }
}
