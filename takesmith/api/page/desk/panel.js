// The right pane: the line in hand, and its takes side by side.

import { $, badge, element, facts, shape } from "../../widgets/dom.js";
import { lightWord, markedText } from "../../widgets/marked.js";
import { stretchOf } from "../../widgets/player.js";
import { drawTree } from "../../widgets/tree.js";
import { get } from "../api.js";
import { complain, handler } from "../notices.js";
import { STATE_KINDS } from "../progress.js";
import { differing, notesOn, scoresOf, settingsOf } from "../take.js";
import { sentenceAt, stretchOfSentence } from "./sentences.js";

const FIELD_NAMES = { text: "The file says", speaker: "The file’s speaker is", direction: "The file’s direction is" };

export const isPlayable = (take) => take?.peaks.length > 0;

/** A take goes by its number on the command line, which no new version of the script changes. */
export const nameOf = ({ take }) => (take ? `Take ${take}` : "New take");

/** What a correction replaces, in words. */
export const asInTheFile = ({ field, replaces }) => (replaces ? `${FIELD_NAMES[field]} “${replaces}”` : `The file gives no ${field}`);

export class Panel {
  detail = null;
  spot = null; // the place in the text that was clicked, or is being proofed
  #held = null; // the number of a take that was played, and does not ship
  #heardAt = 0; // where the text has the word that was said last
  #drawn = "";

  constructor(desk) {
    this.desk = desk;
    $("#trace").ontoggle = () => this.#showTrace().catch(complain);
    $("#line-text").onclick = ({ target }) => target.matches(".word") && this.#playFrom(Number(target.dataset.start));
  }

  get shipping() {
    return this.detail.takes.find(({ ships }) => ships) ?? this.detail.takes[0];
  }

