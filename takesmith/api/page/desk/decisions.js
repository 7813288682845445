// What a listener decides, each with the requests that undo it.

import { $, count } from "../../widgets/dom.js";
import { call, get, url } from "../api.js";
import { say } from "../notices.js";
import { isPlayable, nameOf } from "./panel.js";

const MOST_UNDOS = 200;
const LINE = { line: true }; // in a request, it stands for the line's id, which a new version can change

/** The requests that bring a line back to how it stands now. */
function restoring({ line: { take, approved }, varies }) {
  if (approved) return [["PUT", "approval", { ...LINE, take }]];
  return [["DELETE", "approval", LINE], ...(take && varies ? [["PUT", "choice", { ...LINE, take }]] : [])];
}

const pronouncing = (word, as) => (as ? ["PUT", "pronunciation", { ...LINE, word, say: as }] : ["DELETE", "pronunciation", { word }]);
const withdrawing = (field) => ["DELETE", "correction", { ...LINE, field }];

export class Decisions {
  isAtWork = false; // a new version that comes in now is this listener's own

  constructor(desk) {
    this.desk = desk;
    this.#offerUndo();
    addEventListener("storage", () => this.#offerUndo());
  }

  get #detail() {
    return this.desk.panel.detail;
  }

  /** They outlast the tab, and all tabs on the script share them. */
  get #undos() {
    return this.desk.version.recall("undo");
  }

  set #undos(steps) {
    this.desk.version.keep("undo", steps.slice(-MOST_UNDOS));
    this.#offerUndo();
  }

  async choose(take) {
    if (!isPlayable(take)) return say("This take has no audio to choose.");
    const [name, { line }] = [nameOf(take).toLowerCase(), this.#detail];
    await this.#decide(`choosing ${name}`, ["PUT", "choice", { ...LINE, take: take.take }], restoring(this.#detail));
    say(`Line ${line.id} ships ${name}.`);
    await this.desk.refresh();
    return this.desk.panel.hold(null);
  }

  /** Approve the take in hand and move on, or else that of a line which has `ended`. */
  async approve(ended) {
    const { detail, take } = ended ?? this.desk.panel;
    const { id } = detail.line;
    if (!isPlayable(take)) return say("This take has no audio to approve.");
    if (!(take.approved && take.ships)) await this.#decide("the approval", ["PUT", "approval", { ...LINE, take: take.take }], restoring(detail), id);
    if (ended) ended.take = { ...take, approved: true, ships: true }; // so that a second press has nothing to do
    say(`Line ${id} is approved.`);
    if (!ended && this.desk.lineId === id) await this.desk.move(1);
    return this.desk.refresh();
  }

  async unapprove() {
    const { id, approved } = this.#detail.line;
    if (approved) await this.#decide("withdrawing the approval", ["DELETE", "approval", LINE], restoring(this.#detail));
    say(`Line ${id} is ${approved ? "no longer" : "not"} approved.`);
    return this.desk.refresh();
  }

  /** Pass the doubtful place in hand, and go on to the next. */
  async accept() {
    const { proof, playback, panel } = this.desk;
    const { place } = proof;
    if (panel.isRendering) return say("The sentence is still being said again. It plays when it is ready.");
    if (!proof.isInDoubt || playback.asked !== place.take) {
      say(proof.isInDoubt ? "You have not heard this take yet. Here it is." : "");
      return proof.isInDoubt ? proof.play() : proof.next();
    }
    const named = { take: place.take, start_s: place.start_s, heard: place.heard };
    const what = place.word ? `“${place.word}”` : "the place";
    await this.#decide(`accepting ${what}`, ["PUT", "place-acceptance", named], [["DELETE", "place-acceptance", named]]);
    say(`Accepted ${what} in line ${place.line}.`);
    return this.#goOn(place, [place]);
  }

  /** Pass the word in hand in all its forms and places. */
  async acceptWord() {
    const { proof: { place, alike }, version } = this.desk;
    if (!alike.length) return say("Only a word that was misheard can be accepted in all its places.");
    const { word } = await get(`${version.path}/word-forms`, { word: place.word });
    await this.#decide(`accepting “${word}”`, ["PUT", "acceptance", { word }], [["DELETE", "acceptance", { word }]], place.line);
    say(`Accepted “${word}” in all its places.`);
    return this.#goOn(place, alike);
  }

  async #goOn(place, settled) {
    const { proof } = this.desk;
    if (proof.isOn && proof.place?.line === place.line) await proof.next(settled);
    this.desk.refresh().catch(() => {}); // the next key need not wait for it, and the next refresh reports a failure
  }

  /** `how.sentence` names one sentence, which is then all that plays. */
  retake(how = {}) {
    const { panel: { shipping: { sentences } }, lineId } = this.desk;
    const part = how.sentence && sentences.length > 1 ? `sentence ${how.sentence} of ` : "";
    const request = ["POST", "retakes", { lines: true, ...how }];
    return this.#mend("the retake", request, restoring(this.#detail), sentences[how.sentence - 1]?.start, () => `Retaking ${part}line ${lineId}…`);
  }

  /** `entry` is how the word stands, from /word-forms. With no `sounds`, its pronunciation is withdrawn. */
  pronounce({ word, say: earlier, accepted }, sounds, offset) {
    const undo = [pronouncing(word, earlier), ...(accepted ? [["PUT", "acceptance", { word }]] : [])];
    const reading = sounds ? `is now said “${sounds}”` : "is read as in the script again";
    return this.#mend(`the pronunciation of ${word}`, pronouncing(word, sounds), undo, offset,
      ({ lines }) => `${word} ${reading}, in ${count(lines.length, "line")}.`);
  }

  /** `changes` has the new value of each field that differs. */
  correct(changes, offset) {
    const fields = Object.keys(changes);
    return this.#mend("the correction", ["PUT", "correction", { ...LINE, ...changes }], this.#uncorrecting(fields), offset,
      () => `Corrected the ${new Intl.ListFormat("en").format(fields)} of line ${this.desk.lineId}.`);
  }

  withdrawCorrection(field, offset) {
    return this.#mend("withdrawing the correction", withdrawing(field), this.#uncorrecting([field]), offset,
      () => `Line ${this.desk.lineId} has the file’s ${field} again.`);
  }

  #uncorrecting(fields) {
    const earlier = this.desk.version.corrections.get(this.desk.lineId) ?? [];
    return fields.map((name) => {
      const correction = earlier.find(({ field }) => field === name);
      return correction ? ["PUT", "correction", { ...LINE, [name]: correction.value ?? "" }] : withdrawing(name);
    });
  }

  async undo() {
    const { desk } = this;
    desk.playback.stop();
    desk.mend.forget();
    const step = await this.#inTurn(() => this.#undoLast());
    if (!step) return say("There is nothing to undo.");
    say(`Undid ${step.what}${step.line ? `, at line ${step.line}` : ""}.`);
    desk.store.expire();
    desk.panel.hold(null);
    if (step.line && !desk.proof.isOn) await desk.script.reveal(step.line);
    await desk.refresh();
    if (step.line && step.place && desk.proof.isOn) await desk.proof.go({ ...step.place, line: step.line });
  }

  /** Each request is struck off once it is done, so that an undo that is cut short can be repeated. */
  async #undoLast() {
    await this.desk.catchUp();
    while (this.#undos.at(-1)?.requests.length) {
      const { requests: [request, ...requests], ...step } = this.#undos.at(-1);
      try {
        await this.#send(request, step.line);
      } catch (error) {
        if (error.status < 429 && error.status !== 409) this.#undos = this.#undos.slice(0, -1); // it can never work, and blocks the rest
        throw error;
      }
      this.#undos = [...this.#undos.slice(0, -1), { ...step, requests }];
      await this.desk.catchUp();
    }
    const step = this.#undos.at(-1);
    this.#undos = this.#undos.slice(0, -1);
    return step;
  }

  #decide(what, request, undo, line = this.desk.lineId, onMade = () => {}) {
    const { desk } = this;
    const [version, place] = [desk.version, desk.proof.isOn ? desk.proof.place : null];
    return this.#inTurn(async () => {
      if (version !== desk.version) throw new Error("A newer version of the script has just come in. Try again.");
      const answer = await this.#send(request, line);
      this.#undos = [...this.#undos, { what, line, place, requests: undo, at: Date.now() }];
      desk.store.expire();
      onMade();
      if (answer.job) await desk.catchUp();
      return answer;
    });
  }

  #inTurn(work) {
    return this.desk.inTurn(async () => {
      this.isAtWork = true;
      return work().finally(() => (this.isAtWork = false));
    });
  }

  async #send([method, route, fields], line) {
    const isOfWord = "word" in fields;
    if (fields.line && !line && !isOfWord) throw Object.assign(new Error("That cannot be undone, since the script has lost the line."), { status: 404 });
    const body = { ...fields, ...(fields.line && { line }), ...(fields.lines && { lines: [line] }) };
    const path = `${this.desk.version.path}/${route}`;
    const response = await (method === "DELETE" ? call(method, url(path, body)) : call(method, path, body));
    return response.status === 204 ? {} : response.json();
  }

  /** A decision that changes how the line in hand sounds, from `offset` in its text. That plays when it is ready. */
  async #mend(what, request, undo, offset, describe) {
    const { desk } = this;
    desk.playback.stop();
    const [{ takes }, line] = [this.#detail, desk.lineId];
    const answer = await this.#decide(what, request, undo, line, () => line === desk.lineId && desk.mend.expect(takes, offset));
    $("dialog[open]")?.close();
    say([describe(answer), ...(answer.warnings ?? [])].join("\n"));
    desk.panel.hold(null);
    return desk.refresh();
  }

  #offerUndo() {
    $("[data-command=undo]").disabled = !this.#undos.length;
  }
}
