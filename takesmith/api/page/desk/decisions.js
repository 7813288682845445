// What a listener decides, each with the requests that undo it.

import { $, count } from "../../widgets/dom.js";
import { get } from "../api.js";
import { complainQuietly, say } from "../notices.js";
import { plainly } from "../wording.js";
import { isPlayable, nameOf } from "./panel.js";
import { LINE, UndoHistory } from "./undo.js";

const approving = (take) => ["PUT", "approval", { line: LINE, take }];
const choosing = (take) => ["PUT", "choice", { line: LINE, take }];
const correcting = (changes) => ["PUT", "correction", { line: LINE, ...changes }];
const withdrawing = (field) => ["DELETE", "correction", { line: LINE, field }];
const pronouncing = (word, as, line) => (as ? ["PUT", "pronunciation", { word, say: as, line }] : ["DELETE", "pronunciation", { word }]);
const UNAPPROVING = ["DELETE", "approval", { line: LINE }];

/** The requests that bring a line back to how it stands now. */
function restoring({ line: { take, approved }, varies }) {
  return approved ? [approving(take)] : [UNAPPROVING, ...(take && varies ? [choosing(take)] : [])];
}

export class Decisions {
  constructor(desk) {
    this.desk = desk;
    this.history = new UndoHistory(desk);
  }

  get #detail() {
    return this.desk.panel.detail;
  }

  async choose(take) {
    if (!isPlayable(take)) return say("This take has no audio to choose.");
    const [name, { line }] = [nameOf(take).toLowerCase(), this.#detail];
    await this.history.decide({ what: `choosing ${name}`, request: choosing(take.take), undo: restoring(this.#detail) });
    say(`Line ${line.id} ships ${name}.`);
    await this.desk.refresh();
    return this.desk.panel.hold(null);
  }

  /** Approve the take in hand and move on, or else that of a line which has `ended`. */
  async approve(ended) {
    const { detail, take } = ended ?? this.desk.panel;
    const line = detail.line.id;
    if (!isPlayable(take)) return say("This take has no audio to approve.");
    if (!(take.approved && take.ships)) await this.history.decide({ what: "the approval", request: approving(take.take), undo: restoring(detail), line });
    if (ended) ended.take = { ...take, approved: true, ships: true }; // so that a second press has nothing to do
    say(`Line ${line} is approved.`);
    if (!ended && this.desk.lineId === line) await this.desk.move(1);
    this.desk.refresh().catch(complainQuietly); // the next key need not wait for it
  }

  async unapprove() {
    const { id, approved } = this.#detail.line;
    if (approved) await this.history.decide({ what: "withdrawing the approval", request: UNAPPROVING, undo: restoring(this.#detail) });
    say(`Line ${id} is ${approved ? "no longer" : "not"} approved.`);
    return this.desk.refresh();
  }

  /** Pass the doubtful place in hand, and go on to the next. */
  async accept() {
    const { proof, proof: { place }, playback, panel } = this.desk;
    if (panel.isRendering) return say("The sentence is still being said again. It plays when it is ready.");
    if (!proof.isInDoubt || playback.asked !== place.take) {
      say(proof.isInDoubt ? "You have not heard this take yet. Here it is." : "");
      return proof.isInDoubt ? proof.play() : proof.next();
    }
    const named = { take: place.take, start_s: place.start_s, heard: place.heard };
    const what = place.word ? `“${place.word}”` : "the place";
    return this.#accept(what, "place-acceptance", named, [place], `in line ${place.line}`);
  }

  /** Pass the word in hand in all its forms and places. */
  async acceptWord() {
    const { proof: { place, alike }, version } = this.desk;
    if (!alike.length) return say("Only a word that was misheard can be accepted in all its places.");
    const { word } = await get(`${version.path}/word-forms`, { word: place.word });
    return this.#accept(`“${word}”`, "acceptance", { word }, alike, "in all its places");
  }

  async #accept(what, route, fields, settled, where) {
    const { desk, desk: { proof } } = this;
    const { line } = proof.place;
    await this.history.decide({ what: `accepting ${what}`, request: ["PUT", route, fields], undo: [["DELETE", route, fields]] });
    say(`Accepted ${what} ${where}.`);
    if (proof.isOn && proof.place?.line === line) await proof.next(settled);
    desk.refresh().catch(complainQuietly); // the next key need not wait for it
  }

  /** `how.sentence` names one sentence, which is then all that plays. */
  retake(how = {}) {
    const { panel: { shipping: { sentences } }, lineId } = this.desk;
    const part = how.sentence && sentences.length > 1 ? `sentence ${how.sentence} of ` : "";
    const decision = { what: "the retake", request: ["POST", "retakes", { lines: [lineId], ...how }], undo: restoring(this.#detail) };
    return this.#mend(decision, sentences[how.sentence - 1]?.start, () => `Retaking ${part}line ${lineId}…`);
  }

  /** The entry is how the `typed` word stands, from /word-forms. With no `sounds`, its pronunciation is withdrawn. */
  pronounce({ word, say: earlier, accepted }, typed, sounds, offset) {
    const undo = [pronouncing(word, earlier), ...(accepted ? [["PUT", "acceptance", { word }]] : [])];
    const decision = { what: `the pronunciation of ${word}`, request: pronouncing(typed, sounds, LINE), undo };
    const reading = (kept) => (kept ? `is now said “${kept}”` : "is read as in the script again");
    return this.#mend(decision, offset, ({ lines, say: kept }) => `${word} ${reading(kept)}, in ${count(lines.length, "line")}.`);
  }

  /** `changes` has the new value of each field that differs. */
  async correct(changes, offset) {
    await this.desk.version.loadCorrections();
    const fields = Object.keys(changes);
    const decision = { what: "the correction", request: correcting(changes), undo: this.#uncorrecting(fields) };
    return this.#mend(decision, offset, () => `Corrected the ${new Intl.ListFormat("en").format(fields)} of line ${this.desk.lineId}.`);
  }

  withdrawCorrection(field, offset) {
    const decision = { what: "withdrawing the correction", request: withdrawing(field), undo: this.#uncorrecting([field]) };
    return this.#mend(decision, offset, () => `Line ${this.desk.lineId} has the file’s ${field} again.`);
  }

  #uncorrecting(fields) {
    const earlier = this.desk.version.corrections.get(this.desk.lineId) ?? [];
    return fields.map((name) => {
      const correction = earlier.find(({ field }) => field === name);
      return correction ? correcting({ [name]: correction.value }) : withdrawing(name);
    });
  }

  /** A decision that changes how the line in hand sounds, at `offset` in its text. That plays when it is ready. */
  async #mend(decision, offset, describe) {
    const { desk } = this;
    const [{ takes }, line] = [this.#detail, desk.lineId];
    desk.playback.stop();
    const answer = await this.history.decide({ ...decision, onMade: () => line === desk.lineId && desk.mend.expect(takes, offset) });
    $("dialog[open]")?.close();
    say([describe(answer), ...(answer.warnings ?? []).map(plainly)].join("\n"));
    desk.panel.hold(null);
    return desk.refresh();
  }

  async undo() {
    const { desk, desk: { proof } } = this;
    desk.playback.stop();
    desk.mend.forget();
    const step = await this.history.undoLast();
    if (!step) return say("There is nothing to undo.");
    const { what, line, place } = step;
    say(`Undid ${what}${line ? `, at line ${line}` : ""}.`);
    desk.panel.hold(null);
    if (line && !proof.isOn) await desk.script.reveal(line);
    await desk.refresh();
    return line && place && proof.isOn && proof.go({ ...place, line });
  }
}
