// Waiting for the line in hand to be mended, and then playing what has changed.

import { $ } from "../../widgets/dom.js";
import { mention } from "../notices.js";
import { plainly } from "../wording.js";
import { isPlayable, nameOf } from "./panel.js";
import { sentenceAt, stretchOfSentence } from "./sentences.js";

export class Mend {
  #awaited = null;

  constructor(desk) {
    this.desk = desk;
  }

  /** `offset` is where the text is mended, unless all of it is. `known` are the line's takes so far. */
  expect(known, offset) {
    this.#awaited = { known: new Set(known.map(({ take }) => take)), offset };
  }

  forget() {
    this.#awaited = null;
  }

  async playIfReady() {
    const { panel, playback, proof } = this.desk;
    if (!this.#awaited || panel.isRendering) return;
    const { known, offset } = this.#awaited;
    this.forget();
    const arrived = panel.detail.takes.filter((take) => isPlayable(take) && !known.has(take.take));
    const take = arrived.find(({ ships }) => ships) ?? arrived.at(-1) ?? panel.shipping;
    const error = panel.detail.takes.findLast((each) => each.error)?.error;
    if (!arrived.length && error) return mention(`The line could not be said again: ${plainly(error)}`, "error");
    if (arrived.length) mention(`${nameOf(take)} is ready, ${take.ships ? "and ships" : `but ${nameOf(panel.shipping).toLowerCase()} still ships`}.`);
    if (playback.isPlayingThrough || $("dialog[open]")) return;
    if (proof.isOn) return proof.play();
    panel.hold(take);
    panel.scrollToTake();
    if (offset === undefined) return playback.play(take);
    return playback.play(take, stretchOfSentence(take, sentenceAt(take, offset), take.words.find(({ end }) => end > offset)));
  }
}
