// Sending a listener's decisions, and keeping the requests that undo them.
// A request is a method, a route and its fields.

import { $ } from "../../widgets/dom.js";
import { call, url } from "../api.js";

const MOST_UNDOS = 200;

/** In a request's fields, it stands for the id of the step's line, which a new version can change. */
export const LINE = "\0line";

export class UndoHistory {
  isAtWork = false; // a new version that comes in now is this listener's own

  constructor(desk) {
    this.desk = desk;
    this.#offerUndo();
    addEventListener("storage", () => this.#offerUndo());
  }

  /** They outlast the tab, and all tabs on the script share them. */
  get #steps() {
    return this.desk.version.recall("undo");
  }

  set #steps(steps) {
    this.desk.version.keep("undo", steps.slice(-MOST_UNDOS));
    this.#offerUndo();
  }

  /** `undo` is a list of requests. `onMade` is called before the desk moves on to any new version. */
  decide({ what, request, undo, line = this.desk.lineId, onMade }) {
    const { desk } = this;
    const [version, place] = [desk.version, desk.proof.isOn ? desk.proof.place : null];
    return this.#inTurn(async () => {
      if (version !== desk.version) throw new Error("A newer version of the script has just come in. Try again.");
      const answer = await this.#send(request, line);
      this.#steps = [...this.#steps, { what, line, place, undo, at: Date.now() }];
      onMade?.();
      if (answer.job) await desk.catchUp();
      return answer;
    });
  }

  /** Returns the step. Each request is struck off once it is done, so an undo that is cut short can go on. */
  undoLast() {
    return this.#inTurn(async () => {
      await this.desk.catchUp();
      while (this.#steps.at(-1)?.undo.length) {
        const { undo: [request, ...undo], ...step } = this.#steps.at(-1);
        await this.#send(request, step.line).catch((error) => {
          // A field that was typed as the script has it got no correction, so there is none to withdraw.
          if (error.status === 404 && request[0] === "DELETE" && step.line) return;
          if ([404, 422].includes(error.status)) this.#pop(); // it can never work, and would block the rest
          throw error;
        });
        this.#steps = this.#steps.with(-1, { ...step, undo });
        await this.desk.catchUp();
      }
      return this.#pop();
    });
  }

  #pop() {
    const steps = this.#steps;
    this.#steps = steps.slice(0, -1);
    return steps.at(-1);
  }

  #inTurn(work) {
    return this.desk.inTurn(() => {
      this.isAtWork = true;
      return work().finally(() => (this.isAtWork = false));
    });
  }

  async #send([method, route, fields], line) {
    if (fields.line === LINE && !line) throw Object.assign(new Error("That cannot be undone, since the script has lost the line."), { status: 404 });
    const body = fields.line === LINE ? { ...fields, line } : fields;
    const path = `${this.desk.version.path}/${route}`;
    const response = await (method === "DELETE" ? call(method, url(path, body)) : call(method, path, body));
    this.desk.store.expire();
    return response.status === 204 ? {} : response.json();
  }

  #offerUndo() {
    $("[data-command=undo]").disabled = !this.#steps.length;
  }
}
