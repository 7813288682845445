// Choosing, approving, retaking and pronouncing, each with the requests that undo it.

import { $, count } from "../../widgets/dom.js";
import { send, url } from "../api.js";
import { say } from "../notices.js";
import { isPlayable } from "./panel.js";

const MOST_UNDOS = 200;

export class Decisions {
  #undos;

  constructor(desk) {
    this.desk = desk;
    this.#undos = JSON.parse(sessionStorage[`undo-${this.path}`] ?? "[]"); // it outlasts a reload
    this.#store();
  }

  get path() {
    return this.desk.store.path;
  }

  get #line() {
    return this.desk.panel.detail.line.id;
  }

  async choose(take) {
    if (!isPlayable(take)) return say("This take has no audio to choose.");
    const [line, number] = [this.#line, this.desk.panel.detail.takes.findIndex(({ order }) => order === take.order) + 1];
    await this.#decide(`choosing take ${number}`, this.#restoring(), "PUT", "choice", { line, take: take.take });
    this.desk.panel.take = null;
    await this.desk.refresh();
    return say(`Line ${line} ships take ${number}.`);
  }

  /** Approve the take in hand and move on, or withdraw the approval that it has. */
  async approve() {
    const [{ take }, line] = [this.desk.panel, this.#line];
    if (!isPlayable(take)) return say("This take has no audio to approve.");
    if (take.approved && take.ships) {
      await this.#decide("withdrawing the approval", this.#restoring(), "DELETE", url("approval", { line }));
      say(`Line ${line} is no longer approved.`);
    } else {
      await this.#decide("the approval", this.#restoring(), "PUT", "approval", { line, take: take.take });
      say(`Line ${line} is approved.`);
      if (this.desk.script.selectedId === line) await this.desk.move(1);
    }
    return this.desk.refresh();
  }

  async retake(how = {}) {
    const line = this.#line;
    await this.#decide("the retake", this.#restoring(), "POST", "retakes", { lines: [line], ...how });
    $("dialog[open]")?.close();
    say(`Retaking line ${line}…`);
    return this.desk.refresh();
  }

  /** `earlier` is what had been decided for the word. With no `sounds`, that is withdrawn. */
  async pronounce(word, sounds, earlier) {
    const request = (as) => (as ? ["PUT", "pronunciation", { word, say: as }] : ["DELETE", url("pronunciation", { word })]);
    const { lines, warnings } = await this.#decide(`the pronunciation of ${word}`, [request(earlier)], ...request(sounds));
    $("dialog[open]")?.close();
    const reading = sounds ? `is now said “${sounds}”` : "is read as in the script again";
    say([`${word} ${reading}, in ${count(lines.length, "line")}.`, ...warnings].join("\n"));
    return this.desk.refresh();
  }

  async undo() {
    const last = this.#undos.at(-1);
    if (!last) return say("There is nothing to undo.");
    this.desk.playback.stop();
    try {
      for (const [method, route, body] of last.requests) await this.#send(method, route, body);
    } catch (error) {
      if (error.status < 429) this.#forgetLast(); // it can never work, and blocks the rest
      throw error;
    }
    this.#forgetLast();
    this.desk.panel.take = null;
    await this.desk.script.reveal(last.line);
    await this.desk.refresh();
    return say(`Undid ${last.what}, at line ${last.line}.`);
  }

  /** The requests that bring the line in hand back to how it stands now. */
  #restoring() {
    const { line: { id: line, take, approved }, varies } = this.desk.panel.detail;
    if (approved) return [["PUT", "approval", { line, take }]];
    return [["DELETE", url("approval", { line })], ...(take && varies ? [["PUT", "choice", { line, take }]] : [])];
  }

  async #decide(what, requests, method, route, body) {
    const line = this.#line;
    const answer = await this.#send(method, route, body);
    this.#undos = [...this.#undos, { what, line, requests }].slice(-MOST_UNDOS);
    this.#store();
    this.desk.store.expire();
    return answer;
  }

  /** A pronunciation makes a new version of the script, and the desk moves on to it. */
  async #send(method, route, body) {
    const answer = await send(method, `${this.path}/${route}`, body);
    if (answer.job) await this.desk.follow(answer.job);
    return answer;
  }

  #forgetLast() {
    this.#undos.pop();
    this.#store();
  }

  #store() {
    sessionStorage[`undo-${this.path}`] = JSON.stringify(this.#undos);
    $("[data-command=undo]").disabled = !this.#undos.length;
  }
}
