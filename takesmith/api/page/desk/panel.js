// The right pane: the line in hand, and its takes side by side.

import { $, badge, element, facts, shape } from "../../widgets/dom.js";
import { lightWord, markedText } from "../../widgets/marked.js";
import { stretchOf } from "../../widgets/player.js";
import { drawTree } from "../../widgets/tree.js";
import { get } from "../api.js";
import { complain, handler } from "../notices.js";
import { STATE_KINDS } from "../progress.js";
import { differing, notesOn, scoresOf, settingsOf } from "../take.js";

export const isPlayable = (take) => take?.peaks.length > 0;

export class Panel {
  detail = null;
  take = null; // the one in hand: that which ships, until another is played
  word = ""; // the one that was clicked last
  #drawn = "";

  constructor(desk) {
    this.desk = desk;
    $("#trace").ontoggle = () => this.#showTrace().catch(complain);
    $("#line-text").onclick = ({ target }) => target.matches(".word") && this.#playFrom(target);
  }

  get shipping() {
    return this.detail.takes.find(({ ships }) => ships) ?? this.detail.takes[0];
  }

  /** With an `order`, that take is put in hand. */
  show(detail, order) {
    const isSameLine = detail?.line.id === this.detail?.line.id;
    const holdsAnother = isSameLine && this.take && this.take !== this.shipping;
    order ??= holdsAnother ? this.take.order : null;
    if (!isSameLine) this.word = "";
    this.detail = detail;
    this.take = detail && (detail.takes.find((take) => take.order === order) ?? this.shipping);
    $("#line").hidden = !detail;
    const content = JSON.stringify([detail, this.take?.order]);
    if (detail && content !== this.#drawn) this.#draw();
    this.#drawn = content;
  }

  /** Light the word, and move the playhead. */
  showTime(seconds) {
    if (!this.take) return;
    lightWord($("#line-text"), this.take.words, seconds);
    const x = seconds === null ? -1 : this.take.peaks.length * seconds / this.longest;
    $("#takes [aria-current='true'] line")?.setAttribute("transform", `translate(${x})`);
  }

  get longest() {
    return Math.max(...this.detail.takes.map(({ audio_s }) => audio_s ?? 0));
  }

  playWrong(fault) {
    this.word = [...this.detail.line.text].slice(fault.start, fault.end).join("");
    return this.desk.playback.play(this.take, stretchOf(fault));
  }

  #playFrom(span) {
    this.word = span.textContent;
    $(".in-hand")?.classList.remove("in-hand");
    span.classList.add("in-hand");
    const timed = this.take.words.find(({ end }) => end > Number(span.dataset.start));
    this.desk.playback.play(this.take, { from: timed?.start_s }).catch(complain);
  }

  #draw() {
    const { detail: { line, words, takes, varies }, take } = this;
    const focused = $("#line :focus");
    $("#line-title").textContent = line.speaker ?? "Line";
    $("#line-place").textContent = [line.id, line.chapter].filter(Boolean).join(" · ");
    $("#line-direction").textContent = take.settings.direction ?? "";
    $("#line-text").replaceChildren(markedText(line.text, words, take.wrong, (fault) => this.playWrong(fault).catch(complain)));
    $("#line-text").tabIndex = line.text.length > 200 ? 0 : -1; // it may scroll
    $("#line-notes").replaceChildren(notesOn(take));
    const names = takes.length > 1 ? differing(takes) : ["voice", "method"];
    $("#takes").replaceChildren(...takes.map((each, index) => this.#card(each, index, names)));
    $("#settings div").replaceChildren(facts(settingsOf(take, Object.keys(take.settings))));
    $("[data-command=retake]").disabled = $("[data-command=redirect]").disabled = !varies;
    $("#verb").textContent = take.approved && take.ships ? "Unapprove" : "Approve";
    $("#which-take").textContent = takes.length > 1 ? ` take ${takes.indexOf(take) + 1}` : "";
    if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? $("#list")).focus();
    this.#showTrace().catch(complain);
  }

  #card(take, index, names) {
    const name = `Take ${index + 1}`;
    const button = (verb, text, act) =>
      element("button", { id: `${verb}-${take.order}`, ariaLabel: `${verb} ${name}`, onclick: handler(act) }, text);
    const heard = take.wrong.map((fault) => fault.heard && `“${fault.heard}”`).filter(Boolean).join(", ");
    return element("article", { className: "take", ariaLabel: name, ariaCurrent: take === this.take },
      element("div", { className: "row" },
        element("h3", {}, name),
        take.take && element("small", { title: "Its number on the command line" }, `#${take.take}`),
        element("span", { className: "end" }),
        take.state !== "done" && badge(take.state, STATE_KINDS[take.state]),
        ...take.flags.map((flag) => badge(flag, "bad")),
        take.ships && take.take && badge(take.approved ? "✓ approved" : "ships", "good")),
      isPlayable(take) && this.#waveform(take),
      facts({ ...scoresOf(take), ...settingsOf(take, names) }),
      heard && element("p", { className: "error" }, `Heard ${heard}`),
      isPlayable(take) && element("div", { className: "row" },
        button("Play", "▶ Play", () => this.desk.playback.play(take)),
        !take.ships && button("Choose", "Choose", () => this.desk.decisions.choose(take))));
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
    const faults = take.wrong.filter(({ start_s }) => start_s !== null).map(({ start_s, end_s }) =>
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