  /** The one in hand: that which ships, until another is played. */
  get take() {
    return this.detail && (this.detail.takes.find(({ take }) => take && take === this.#held) ?? this.shipping);
  }

  get isRendering() {
    return Boolean(this.detail?.takes.some(({ state }) => ["waiting", "running"].includes(state)));
  }

  /** Where in the text the listener is. */
  get offset() {
    return this.spot?.start ?? this.#heardAt;
  }

  get longest() {
    return Math.max(...this.detail.takes.map(({ audio_s }) => audio_s ?? 0));
  }

  textOf({ start, end }) {
    return [...this.detail.line.text].slice(start, end).join("");
  }

  /** Get ready for another line. */
  clear() {
    [this.spot, this.#held, this.#heardAt] = [null, null, 0];
    for (const box of ["#line", "#line-text", "#line-body"]) $(box).scrollTop = 0;
  }

  show(detail) {
    if (detail?.line.text !== this.detail?.line.text) this.spot = null;
    this.detail = detail;
    $("#line").hidden = !detail;
    this.draw();
  }

  /** Put a take in hand. With none, it is the one that ships. */
  hold(take) {
    this.#held = take && !take.ships ? take.take : null;
    this.draw();
  }

  /** Among several takes, the listener must see which one plays. */
  scrollToTake() {
    if (this.detail.takes.length > 1) $("#takes [aria-current='true']").scrollIntoView({ block: "nearest" });
  }

  draw() {
    if (!this.detail) return;
    const span = this.desk.proof.span(this.detail, this.take);
    const corrections = this.desk.version.corrections.get(this.detail.line.id) ?? [];
    const content = JSON.stringify([this.detail, this.take.order, span, corrections]);
    if (content !== this.#drawn) this.#draw(span, corrections);
    this.#drawn = content;
    for (const word of $("#line-text").querySelectorAll(".word")) {
      const start = Number(word.dataset.start);
      word.classList.toggle("in-hand", Boolean(this.spot) && start >= this.spot.start && start < this.spot.end);
    }
  }

  /** Light the word and keep it in view, and move the playhead. */
  showTime(seconds) {
    if (!this.take) return;
    const lit = lightWord($("#line-text"), this.take.words, seconds);
    if (lit) {
      this.#heardAt = Number(lit.dataset.start);
      this.#scrollTo(lit);
    }
    const x = seconds === null ? -1 : this.take.peaks.length * seconds / this.longest;
    $("#takes [aria-current='true'] line")?.setAttribute("transform", `translate(${x})`);
  }

  scrollToSpot() {
    this.#scrollTo($("#line-text .in-hand") ?? $("#line-text .sentence"));
  }

  playWrong(fault) {
    this.spot = fault;
    return this.desk.playback.play(this.take, stretchOf(fault));
  }

  #scrollTo(node) {
    if (!node) return;
    const box = $("#line-text");
    const [outer, inner] = [box, node].map((each) => each.getBoundingClientRect());
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 4;
  }

  #playFrom(offset) {
    this.spot = this.detail.words.find(({ start }) => start === offset);
    const from = this.take.words.find(({ end }) => end > offset)?.start_s;
    const { until } = this.desk.proof.isOn ? stretchOfSentence(this.take, sentenceAt(this.take, offset)) : {};
    this.desk.playback.play(this.take, { from, until }).catch(complain);
  }

  #draw(span, corrections) {
    const { detail: { line, takes, varies }, take } = this;
    const focused = $("#line :focus");
    $("#line-title").textContent = line.speaker ?? "Line";
    $("#line-place").textContent = [line.id, line.chapter].filter(Boolean).join(" · ");
    $("#line-direction").textContent = take.settings.direction ?? "";
    $("#line-text").replaceChildren(...this.#text(span));
    $("#line-text").tabIndex = line.text.length > 80 ? 0 : -1; // it may scroll
    $("#corrected").replaceChildren(...corrections.map((each) =>
      element("li", {}, badge(`${each.field} corrected`, "edited"), " ", asInTheFile(each))));
    $("#line-notes").replaceChildren(notesOn(take));
    const names = takes.length > 1 ? differing(takes) : ["voice", "method"];
    $("#takes").replaceChildren(...takes.map((each) => this.#card(each, names)));
    $("#settings div").replaceChildren(facts(settingsOf(take, Object.keys(take.settings))));
    for (const button of document.querySelectorAll(".retakes")) button.disabled = !varies;
    $("#retake-sentence").hidden = take.sentences.length < 2;
    $("#which-take").textContent = takes.length > 1 && take.take ? ` take ${take.take}` : "";
    if (focused && !focused.isConnected) {
      const again = document.getElementById(focused.id);
      if (again) again.focus();
      else this.desk.screens.focus();
    }
    this.#showTrace().catch(complain);
  }

  /** Given the `span` of a sentence, the rest of the line is only its context. */
  #text(span) {
    const { detail: { line: { text }, words }, take: { wrong } } = this;
    const onWrong = (fault) => this.playWrong(fault).catch(complain);
    if (!span) return [markedText(text, words, wrong, onWrong)];
    const context = (part) => element("span", { className: "context" }, markedText(text, words, [], null, part));
    const own = wrong.filter(({ start, end }) => start <= span.end && end >= span.start);
    return [
      context({ end: span.start }),
      element("span", { className: "sentence" }, markedText(text, words, own, onWrong, span)),
      context({ start: span.end }),
    ];
  }

  #card(take, names) {
    const [name, { decisions, playback }, { line }] = [nameOf(take), this.desk, this.detail];
    const button = (verb, text, act) =>
      element("button", { id: `${verb}-${take.order}`, ariaLabel: `${verb} ${name}`, onclick: handler(act) }, text);
    const heard = take.wrong.map((fault) => fault.heard && `“${fault.heard}”`).filter(Boolean).join(", ");
    const said = Object.entries(take.pronunciations).map(([word, say]) => `${word} as “${say}”`).join(", ");
    const isPassed = take.ships && !line.flagged;
    return element("article", { className: "take", ariaLabel: name, ariaCurrent: take === this.take },
      element("div", { className: "row" },
        element("h3", {}, name),
        element("span", { className: "end" }),
        take.state !== "done" && badge(take.state, STATE_KINDS[take.state]),
        ...take.flags.map((flag) => badge(flag, isPassed ? "" : "bad")),
        take.ships && take.take && badge(take.approved ? "✓ approved" : "ships", "good")),
      isPlayable(take) && this.#waveform(take),
      facts({ ...scoresOf(take), ...settingsOf(take, names), Says: said }),
      heard && element("p", { className: "error" }, `Heard ${heard}`),
      isPlayable(take) && element("div", { className: "row" },
        button("Play", "▶ Play", () => playback.play(take)),
        !take.ships && button("Choose", "Choose", () => decisions.choose(take)),
        take.ships && take.approved && button("Unapprove", "Unapprove", () => decisions.unapprove())));
  }

  /** A line's waveforms share one scale of time, so that a longer take looks longer. */
  #waveform(take) {
    const [width, longest] = [take.peaks.length, this.longest];
    const loudest = Math.max(0.01, ...this.detail.takes.flatMap(({ peaks }) => peaks));
    const x = (seconds) => width * seconds / longest;
    const bars = take.peaks.map((peak, index) => {
      const height = Math.max(peak / loudest, 0.02);
      return `M${(index + 0.5) * take.audio_s / longest},${-height}v${2 * height}`;
    });
    const faults = [...take.wrong, ...take.spoiled].filter(({ start_s }) => start_s !== null).map(({ start_s, end_s }) =>
      shape("rect", { x: x(start_s), width: Math.max(1, x(end_s - start_s)), y: -1, height: 2 }));
    const drawing = shape("svg", { class: "waveform", viewBox: `0 -1 ${width} 2`, preserveAspectRatio: "none", "aria-hidden": true },
      ...faults, shape("path", { d: bars.join("") }), shape("line", { y1: -1, y2: 1, transform: "translate(-1)" }));
    drawing.onclick = ({ clientX }) => {
      const box = drawing.getBoundingClientRect();
      const from = longest * (clientX - box.left) / box.width;
      this.desk.playback.play(take, { from: from < take.audio_s ? from : 0 }).catch(complain);
    };
    return drawing;
  }

  async #showTrace() {
    const { take } = this;
    $("#trace").hidden = !isPlayable(take);
    if ($("#trace").hidden || !$("#trace").open) return;
    const tree = drawTree(await get(`takes/${take.take}/trace`));
    if (take.order === this.take?.order) $("#trace > div").replaceChildren(tree);
  }
}
