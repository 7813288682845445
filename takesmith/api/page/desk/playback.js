// Playing one take, or playing through the script.

import { $ } from "../../widgets/dom.js";
import { lightWord } from "../../widgets/marked.js";
import { Player } from "../../widgets/player.js";
import { complain, say } from "../notices.js";
import { isPlayable } from "./panel.js";

const LINES_AHEAD = 2; // fetched while a line plays, so that the next one starts at once

export class Playback {
  #players; // the one in use, and one that has the next line loaded
  #turn = 0; // rises with each request, so that audio that arrives late is not played
  #sounding = null; // the order whose audio is in the player
  isPlayingThrough = false;

  constructor(desk) {
    this.desk = desk;
    this.#players = [...document.querySelectorAll("#desk audio")].map((audio) => {
      audio.onended = () => this.isPlayingThrough && this.#advance().catch(complain);
      audio.onplay = audio.onpause = () => this.#showState();
      audio.onerror = () => audio === this.#audio && this.stop("The browser cannot play this take. Is there a sound device?");
      return new Player(audio, (seconds) => this.#showTime(seconds));
    });
    $("#speed").onchange = ({ target }) => {
      for (const { audio } of this.#players) audio.playbackRate = audio.defaultPlaybackRate = Number(target.value);
    };
  }

  get #audio() {
    return this.#players[0].audio;
  }

  get isPlaying() {
    return this.isPlayingThrough || !this.#audio.paused;
  }

  /** Put this take of the line in hand, and play it or a stretch of it. */
  async play(take, stretch) {
    this.stop();
    this.desk.panel.show(this.desk.panel.detail, take.order);
    if (isPlayable(take)) await this.#start(take, stretch);
    else say("This take has no audio.");
  }

  async toggle() {
    if (this.isPlaying) return this.stop();
    this.isPlayingThrough = true;
    this.#players[1].audio.load(); // Safari lets a player start by itself only after a tap has reached it
    const isPaused = this.#sounding === this.desk.panel.take?.order && !this.#audio.ended;
    return this.carryOn({ from: isPaused ? this.#audio.currentTime : 0 });
  }

  /** Play through from the line in hand. */
  async carryOn(stretch) {
    const { take, detail } = this.desk.panel;
    this.#showState();
    if (take && !isPlayable(take) && !["waiting", "running"].includes(take.state)) return this.#advance();
    if (!isPlayable(take)) return this.stop(detail ? `Line ${detail.line.id} has not been rendered yet.` : "");
    await this.#start(take, stretch);
    return this.#fetchAhead();
  }

  stop(message) {
    this.isPlayingThrough = false;
    this.silence();
    if (message) say(message);
  }

  silence() {
    this.#turn++;
    this.#audio.pause();
    this.#showState();
  }

  async #start(take, stretch) {
    const turn = ++this.#turn;
    const source = await this.desk.store.sound(take.take).catch((error) => {
      this.stop();
      throw error;
    });
    if (turn !== this.#turn) return;
    this.#sounding = take.order;
    if (this.#players[1].audio.src === source) this.#players.reverse()[1].audio.pause();
    this.#players[0].play(source, stretch);
  }

  async #advance() {
    const { ids, list } = this.desk.script;
    if (list.selected + 1 < ids.length) await this.desk.select(list.selected + 1);
    else this.stop("That was the last line.");
  }

  /** A failure here is met again, and shown, when the line's turn comes. */
  async #fetchAhead() {
    const { script: { ids, list }, store } = this.desk;
    const following = ids.slice(list.selected + 1, list.selected + 1 + LINES_AHEAD);
    await Promise.allSettled(following.map(async (id, index) => {
      const { line } = await store.detail(id);
      const source = line.take && await store.sound(line.take);
      if (source && index === 0) this.#players[1].audio.src = source;
    }));
  }

  #showState() {
    $("#play").textContent = this.isPlaying ? "■ Pause" : "▶ Play";
  }

  #showTime(seconds) {
    const { panel, script: { list } } = this.desk;
    const time = this.#sounding === panel.take?.order ? seconds : null;
    panel.showTime(time);
    if (list.row(list.selected)) lightWord(list.row(list.selected), panel.take?.words ?? [], time);
  }
}
